"""Reviews a Java change at the moment it is made."""

__version__ = "0.2.0"
