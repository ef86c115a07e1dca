"""Goals: trees of steps that run under resource limits, guardrails, checkpoints and breakpoints."""
