"""Method names: what the name model is shown, what speaks against a name, and how to change one."""
