"""A cascade of stacked classifiers."""
