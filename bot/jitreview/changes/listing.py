"""All the Java files of a project with their blob ids, asked so that a partial clone fetches none."""

import os
import re
from collections.abc import Iterable
from hashlib import sha1, sha256

from jitreview.changes.diff import ALL_JAVA
from jitreview.changes.git import Repository

_ENTRY = re.compile(r"(?:^|(?<=\0))100\d+ blob (\w+)\t([^\0]*\.java)\0")
_DIFFERENCE = re.compile(r":\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0")


def java_files(repository: Repository, commit: str) -> dict[str, str]:
    listed = os.fsdecode(repository.run("ls-tree", "-r", "-z", "--full-tree", commit))
    return {path: blob for blob, path in _ENTRY.findall(listed)}


def differences(repository: Repository, commit: str, other: str | None) -> dict[str, str | None]:
    """The Java files that differ in `other`, or in what is staged; None for those that are gone."""
    command = ("diff-tree", "-r", commit, other) if other else ("diff-index", "--cached", commit)
    listed = os.fsdecode(repository.run(*command, "--raw", "-z", "--no-renames", "--", *ALL_JAVA))
    return {
        path: blob if mode.startswith("100") else None for mode, blob, path in _DIFFERENCE.findall(listed)
    }


def present(repository: Repository, objects: Iterable[str], *, blobs: bool = False) -> set[str]:
    """Those of the commits, or of the blobs, that are in this clone."""
    # Any other way of asking would make a partial clone fetch each one that it lacks.
    command = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", *["--objects"] * blobs)
    return set(repository.run(*command, "--stdin", stdin="\n".join([*objects, ""]).encode()).decode().split())


def blob_id(content: bytes, like: str) -> str:
    """The id that git would give `content` in a repository whose ids look like `like`."""
    algorithm = sha1 if len(like) == 40 else sha256
    return algorithm(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
