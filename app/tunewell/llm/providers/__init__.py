"""Implementations of the language model and encoder protocols."""
