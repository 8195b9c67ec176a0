"""What the four smell rules share."""
