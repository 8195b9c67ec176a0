"""Code of the same shape nearby, in which two names agree as they would here after the edit."""

from collections.abc import Iterator

from tree_sitter import Node

from jitreview.java import expressions
from jitreview.java.expressions import ancestors, span
from jitreview.java.file import JavaFile
from jitreview.slips.case import Case, Evidence, Strength, parts
from jitreview.wording import quote

# How far, in words, the code that sets a pattern may be, and how long it may be.
PATTERN_REACH = 60
LONGEST_PATTERN = 30


def name_left_over(case: Case) -> Evidence | None:
    """`width = box.getWidth(); height = box.getWidth();`"""
    return next(
        (evidence for there, evidence in _broken_patterns(case) if parts(there) == parts(case.actual)), None
    )


def broken_pattern(case: Case) -> Evidence | None:
    """`width = box.getWidth(); height = box.getDepth();`"""
    return next((evidence for _, evidence in _broken_patterns(case)), None)


def _broken_patterns(case: Case) -> Iterator[tuple[bytes, Evidence]]:
    """Each with the word that the pattern has at the place of the edit."""
    (text, _, starts, _), at = case.file.words, case.edit.position
    brought = parts(case.edit.text) - parts(case.actual)
    for holder in ancestors(case.node):
        mine = case.file.words_in(span(holder))
        if len(mine) > LONGEST_PATTERN:
            return
        # Parts of a statement match by chance, and a name that stands in it already was not forgotten.
        if not expressions.stands_alone(holder) or case.places([holder], case.edit.text):
            continue
        # A sentence shares a word with almost anything.
        partners = [it for it in mine if it != at and brought & parts(text[it]) and text[it].count(b" ") < 2]
        for shift in _same_shapes(case.file, holder, mine) if partners else ():
            for partner in (it for it in partners if _sets_a_pattern(case, mine, it, shift)):
                line = case.file.line_of(starts[at + shift])
                pair = f"{quote(text[partner + shift])} with {quote(text[at + shift])}"
                broken = f"here {quote(text[partner])} goes with {quote(case.actual)}"
                yield (
                    text[at + shift],
                    Evidence(f"line {line} pairs {pair}, but {broken}", Strength.WEAK, (line,)),
                )


def _sets_a_pattern(case: Case, mine: range, partner: int, shift: int) -> bool:
    """Whether the change from the partner there to the partner here calls for the edit."""
    text, at = case.file.words.text, case.edit.position
    actual, wanted, there = parts(case.actual), parts(case.edit.text), parts(text[at + shift])
    here, model = parts(text[partner]), parts(text[partner + shift])
    dropped, brought = (model - here) & there, (here - model) & wanted
    if not dropped or not brought or (there - dropped) | brought != wanted:
        return False
    # One name used twice is no agreement of two. A name that agrees with its line is no stranger.
    if text[partner + shift] == text[at + shift] or (actual - wanted) & (here - model):
        return False
    # With other differences, the two are not one pattern.
    differing = (text[it] for it in mine if it != at and text[it] != text[it + shift])
    return all(word[:1].isdigit() or brought & parts(word) for word in differing)


def _same_shapes(file: JavaFile, holder: Node, mine: range) -> list[int]:
    """How far off the runs of words lie that have the same glue and mostly the same words, nearest first."""
    text, glue, *_ = file.words
    shape = glue[mine[0] : mine[-1]]
    starts = range(max(0, mine[0] - PATTERN_REACH), min(len(text) - len(mine), mine[0] + PATTERN_REACH) + 1)
    shifts = [start - mine[0] for start in starts if glue[start : start + len(shape)] == shape]
    alike = [
        shift for shift in shifts if sum(text[at] != text[at + shift] for at in mine) <= max(2, len(mine) / 2)
    ]

    def is_same_construct(shift: int) -> bool:
        theirs = range(mine.start + shift, mine.stop + shift)
        around = ancestors(file.node_at(theirs.start))
        return any(node.type == holder.type and file.words_in(span(node)) == theirs for node in around)

    return sorted((shift for shift in alike if abs(shift) >= len(mine) and is_same_construct(shift)), key=abs)
