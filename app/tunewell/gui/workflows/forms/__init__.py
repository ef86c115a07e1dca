"""The forms that the New workflow page and the edit dialog share."""
