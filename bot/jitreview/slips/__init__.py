"""The parts of the `likely-slip` rule: small edits of a line, and the evidence for them."""
