"""Finds where a method or class stood before a change moved it, renamed it, or cut it out of another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from jitreview.changes.change import FileChange
from jitreview.java.file import JavaFile
from jitreview.smells.version import Version

LEAST_SHARE = 0.5


class _Loss(NamedTuple):
    # Among the members of the old file, whose tree is too large to keep.
    number: int
    is_class: bool
    words: int
    phrases: Counter[object]


def origin_of(version: Version, vanished: Iterable[Version], changes: Sequence[FileChange]) -> Version | None:
    """The member of the same kind whose removed code makes up most of this one.

    All the code of a member that `vanished` from the same file counts, since a diff keeps its unedited lines.
    """
    file, member = version
    positions, is_class = file.words_in(member.span), member.kind == "class"
    phrases, least = _phrases(file, positions), LEAST_SHARE * len(positions)
    for old in vanished:
        words = old.file.words_in(old.member.span)
        is_comparable = len(words) >= least and (old.member.kind == "class") == is_class
        if is_comparable and (phrases & _phrases(old.file, words)).total() >= least:
            return old
    shared = [
        ((phrases & loss.phrases).total(), -loss.words, change.old, loss.number)
        for change in changes
        if change.old
        for loss in _losses(change.old, tuple(hunk.removed for hunk in change.hunks if hunk.removed))
        if loss.words >= least and loss.is_class == is_class
    ]
    best = max(shared, key=lambda found: found[:2], default=None)
    if not best or best[0] < least:
        return None
    source = JavaFile(best[2])
    return Version(source, source.members[best[3]])


def _phrases(file: JavaFile, positions: Iterable[int]) -> Counter[object]:
    """Each word with the next. Most of these outlast a renamed variable, yet few are common."""
    text, glue = file.words.text, file.words.glue
    return Counter((text[first], glue[first], text[second]) for first, second in pairwise(positions))


@lru_cache(maxsize=1024)
def _losses(old: bytes, removed: tuple[range, ...]) -> list[_Loss]:
    if not removed:
        return []
    file, losses = JavaFile(old), []
    spans = [range(file.span_of(lines[0]).start, file.span_of(lines[-1]).stop) for lines in removed]
    gone = [position for span in spans for position in file.words_in(span)]
    for index, member in enumerate(file.members):
        words = file.words_in(member.span)
        lost = gone[bisect_left(gone, words.start) : bisect_left(gone, words.stop)]
        if lost and member.kind != "field":
            losses.append(_Loss(index, member.kind == "class", len(lost), _phrases(file, lost)))
    return losses
