"""Code that a change adds although the project, or the change itself, already has it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.checks.fingerprint import fingerprint
from jitreview.clones.alignment import Pair, align, blocks, unbroken_runs
from jitreview.clones.groups import RULE
from jitreview.clones.methods import Method, find_alike, paired_words, with_new_steps
from jitreview.clones.sketch import Sketch
from jitreview.index.project import Project
from jitreview.java.steps import VARIABLE, role, steps_of
from jitreview.paths import is_test
from jitreview.report.wording import count
from jitreview.results import Finding
from jitreview.slips.quoting import quote


class Tier(NamedTuple):
    """What the copied steps must come to."""

    steps: int
    words: int
    # The share of their calls, types, constants and literals that are the original's.
    likeness: float


SUMMARY = Tier(8, 36, 0.7)
INLINE = Tier(10, 60, 0.9)
# With this share of its steps in common with another, a method is a copy as a whole.
WHOLE = 0.75
MOVED = 0.6
# A table, a run of setters or a switch of constants has few kinds of step, however long it is.
FEWEST_SHAPES = 4
LEAST_VARIETY = 0.3
MOST_DIFFERENCES_SHOWN = 3


class Copy(NamedTuple):
    mine: Method
    theirs: Method
    pairs: Sequence[Pair]
    # My steps among the pairs that the change adds.
    fresh: list[int]

    @property
    def is_whole(self) -> bool:
        return _is_whole(self.pairs, self.mine.sketch, self.theirs.sketch)

    def spans(self) -> tuple[range, range] | tuple[None, None]:
        """Of the two blocks, if they are not the whole methods."""
        (first, other_first), (last, other_last) = self.pairs[0], self.pairs[-1]
        if self.is_whole:
            return None, None
        return self.mine.span(first, last), self.theirs.span(other_first, other_last)

    def fixed_words(self) -> Iterator[tuple[bytes, bytes]]:
        """The words that a copy cannot freely rename, each with the original's word in its place."""
        mine, theirs = self.mine.file.words, self.theirs.file.words
        for at, other in paired_words(self.mine, self.theirs, self.pairs):
            if role(mine.text[at], mine.glue[at]) != VARIABLE:
                yield mine.text[at], theirs.text[other]

    def likeness(self) -> float:
        same = [mine == theirs for mine, theirs in self.fixed_words()]
        return (sum(same) + 1) / (len(same) + 1)

    def reaches(self, tier: Tier) -> bool:
        return _is_large(self.mine, self.fresh, tier) and self.likeness() >= tier.likeness


def check(file: ChangedFile, project: Project) -> Iterator[Finding]:
    for method, fresh in () if is_test(file.path) else with_new_steps(file):
        if not _is_large(method, list(fresh), SUMMARY) or method.is_by_rote or method.is_retired:
            continue
        copies = (copy for copy in _copies(method, fresh, project) if copy.reaches(SUMMARY))
        for copy in sorted(copies, key=lambda copy: -method.size(copy.fresh) * copy.likeness()):
            if not any(veto(copy, project) for veto in _VETOES) and (finding := _judged(copy, project)):
                yield finding
                break


def _is_large(method: Method, steps: list[int], tier: Tier) -> bool:
    return len(steps) >= tier.steps and method.size(steps) >= tier.words


def _is_whole(pairs: Sequence[Pair], mine: Sketch, theirs: Sketch) -> bool:
    return len(pairs) >= WHOLE * max(len(mine.sizes), len(theirs.sizes))


def _copies(method: Method, fresh: set[int], project: Project) -> Iterator[Copy]:
    def parts(theirs: Sketch) -> list[Sequence[Pair]]:
        pairs = align(method.sketch, theirs)
        return [pairs] if _is_whole(pairs, method.sketch, theirs) else list(blocks(pairs))

    def new_in(pairs: Sequence[Pair]) -> list[int]:
        return [step for step, _ in pairs if step in fresh]

    def worth(theirs: Sketch) -> float:
        large = (pairs for pairs in parts(theirs) if _is_large(method, new_in(pairs), SUMMARY))
        same = (
            [mine for mine, other in pairs if method.sketch.named[mine] == theirs.named[other]]
            for pairs in large
        )
        return max(map(method.size, same), default=0)

    for other in find_alike(project, method, method.sketch, worth):
        yield from (Copy(method, other, pairs, new_in(pairs)) for pairs in parts(other.sketch))
    for pairs in unbroken_runs(method.sketch, method.sketch, is_same_method=True):
        yield Copy(method, method, pairs, new_in(pairs))


def _is_table(copy: Copy, _: Project) -> bool:
    shapes = {copy.mine.sketch.shapes[step] for step in copy.fresh}
    return len(shapes) < max(FEWEST_SHAPES, LEAST_VARIETY * min(len(copy.fresh), 25))


def _replaces_retired_code(copy: Copy, _: Project) -> bool:
    return copy.theirs.is_retired or copy.theirs.is_by_rote


def _is_the_first_of_two(copy: Copy, project: Project) -> bool:
    """If both are new, the later one is the copy."""
    theirs, (first, other_first) = copy.theirs, copy.pairs[0]
    if theirs.path not in project.changes or (copy.mine.place, first) > (theirs.place, other_first):
        return False
    added = theirs.steps_on(set(project.changed(theirs.path).added_lines))
    return all(other in added for step, other in copy.pairs if step in copy.fresh)


def _was_moved(copy: Copy, project: Project) -> bool:
    """It had its twin before the change, in another place."""
    removed = project.once(_removed_steps)
    moved = (step for step in copy.fresh if copy.mine.sketch.named[step] in removed)
    return copy.mine.size(moved) >= MOVED * copy.mine.size(copy.fresh)


def _removed_steps(project: Project) -> set[int]:
    removed: set[int] = set()
    for path, change in project.changes.items():
        if any(hunk.removed for hunk in change.hunks):
            file = project.changed(path)
            for old, new in file.touched_members():
                before = Counter(step.named for step in steps_of(file.old, old)) if old else Counter()
                removed.update(
                    before - Counter(step.named for step in (steps_of(file.new, new) if new else ()))
                )
    return removed


_VETOES = (_is_table, _replaces_retired_code, _is_the_first_of_two, _was_moved)


def _judged(copy: Copy, project: Project) -> Finding | None:
    # Few changes get this far, and the views need modules that are slow to import.
    from jitreview.clones.combiner import load_combiner
    from jitreview.clones.views import views_of

    mine, theirs, (span, other_span) = copy.mine, copy.theirs, copy.spans()
    verdict = load_combiner().judge(
        views_of(mine.file, mine.member, span), views_of(theirs.file, theirs.member, other_span)
    )
    if not verdict.type:
        return None
    is_new = len(copy.fresh) == len(copy.pairs)
    place = mine.location(span if is_new else mine.span(copy.fresh[0], copy.fresh[-1]))
    size = mine.size(copy.fresh)
    return Finding(
        RULE,
        mine.path,
        place.line,
        place.end_line,
        mine.member.symbol,
        verdict.probability * copy.likeness() * size / (size + INLINE.words / 4),
        "inline" if copy.reaches(INLINE) else "summary",
        _message(copy, verdict.type, _copied_class(copy, project)),
        mine.file.excerpt(place.line if span or not is_new else mine.name_line),
        fingerprint(RULE, mine.path, mine.member.symbol, mine.parameters),
        related=(theirs.location(other_span),),
    )


def _copied_class(copy: Copy, project: Project) -> str:
    """Says so if the method's class is new, and as a whole a near copy of the original's class."""
    from jitreview.clones.classes import class_type

    mine, theirs = copy.mine.owner, copy.theirs.owner
    if not mine or not theirs or mine == theirs:
        return ""
    is_new = any(not old and new == mine for old, new in project.changed(copy.mine.path).touched_members())
    if not is_new or class_type(copy.mine.file, mine, copy.theirs.file, theirs) not in (1, 2, 3):
        return ""
    return (
        f" The new class {quote(mine.symbol.encode())} is largely a copy of {quote(theirs.symbol.encode())}."
    )


def _message(copy: Copy, kind: int, remark: str) -> str:
    mine, theirs, pairs = copy.mine, copy.theirs, copy.pairs
    original = "another part of this method" if theirs is mine else theirs.label_beside(mine)
    statements = count(len(pairs), "statement")
    if copy.is_whole:
        opening = f"{mine.label} repeats {statements} of {original} (a clone of type {kind})"
        steps, other_steps = range(len(mine.steps)), range(len(theirs.steps))
    else:
        opening = f"This block repeats {statements} of {original} (a clone of type {kind})"
        steps, other_steps = (range(ends[0], ends[-1] + 1) for ends in zip(*pairs, strict=True))
    swaps = dict.fromkeys(f"has {quote(a)} for {quote(b)}" for a, b in copy.fixed_words() if a != b)
    own = sorted({*steps} - {step for step, _ in pairs})
    lacking = sorted({*other_steps} - {step for _, step in pairs})
    differences = [
        *(f"adds {quote(mine.code(step, step))}" for step in own),
        *(f"lacks {quote(theirs.code(step, step))}" for step in lacking),
        *swaps,
    ]
    if not differences:
        is_exact = all(mine.steps[step].exact == theirs.steps[other].exact for step, other in pairs)
        return f"{opening}{'' if is_exact else ', with only variables renamed'}.{remark}"
    more = len(differences[MOST_DIFFERENCES_SHOWN:])
    shown = "; ".join(differences[:MOST_DIFFERENCES_SHOWN])
    rest = f"; and differs in {count(more, 'more place')}" if more else ""
    return f"{opening}. It {shown}{rest}.{remark}"
