"""Measures jitreview on public data. docs/benchmarks.md gives the commands and the results."""
