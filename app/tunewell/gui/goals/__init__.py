"""The Goals page: the goal editor and the view of its runs."""
