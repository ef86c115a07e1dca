"""The sections and dialogs of the Examples tab."""
