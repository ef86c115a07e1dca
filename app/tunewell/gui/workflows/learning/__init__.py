"""Data updates: learning from corrections, edited examples and sheets."""
