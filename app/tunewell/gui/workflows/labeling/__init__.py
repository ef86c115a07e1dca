"""The page on which the user labels rows that have no answers."""
