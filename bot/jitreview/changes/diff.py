"""Asks git for the hunks of Java files.

The plumbing commands ignore the user's diff settings and never run a diff or textconv program.
"""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jitreview.changes.git import GitError, Repository
from jitreview.results import Skipped

ALL_JAVA = (":(top)*.java",)
LARGEST_FILE = 4 * 2**20
TOO_LARGE = f"larger than the limit of {LARGEST_FILE // 2**20} MiB"
MISSING = "its content is not in this clone and could not be fetched"

_CONFIG = ("-c", f"core.bigFileThreshold={LARGEST_FILE}", "-c", "core.quotePath=true")
_PATCH = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic"),
    *("--find-renames", "-l5000", "--full-index", "--ignore-cr-at-eol", "--no-ext-diff", "--no-textconv"),
)
# Without context every line of content starts with + or -, so none can pass for one of these.
_FILE = re.compile(
    rb"\n(?:(?:new|deleted) (?:file )?mode (\d+)\n)?(?:(?:similarity|rename) .*\n)*"
    rb"index (\w+)\.\.(\w+)(?: (\d+))?\n--- (.*)\n\+\+\+ (.*)"
)
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_UNMERGED = re.compile(rb"^\* Unmerged path (.*)", re.MULTILINE)
_RAW = re.compile(rb":\d+ \d+ (\w+) (\w+) \w+\0([^\0]*)\0")


class Hunk(NamedTuple):
    """Line numbers. An empty range starts at the line that follows the gap."""

    removed: range
    added: range


class FileDiff(NamedTuple):
    old_path: str | None
    new_path: str | None
    old_blob: str
    new_blob: str
    is_regular_file: bool
    hunks: list[Hunk]

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


def patch_command(comparison: Sequence[str]) -> list[str]:
    return [*_CONFIG, *comparison, *_PATCH]


def diff(
    repository: Repository, comparison: Sequence[str], pathspecs: Sequence[str] = ALL_JAVA
) -> tuple[list[FileDiff], list[Skipped]]:
    """`comparison` is a plumbing diff command with its revisions."""
    try:
        # One call serves nearly every change, and lets a partial clone fetch all its blobs at once.
        patch = repository.run(*patch_command(comparison), "--", *pathspecs)
    except GitError:
        patch = None
    skipped = []
    if patch is None or b"\nBinary files " in patch:
        # A blob is absent or huge, or an attribute calls Java binary. None of them may hide the rest.
        skipped = list(_unreadable(repository, comparison, pathspecs))
        left_out = [f":(top,literal,exclude){file.path}" for file in skipped]
        patch = repository.run(*patch_command(comparison), "--text", "--", *pathspecs, *left_out)
    if b"* Unmerged path " in patch:
        skipped += [
            Skipped(os.fsdecode(path), "has unresolved conflicts") for path in _UNMERGED.findall(patch)
        ]
    files = filter(None, map(parse_file_diff, patch.split(b"\ndiff --git ")))
    # Where a link became a file or the reverse, git gives a removal and then an addition.
    by_path = {file.path: file for file in files if file.new_path or file.is_regular_file}
    return list(by_path.values()), skipped


def _unreadable(
    repository: Repository, comparison: Sequence[str], pathspecs: Sequence[str]
) -> Iterator[Skipped]:
    for old, new, raw_path in _RAW.findall(repository.run(*comparison, "--raw", "-z", "--", *pathspecs)):
        path = os.fsdecode(raw_path)
        sizes = [repository.size(blob.decode()) for blob in (old, new) if blob.strip(b"0")]
        on_disk = repository.work_tree and repository.work_tree / path
        if not new.strip(b"0") and on_disk and on_disk.is_file():
            sizes.append(on_disk.stat().st_size)
        if None in sizes:
            yield Skipped(path, MISSING)
        elif any(size and size > LARGEST_FILE for size in sizes):
            yield Skipped(path, TOO_LARGE)


def parse_file_diff(section: bytes) -> FileDiff | None:
    """One file's part of a patch. A file that only moved or changed its mode has nothing to review."""
    header = _FILE.search(section)
    if not header:
        return None
    last_mode, old_blob, new_blob, same_mode, old_path, new_path = header.groups()
    hunks = [Hunk(_lines(*found[:2]), _lines(*found[2:])) for found in _HUNK.findall(section)]
    is_regular_file = (last_mode or same_mode or b"100").startswith(b"100")
    return FileDiff(
        _path(old_path), _path(new_path), old_blob.decode(), new_blob.decode(), is_regular_file, hunks
    )


def _lines(start: bytes, count: bytes) -> range:
    first = int(start) + (count == b"0")
    return range(first, first + int(count or 1))


def _path(label: bytes) -> str | None:
    label = label.removesuffix(b"\t")
    if label.startswith(b'"'):
        label = codecs.decode(label[1:-1], "unicode_escape").encode("latin-1")
    return None if label == b"/dev/null" else os.fsdecode(label[2:])
