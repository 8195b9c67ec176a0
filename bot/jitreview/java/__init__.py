"""The only package that knows the grammar of Java."""
