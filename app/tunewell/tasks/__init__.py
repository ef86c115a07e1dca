"""The task types, one per module, with their detection and validators."""
