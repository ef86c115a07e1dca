"""Detection of personal data in tables, and its replacement with placeholders."""
