"""How a workflow runs: its config, prompt builder, pipeline and components."""
