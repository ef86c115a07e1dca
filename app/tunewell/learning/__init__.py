"""Learning from the user: data updates, changes to labels, label noise, clustering and active learning."""
