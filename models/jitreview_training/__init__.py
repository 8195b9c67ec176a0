"""Builds the models that jitreview ships. Needs the `train` extra."""
