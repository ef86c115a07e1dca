"""The New workflow page, and the page and tabs of a workflow."""
