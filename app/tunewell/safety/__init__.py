"""Authorization of actions, approval requests, hazard checks, resource limits and the code sandbox."""
