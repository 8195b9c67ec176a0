"""Facts about the rest of the project, cached by blob id: declarations, calls and clone sketches."""
