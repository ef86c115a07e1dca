"""The New workflow page."""
