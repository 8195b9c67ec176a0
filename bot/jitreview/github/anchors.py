"""Where a comment can go. GitHub refuses a whole review for one comment outside the hunks that it shows."""

import re
from typing import NamedTuple

from jitreview.report.markdown import fits_a_block
from jitreview.results import Finding, Fix

_HEADER = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")


class Patch(NamedTuple):
    """Lines of the new file: those that each hunk shows, and among them the added ones."""

    hunks: list[range]
    added: set[int]


class Anchor(NamedTuple):
    start_line: int
    line: int
    # Whether these are exactly the lines that the fix replaces, and a button can apply it.
    suggests: bool = False


def parse_patch(text: str) -> Patch:
    patch = Patch([], set())
    for row in text.split("\n"):
        if header := _HEADER.match(row):
            patch.hunks.append(range(int(header[1]), int(header[1])))
        elif patch.hunks and row.startswith(("+", " ")):
            hunk = patch.hunks[-1]
            if row.startswith("+"):
                patch.added.add(hunk.stop)
            patch.hunks[-1] = range(hunk.start, hunk.stop + 1)
    return patch


def anchor(finding: Finding, patch: Patch, source: bytes) -> Anchor | None:
    fix = finding.fix
    in_one_hunk = fix and any(fix.line in hunk and fix.end_line in hunk for hunk in patch.hunks)
    if fix and in_one_hunk and _applies_cleanly(fix, source):
        return Anchor(fix.line, fix.end_line, suggests=True)
    lines = range(finding.line, finding.end_line + 1)
    shown = [line for hunk in patch.hunks for line in hunk if line in lines]
    best = min(shown, key=lambda line: line not in patch.added, default=None)
    return None if best is None else Anchor(best, best)


def _applies_cleanly(fix: Fix, source: bytes) -> bool:
    """A suggestion travels as Markdown text, which carries neither an encoding nor a kind of line ending."""
    try:
        source.decode()
        replacement = fix.replacement.decode()
    except UnicodeDecodeError:
        return False
    return (
        b"\n".join(source.split(b"\n")[fix.line - 1 : fix.end_line]) == fix.original
        and b"\r" not in fix.original
        and re.sub("[\t\n]", "", replacement).isprintable()
        and fits_a_block(fix)
    )
