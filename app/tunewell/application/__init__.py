"""The composition root, the use cases and the job manager."""
