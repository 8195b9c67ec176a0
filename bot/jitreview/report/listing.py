"""A file's diff as rows, with the scores and the findings in their places."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from jitreview.changes.change import FileChange
from jitreview.results import Finding, Location
from jitreview.wording import printable

CONTEXT_LINES = 3
LONGEST_LINE = 400
MOST_LINES_SIDE_BY_SIDE = 120


class Row(NamedTuple):
    # `added`, `removed`, `same`, or `gap` for lines left out.
    kind: str
    number: int | None = None
    text: str = ""
    score: float | None = None
    findings: Sequence[Finding] = ()


def _lines(source: bytes) -> list[bytes]:
    return source.removesuffix(b"\n").split(b"\n")


def _shown(line: bytes) -> str:
    return printable(line[:LONGEST_LINE].decode(errors="replace").rstrip("\r").expandtabs(4))


def rows_of(
    file: FileChange, scores: Mapping[int, float], findings: Sequence[Finding], wanted: set[int] | None
) -> Iterator[Row]:
    """Around the `wanted` lines and the findings, or else around every edit."""
    old, new = _lines(file.old), _lines(file.new) if file.new else []
    added = {line for hunk in file.hunks for line in hunk.added}
    removed_before = {hunk.added.start: hunk.removed for hunk in file.hunks}
    centres = {*(added | removed_before.keys() if wanted is None else wanted), *(it.line for it in findings)}
    shown = {near for line in centres for near in range(line - CONTEXT_LINES, line + CONTEXT_LINES + 1)}
    last = None
    for number in sorted(line for line in shown if 1 <= line <= len(new) + 1):
        if last and number > last + 1:
            yield Row("gap")
        last = number
        removed = removed_before.get(number, ())[:MOST_LINES_SIDE_BY_SIDE]
        yield from (Row("removed", None, _shown(old[line - 1])) for line in removed)
        if number <= len(new):
            here = [finding for finding in findings if finding.line == number]
            yield Row(
                "added" if number in added else "same",
                number,
                _shown(new[number - 1]),
                scores.get(number),
                here,
            )


def side_by_side(*sides: tuple[Location, bytes]) -> Iterator[tuple[Row | None, Row | None]]:
    """Two places with their files' content. What differs is `added`."""
    left, right = (
        [
            Row("same", number, _shown(line))
            for number, line in enumerate(_lines(source)[at.line - 1 : at.end_line], at.line)
        ][:MOST_LINES_SIDE_BY_SIDE]
        for at, source in sides
    )
    one, other = ([row.text.strip() for row in rows] for rows in (left, right))
    for tag, a, b, c, d in SequenceMatcher(None, one, other, autojunk=False).get_opcodes():
        kind = "same" if tag == "equal" else "added"
        yield from zip_longest(
            *([row._replace(kind=kind) for row in rows] for rows in (left[a:b], right[c:d]))
        )
