"""The predictor for records of named fields."""
