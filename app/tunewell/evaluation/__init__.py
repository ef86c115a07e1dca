"""Train and held-out evaluation, significance, alpha spending and calibration."""
