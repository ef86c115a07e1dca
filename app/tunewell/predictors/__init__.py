"""Predictors that are fitted on the train set."""
