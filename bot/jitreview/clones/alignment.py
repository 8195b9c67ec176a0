"""Which steps of one method correspond to which steps of another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from jitreview.clones.sketch import Sketch

# The numbers of a step of mine and of a step of theirs.
Pair = tuple[int, int]

# A copy may have this many steps in a row added, dropped or rewritten, and still be one block.
WIDEST_GAP = 3
# A step that stands more often than this in one method is a row of a table.
MOST_REPEATS = 12


def align(mine: Sketch, theirs: Sketch) -> list[Pair]:
    """In order. Steps with the same calls and types are paired first, then those between them by shape."""
    pairs: list[Pair] = []
    done, other_done = 0, 0
    for start, other_start, size in SequenceMatcher(None, mine.named, theirs.named).get_matching_blocks():
        if start > done and other_start > other_done:
            between = SequenceMatcher(None, mine.shapes[done:start], theirs.shapes[other_done:other_start])
            for at, other_at, length in between.get_matching_blocks():
                pairs += _diagonal(done + at, other_done + other_at, length)
        pairs += _diagonal(start, other_start, size)
        done, other_done = start + size, other_start + size
    return pairs


def _diagonal(start: int, other_start: int, size: int) -> list[Pair]:
    return [(start + step, other_start + step) for step in range(size)]


def blocks(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    start = 0
    for end in range(1, len(pairs) + 1):
        if (
            end == len(pairs)
            or max(b - a for a, b in zip(*pairs[end - 1 : end + 1], strict=True)) > WIDEST_GAP + 1
        ):
            yield pairs[start:end]
            start = end


def unbroken_runs(mine: Sketch, theirs: Sketch, *, is_same_method: bool) -> Iterator[list[Pair]]:
    """Every stretch of two or more steps that has the same shape in both, in any order."""
    one, other = mine.shapes, theirs.shapes
    places = defaultdict(list)
    for at in range(len(other) - 1):
        places[other[at], other[at + 1]].append(at)
    for start in range(len(one) - 1):
        found = places.get((one[start], one[start + 1]), [])
        for at in found if len(found) <= MOST_REPEATS else ():
            if start and at and one[start - 1] == other[at - 1]:
                continue
            # A block and its copy in one method do not overlap.
            longest = min(len(one) - start, len(other) - at, abs(start - at) if is_same_method else len(one))
            size = next((step for step in range(longest) if one[start + step] != other[at + step]), longest)
            if size > 1:
                yield _diagonal(start, at, size)
