"""Finds the copies of a method: sketches for the search, four views, and a learned combiner."""
