"""Text extraction from documents."""
