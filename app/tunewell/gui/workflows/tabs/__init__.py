"""The tabs of a workflow."""
