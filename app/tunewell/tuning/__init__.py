"""The search for a better config: error analysis, candidate generation, racing, the gate and promotion."""
