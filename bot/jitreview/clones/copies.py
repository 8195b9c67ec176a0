"""The stretches of a method's new code that repeat other code, and how each differs from its original."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from jitreview.clones.alignment import Pair, align, blocks, unbroken_runs
from jitreview.clones.methods import Method, find_alike, paired_words
from jitreview.clones.sketch import Sketch
from jitreview.index.project import Project
from jitreview.java.steps import VARIABLE, role
from jitreview.results import Location
from jitreview.wording import count, quote, quote_apart

# With this share of their steps in common, two methods are copies as a whole.
WHOLE = 0.75
MOST_SWAPS_SHOWN = 2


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
        if self.is_whole:
            return None, None
        (first, other_first), (last, other_last) = self.pairs[0], self.pairs[-1]
        return self.mine.span(first, last), self.theirs.span(other_first, other_last)

    def original(self) -> Location:
        return self.theirs.location(self.spans()[1])

    def fixed_words(self) -> Iterator[tuple[bytes, bytes]]:
        """The words that a copy cannot freely rename, each with the original's word in its place."""
        mine, theirs = self.mine.file.words, self.theirs.file.words
        for at, other in paired_words(self.mine, self.theirs, self.pairs):
            if role(mine.text[at], mine.glue[at]) != VARIABLE:
                yield mine.text[at], theirs.text[other]

    def likeness(self) -> float:
        same = [mine == theirs for mine, theirs in self.fixed_words()]
        return (sum(same) + 1) / (len(same) + 1)

    def unpaired(self) -> tuple[list[int], list[int]]:
        """The steps that only the copy has, and those that only the original has."""

        def of(method: Method, paired: Sequence[int]) -> list[int]:
            steps = range(len(method.steps)) if self.is_whole else range(paired[0], paired[-1] + 1)
            return sorted({*steps} - {*paired})

        mine, theirs = zip(*self.pairs, strict=True)
        return of(self.mine, mine), of(self.theirs, theirs)

    def own_steps(self) -> tuple[list[int], list[int]]:
        """The unpaired steps, without those that only changed their place."""
        (own, lacking), mine, theirs = self.unpaired(), self.mine.sketch.named, self.theirs.sketch.named
        moved = {mine[step] for step in own} & {theirs[step] for step in lacking}
        return [it for it in own if mine[it] not in moved], [it for it in lacking if theirs[it] not in moved]

    def differences(self) -> str:
        """As the end of a sentence."""
        mine, theirs = self.mine, self.theirs
        swaps = [*dict.fromkeys(f"{quote(a)} for {quote(b)}" for a, b in self.fixed_words() if a != b)]
        parts = [_some("has " + ", ".join(swaps[:MOST_SWAPS_SHOWN]), len(swaps[MOST_SWAPS_SHOWN:]), "change")]
        parts = parts if swaps else []
        added, dropped = self.own_steps()
        firsts = [
            method.code(steps[0], steps[0]) if steps else b""
            for method, steps in ((mine, added), (theirs, dropped))
        ]
        for verb, steps, shown in zip(("adds", "lacks"), (added, dropped), quote_apart(*firsts), strict=True):
            parts += [_some(f"{verb} {shown}", len(steps) - 1, "statement")] if steps else []
        if parts:
            return f". It {'; it '.join(parts)}."
        if any(self.unpaired()):
            return ", in another order."
        is_exact = all(mine.steps[step].exact == theirs.steps[other].exact for step, other in self.pairs)
        return " word for word." if is_exact else ", with only variables renamed."


def _some(shown: str, more: int, noun: str) -> str:
    return f"{shown} and {count(more, f'more {noun}')}" if more else shown


def _is_whole(pairs: Sequence[Pair], mine: Sketch, theirs: Sketch) -> bool:
    return len(pairs) >= WHOLE * max(len(mine.sizes), len(theirs.sizes))


def find_copies(
    method: Method, fresh: set[int], project: Project, is_large: Callable[[list[int]], bool]
) -> list[Copy]:
    """In the project and in the method itself, where the new steps are large enough. The closest is first."""

    def new_in(pairs: Sequence[Pair]) -> list[int]:
        return [step for step, _ in pairs if step in fresh]

    def parts(theirs: Sketch) -> list[Sequence[Pair]]:
        pairs = align(method.sketch, theirs)
        found = [pairs] if _is_whole(pairs, method.sketch, theirs) else blocks(pairs)
        return [pairs for pairs in found if is_large(new_in(pairs))]

    def worth(theirs: Sketch) -> float:
        same = (
            [mine for mine, other in pairs if method.sketch.named[mine] == theirs.named[other]]
            for pairs in parts(theirs)
        )
        return max(map(method.size, same), default=0)

    others = find_alike(project, method, method.sketch, worth)
    repeats = unbroken_runs(method.sketch, method.sketch, is_same_method=True)
    copies = [
        *(Copy(method, other, pairs, new_in(pairs)) for other in others for pairs in parts(other.sketch)),
        *(Copy(method, method, pairs, new_in(pairs)) for pairs in repeats if is_large(new_in(pairs))),
    ]
    return sorted(copies, key=lambda copy: -method.size(copy.fresh) * copy.likeness())
