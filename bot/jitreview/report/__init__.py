"""Turns a review into text for people and programs."""
