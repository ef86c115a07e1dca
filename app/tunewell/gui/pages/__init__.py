"""The pages of the sidebar other than Workflows and Goals."""
