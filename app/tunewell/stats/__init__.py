"""Hypothesis tests, confidence intervals and power calculations."""
