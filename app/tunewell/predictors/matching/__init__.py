"""Retrieval and ranking of catalog entries."""
