"""Metrics, which score predictions and define "correct", and the pairwise judges derived from them."""
