"""Panels that the workflow tabs embed."""
