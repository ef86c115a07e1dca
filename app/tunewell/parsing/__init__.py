"""Parsers that extract an answer from a model's completion."""
