"""The panels of the Versions tab."""
