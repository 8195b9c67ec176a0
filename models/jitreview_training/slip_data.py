"""The suspects that the slip rule sees on lines known to hold a slip, and on ordinary added lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import FileChange
from jitreview.changes.diff import Hunk
from jitreview.java.words import only_code, without_layout
from jitreview.reading import Reading
from jitreview.slips.edits import edited
from jitreview.slips.suspects import Suspect, find_suspects
from jitreview_training.labels import Row, changed_files, in_repositories

SLIP_KINDS = ("identifier", "operator", "swap", "negation", "boolean")
# A scan reads the lines around a slip too, and a swap may reach into them.
_LINES_AROUND = 3
# Larger commits are imports and moves, and a few of them would outweigh all the others.
MOST_ORDINARY_LINES = 1000


class Slip(NamedTuple):
    file: ChangedFile
    line: int
    fixed: bytes

    def suspects(self) -> list[Suspect]:
        return [found for found in find_suspects(self.file, Reading(self.file)) if found.line == self.line]

    def is_mended_by(self, suspect: Suspect) -> bool:
        new = self.file.new
        return (
            suspect.edit is not None
            and without_layout(edited(new.code, new.span_of(self.line), suspect.edit)) == self.fixed
        )


def around(path: str, source: bytes, line: int) -> ChangedFile:
    """A file as if the lines around one had just been added."""
    lines = range(max(1, line - _LINES_AROUND), line + _LINES_AROUND + 1)
    return ChangedFile(FileChange(path, None, b"", source, [Hunk(range(1, 1), lines)]))


def real_slips(rows: Iterable[Row], clones: Path) -> Iterator[Slip]:
    for repository, row in in_repositories((row for row in rows if row["kind"] in SLIP_KINDS), clones):
        before = repository.read(f"{row['parent']}:{row['path']}")
        after = repository.read(f"{row['fix']}:{row['fix_path']}")
        if before and after:
            fixed = without_layout(only_code(after).split(b"\n")[row["fix_line"] - 1])
            yield Slip(around(row["path"], before, row["line"]), row["line"], fixed)


def ordinary_files(rows: Iterable[Row], clones: Path, *, tests: bool = False) -> Iterator[ChangedFile]:
    """The files of commits that add a line of code."""
    for _, changes in changed_files(rows, clones, MOST_ORDINARY_LINES, tests=tests):
        yield from (file for file in map(ChangedFile, changes) if file.added_lines)
