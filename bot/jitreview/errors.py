"""The failures that jitreview expects, each with its exit status."""

REVIEWED = 0
FOUND = 1
INTERRUPTED = 130


class Failure(Exception):
    """Could not review. The message is one line that names the cause."""

    status = 3


class UsageError(Failure):
    """The command line or the settings are wrong."""

    status = 2
