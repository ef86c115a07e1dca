"""Feature extraction: n-grams, embeddings and nearest neighbors."""
