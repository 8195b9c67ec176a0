"""Reviews a Java change at the moment it is made."""

__version__ = "0.1.0"
