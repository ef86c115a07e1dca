"""The panels of the Scoreboard tab."""
