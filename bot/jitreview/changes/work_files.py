"""The files of the work tree as they are now, for an edit that spans the project."""

import os
from codecs import BOM_UTF8

from jitreview.changes.diff import ALL_JAVA
from jitreview.changes.git import GitError, Repository
from jitreview.errors import Failure

_PROSE = ("md", "txt", "adoc", "rst", "apt", "java")


def java_sources(repository: Repository) -> dict[str, bytes]:
    """All of them, or a failure: what is not read might hold a use."""
    assert repository.work_tree
    kinds = ("--cached", "--others", "--exclude-standard")
    listed = os.fsdecode(repository.run("ls-files", "-z", "-t", "--full-name", *kinds, "--", *ALL_JAVA))
    sources = {}
    for tag, _, path in (entry.partition(" ") for entry in listed.split("\0")[:-1]):
        file = repository.work_tree / path
        if tag == "S" and not file.exists():
            raise Failure(f"{path} is outside this sparse checkout, and might use the method")
        try:
            if file.is_file() and not file.is_symlink():
                sources[path] = file.read_bytes().removeprefix(BOM_UTF8)
        except OSError as error:
            raise Failure(f"cannot read {path}: {error.strerror}") from error
    return sources


def other_code_mentioning(repository: Repository, word: str) -> list[str]:
    """Files that are neither Java nor prose: Kotlin, XML, templates."""
    skipped = [f":(top,exclude)*.{ending}" for ending in _PROSE]
    try:
        listed = repository.run(
            "grep", "-lzwFI", "--untracked", "--full-name", "-e", word, "--", ":/", *skipped
        )
    except GitError as error:
        # Status 1 with no message is how `git grep` says that it found nothing.
        if str(error) == "git ended with status 1":
            return []
        raise
    return os.fsdecode(listed).split("\0")[:-1]
