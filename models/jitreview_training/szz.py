"""SZZ: the lines that a fix changes are blamed on the commits that wrote them.

The main line of history is replayed once, carrying each line's origin along, which is much cheaper than
a `git blame` for each fix. A line keeps its origin when it is only moved, indented or wrapped anew, and
blanks, comments and imports have none. A merged branch counts as one change, as it does in a review.
"""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jitreview.changes.diff import parse_file_diff, patch_command
from jitreview.java.words import only_code, without_layout
from jitreview.paths import is_test

_FIX = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|npe|nullpointer\w*|wrong(?:ly)?|incorrect(?:ly)?|regression"
    r"|crash(?:es)?|leak|deadlock|race condition|off.by.one)\b",
    re.IGNORECASE,
)
_NOT_BEHAVIOUR = re.compile(
    r"\b(?:typos?|spell\w*|(?:java)?doc\w*|comments?|(?:check|code)?style|format(?:ting)?|indent\w*|warn\w*"
    r"|lint\w*|sonar\w*|spotless|spotbugs|findbugs|pmd|tests?|build|compil\w*|imports?|licen[sc]e|renam\w*"
    r"|naming|refactor\w*|clean ?up|deprecat\w*|review|revert|conflicts?|merge (?:remote|branch))\b",
    re.IGNORECASE,
)
# A larger fix is mostly other work, and would blame lines that did no harm.
LARGEST_FIX_FILES = 6
LARGEST_FIX_LINES = 40
_START = b"\x01jitreview "
_PUNCTUATION = b"{}();,"


class Origin(NamedTuple):
    commit: str
    path: str
    line: int


class Edit(NamedTuple):
    """One hunk, as bare code."""

    old_path: str | None
    new_path: str | None
    removed: range
    added: range
    old: list[bytes]
    new: list[bytes]


class Step(NamedTuple):
    commit: str
    parent: str | None
    time: int
    is_fix: bool
    edits: list[Edit]
    # Where the lines that a fix changed came from.
    blamed: list[Origin]


def says_fix(message: str) -> bool:
    paragraphs = message.strip().split("\n\n")
    title = " ".join(paragraphs[: 2 if message.startswith("Merge pull request") else 1])
    return bool(_FIX.search(title)) and not _NOT_BEHAVIOUR.search(title)


def bare(line: bytes) -> bytes:
    """A line's code; nothing for a comment or an import."""
    line = line.strip()
    if line.startswith((b"* ", b"*/", b"/*", b"//", b"import ", b"package ")) or line == b"*":
        return b""
    return only_code(line).strip() if b"/" in line else line


def replay(clone: Path, head: str, most_commits: int) -> Iterator[Step]:
    origins: dict[str | None, list[Origin | None]] = defaultdict(list)
    for record in _records(clone, head, most_commits):
        header, _, patch = record.partition(b"\0")
        facts, _, message = header.decode(errors="replace").partition("\n")
        commit, time, *parents = facts.split()
        files = list(_files(patch))
        edits = [edit for _, _, hunks in files for edit in hunks]
        changed = _advance(origins, commit, files)
        size = sum(bool(line) for edit in edits for line in edit.old)
        is_fix = says_fix(message) and len(files) <= LARGEST_FIX_FILES and size <= LARGEST_FIX_LINES
        yield Step(
            commit, parents[0] if parents else None, int(time), is_fix, edits, changed if is_fix else []
        )


def _records(clone: Path, head: str, most_commits: int) -> Iterator[bytes]:
    log = ["log", "--first-parent", "--diff-merges=first-parent", "--reverse", f"--max-count={most_commits}"]
    layout = ["--format=%x01jitreview %H %ct %P%n%B%x00", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"]
    command = ["git", *patch_command([*log, *layout, head]), "--", "*.java", ":!*/test/*"]
    with subprocess.Popen(command, cwd=clone, stdout=subprocess.PIPE) as git:
        assert git.stdout
        lines: list[bytes] = []
        for line in git.stdout:
            if line.startswith(_START):
                if lines:
                    yield b"".join(lines)
                lines, line = [], line.removeprefix(_START)
            lines.append(line)
        if lines:
            yield b"".join(lines)


_File = tuple[str | None, str | None, list[Edit]]


def _files(patch: bytes) -> Iterator[_File]:
    for section in patch.split(b"\ndiff --git ")[1:]:
        file = parse_file_diff(section)
        if file and not is_test(file.new_path or file.old_path or ""):
            edits = []
            for (removed, added), text in zip(file.hunks, section.split(b"\n@@ ")[1:], strict=True):
                lines = [bare(line[1:]) for line in text.split(b"\n")[1:] if line[:1] in (b"+", b"-")]
                old, new = lines[: len(removed)], lines[len(removed) :]
                edits.append(Edit(file.old_path, file.new_path, removed, added, old, new))
            yield file.old_path, file.new_path, edits
        elif moved := re.search(rb"\nrename from (.*)\nrename to (.*)", section):
            yield moved[1].decode(errors="replace"), moved[2].decode(errors="replace"), []


def _key(code: bytes) -> bytes:
    return without_layout(code).strip(_PUNCTUATION)


def _advance(origins: dict[str | None, list[Origin | None]], commit: str, files: list[_File]) -> list[Origin]:
    """Applies a commit to `origins`, and returns the origins of the lines that it really changed."""
    before = {old_path: origins.pop(old_path, []) for old_path, _, _ in files}
    removed: dict[bytes, list[Origin | None]] = defaultdict(list)
    for old_path, _, edits in files:
        lines = before[old_path]
        # Lines that are older than the replay have no known origin.
        lines += [None] * (max((edit.removed.stop for edit in edits), default=0) - len(lines))
        for edit in edits:
            if not _only_wrapped(edit):
                for number, code in zip(edit.removed, edit.old, strict=True):
                    removed[_key(code)].append(lines[number - 1])

    for old_path, new_path, edits in files:
        if new_path is None:
            continue
        lines = list(before[old_path])
        for edit in reversed(edits):
            place = slice(edit.removed.start - 1, edit.removed.stop - 1)
            written: list[Origin | None] = []
            kept = next(filter(None, lines[place]), None) if (wrapped := _only_wrapped(edit)) else None
            for number, key in zip(edit.added, map(_key, edit.new), strict=True):
                if wrapped or not key:
                    written.append(kept if key else None)
                else:
                    written.append(
                        removed[key].pop() if removed.get(key) else Origin(commit, new_path, number)
                    )
            lines[place] = written
        origins[new_path] = lines
    return [origin for left in removed.values() for origin in left if origin]


def _only_wrapped(edit: Edit) -> bool:
    return bool(edit.old and edit.new) and _key(b"".join(edit.old)) == _key(b"".join(edit.new))
