"""The shipped models, and how their inputs are made."""
