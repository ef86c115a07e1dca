"""Evolutionary search over skills."""
