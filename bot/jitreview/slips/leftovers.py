"""Finds a name of the original that a pasted copy has replaced everywhere but once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from jitreview.clones.alignment import Pair, align, blocks, unbroken_runs
from jitreview.clones.methods import Method, find_alike, paired_words
from jitreview.clones.sketch import Sketch
from jitreview.index.project import Project
from jitreview.java.scopes import Scopes
from jitreview.java.steps import PRIMITIVES, VARIABLE, is_literal, role
from jitreview.java.words import is_text_literal

# What the pasted steps must come to. Chance matches are likelier in the whole project than in one method.
FEWEST_STEPS, FEWEST_WORDS = 2, 10
FEWEST_STEPS_ELSEWHERE, FEWEST_WORDS_ELSEWHERE = 4, 20
# A call differs between similar blocks more often, and for better reasons, than a variable.
FEWEST_REPLACED, FEWEST_CALLS_REPLACED = 2, 3
# In a paste, most words stay as they are.
LEAST_KEPT = 0.3
MOST_KINDS_OF_ROW = 3
_ASSIGNS = re.compile(rb"=(?!=)|:(?!:)")


class Leftover(NamedTuple):
    position: int
    replacement: bytes
    # How often the name was replaced.
    replaced: int
    original: Method
    pairs: Sequence[Pair]


def find_leftovers(method: Method, fresh: set[int], project: Project, scopes: Scopes) -> list[Leftover]:
    """In the `fresh` steps. For each place, that of the paste in which the name was replaced most often."""
    found = [
        leftover
        for original, pairs in _pastes(method, fresh, project)
        for leftover in _leftovers(method, original, pairs)
        if not any(veto(method, leftover, scopes) for veto in _VETOES)
    ]
    return list({it.position: it for it in sorted(found, key=lambda it: it.replaced)}.values())


def is_plain(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """A variable that the method has no other use for, in a statement with the same calls as its original."""
    at, words, original = leftover.position, method.file.words, leftover.original
    step, other = next(pair for pair in leftover.pairs if at in method.steps[pair[0]].words)
    variable = scopes.lookup(words.text[at], at)
    if not variable or method.sketch.named[step] != original.sketch.named[other]:
        return False
    copied = original.span(leftover.pairs[0][1], leftover.pairs[-1][1]) if original is method else range(0)
    uses = (words.starts[use] for use in scopes.uses(variable) if use != at)
    return not any(start in method.member.span and start not in copied for start in uses)


def _pastes(method: Method, fresh: set[int], project: Project) -> Iterator[tuple[Method, Sequence[Pair]]]:
    def is_large(steps: Sequence[int], fewest_steps: int, fewest_words: int) -> bool:
        return len(steps) >= fewest_steps and method.size(steps) >= fewest_words

    def new_in(pairs: Sequence[Pair]) -> list[Pair]:
        return [pair for pair in pairs if pair[0] in fresh]

    def pasted_from(theirs: Sketch) -> list[Sequence[Pair]]:
        return [
            pairs
            for pairs in blocks(new_in(align(method.sketch, theirs)))
            if is_large([step for step, _ in pairs], FEWEST_STEPS_ELSEWHERE, FEWEST_WORDS_ELSEWHERE)
            and 4 * len(pairs) >= 3 * (pairs[-1][0] - pairs[0][0] + 1)
        ]

    def worth(theirs: Sketch) -> float:
        pairs = [pair for pairs in pasted_from(theirs) for pair in pairs]
        return len(pairs) + sum(method.sketch.named[step] == theirs.named[other] for step, other in pairs)

    for pairs in map(new_in, unbroken_runs(method.sketch, method.sketch, is_same_method=True)):
        if is_large([step for step, _ in pairs], FEWEST_STEPS, FEWEST_WORDS):
            yield method, pairs
    if is_large(list(fresh), FEWEST_STEPS_ELSEWHERE, FEWEST_WORDS_ELSEWHERE):
        for other in find_alike(project, method, method.sketch, worth, most=2):
            yield from ((other, pairs) for pairs in pasted_from(other.sketch))


def _leftovers(method: Method, original: Method, pairs: Sequence[Pair]) -> Iterator[Leftover]:
    mine, theirs = method.file.words.text, original.file.words.text
    words = list(paired_words(method, original, pairs))
    if sum(mine[at] == theirs[other] for at, other in words) < LEAST_KEPT * len(words):
        return
    places: dict[bytes, list[int]] = defaultdict(list)
    for at, other in words:
        places[theirs[other]].append(at)
    for name, positions in places.items():
        kept = [at for at in positions if mine[at] == name]
        others = {mine[at] for at in positions} - {name}
        if len(kept) == len(others) == 1 and len(positions) > FEWEST_REPLACED:
            replacement = others.pop()
            # If the original has both names, their roles are not simply one for the other.
            if replacement not in places and not is_literal(name) and not is_literal(replacement):
                yield Leftover(kept[0], replacement, len(positions) - 1, original, pairs)


def _is_another_kind_of_name(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """`size` and `size()` are not one name, and neither are `name` and `user.name`."""
    words = method.file.words

    def kind(at: int) -> tuple[bool, bool]:
        is_selected = words.glue[at - 1].endswith((b".", b"::")) and words.text[at - 1] != b"this"
        return is_selected, words.glue[at].startswith(b"(") and words.text[at][:1].islower()

    replaced = (at for step, _ in leftover.pairs for at in method.steps[step].words)
    return any(
        kind(at) != kind(leftover.position) for at in replaced if words.text[at] == leftover.replacement
    )


def _is_weak(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    word, glue = method.file.words.text[leftover.position], method.file.words.glue[leftover.position]
    if role(word, glue) == VARIABLE or word.isupper():
        return False
    # The compiler finds most wrong types.
    return word in PRIMITIVES or word[:1].isupper() or leftover.replaced < FEWEST_CALLS_REPLACED


def _is_rows(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """Any rows of a table look like a paste of any others, wherever the name changes among them."""
    shapes = [method.sketch.shapes[step] for step, _ in leftover.pairs]
    return len(set(shapes)) <= min(len(shapes) // 2, MOST_KINDS_OF_ROW)


def _would_not_compile(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    at, file = leftover.position, method.file
    left, meant = (scopes.lookup(name, at) for name in (file.words.text[at], leftover.replacement))
    if file.declares(at) or bool(left) != bool(meant):
        return True
    return bool(left and meant and left.type and meant.type and left.type != meant.type)


def _uses_both(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """With the old name in use again beside the paste, the author is thinking of both."""
    text = method.file.words.text
    first, last = (method.steps[leftover.pairs[end][0]].words[end] for end in (0, -1))
    following = [it for step in method.steps[leftover.pairs[-1][0] + 1 :][:1] for it in step.words]
    return [text[it] for it in (*range(first, last + 1), *following)].count(text[leftover.position]) > 1


def _gave_the_other_its_value(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """After `inner = outer.child()` the two are no twins, and code that works on one may need the other."""
    text, glue, *_ = method.file.words
    derived = {text[leftover.position]}
    for step in takewhile(lambda step: step.words[0] <= leftover.position, method.steps):
        target = next((at for at in step.words if _ASSIGNS.match(glue[at])), None)
        if target is not None and any(text[at] in derived for at in step.words if at > target):
            derived.add(text[target])
    return leftover.replacement in derived


def _is_announced(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """`"size=" + size`"""
    text, at = method.file.words.text, leftover.position
    return is_text_literal(text[at - 1]) and text[at - 1].rstrip(b'":= ').endswith(text[at])


def _is_its_only_use(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """The fix would leave a variable unused, so the author put it here on purpose."""
    variable = scopes.lookup(method.file.words.text[leftover.position], leftover.position)
    return variable is not None and variable.kind != "field" and len(scopes.uses(variable)) == 1


_VETOES = (
    _is_its_only_use,
    _is_weak,
    _is_rows,
    _is_another_kind_of_name,
    _would_not_compile,
    _uses_both,
    _gave_the_other_its_value,
    _is_announced,
)
