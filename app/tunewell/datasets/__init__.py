"""Examples, the train set, the sealed held-out set and deduplication."""
