"""Serving a workflow: prediction, batch runs, review, labeling and monitoring."""
