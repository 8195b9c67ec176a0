"""All access to git: which files changed, their contents, and their added lines."""
