"""Readers and writers of delimited text, JSON and workbooks."""
