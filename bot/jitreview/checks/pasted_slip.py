"""`likely-slip` in a pasted copy: a name of the original was replaced everywhere but once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.clones.alignment import Pair, align, blocks, unbroken_runs
from jitreview.clones.methods import Method, find_alike, paired_words, with_new_steps
from jitreview.clones.sketch import Sketch
from jitreview.fingerprint import line_fingerprint
from jitreview.index.project import Project
from jitreview.java.scopes import Scopes
from jitreview.java.steps import PRIMITIVES, VARIABLE, is_literal, role
from jitreview.paths import is_test
from jitreview.results import Finding, Fix
from jitreview.wording import quote

RULE = "likely-slip"
# What the pasted steps must come to. Chance matches are likelier in the whole project than in one method.
FEWEST_STEPS, FEWEST_WORDS = 2, 10
FEWEST_STEPS_ELSEWHERE, FEWEST_WORDS_ELSEWHERE = 4, 20
# A call differs between similar blocks more often, and for better reasons, than a variable.
FEWEST_REPLACED, FEWEST_CALLS_REPLACED = 2, 3
# In a paste, most words stay as they are.
LEAST_KEPT = 0.3
MOST_KINDS_OF_ROW = 3


class Leftover(NamedTuple):
    position: int
    replacement: bytes
    # How often the name was replaced.
    replaced: int
    original: Method
    pairs: Sequence[Pair]


def check(file: ChangedFile, project: Project) -> Iterator[Finding]:
    if is_test(file.path):
        return
    scopes = Scopes(file.new)
    for method, fresh in with_new_steps(file):
        found = [
            leftover
            for original, pairs in _pastes(method, fresh, project)
            for leftover in _leftovers(method, original, pairs)
            if not any(veto(method, leftover, scopes) for veto in _VETOES)
        ]
        for leftover in {it.position: it for it in sorted(found, key=lambda it: it.replaced)}.values():
            yield _finding(method, leftover, scopes)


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


def _relates_the_two(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """`b = a.copy()`, or both names in use beside the paste: the author is thinking of both."""
    words, at = method.file.words, leftover.position
    first, last = (method.steps[leftover.pairs[end][0]].words[end] for end in (0, -1))
    following = [it for step in method.steps[leftover.pairs[-1][0] + 1 :][:1] for it in step.words]
    if [words.text[it] for it in (*range(first, last + 1), *following)].count(words.text[at]) > 1:
        return True
    step = next(step for step in method.steps if at in step.words)
    declared = scopes.lookup(leftover.replacement, last)
    return bool(declared and words.starts[step.words[0]] <= declared.declared_at < words.starts[at])


def _is_its_only_use(method: Method, leftover: Leftover, scopes: Scopes) -> bool:
    """The fix would leave a parameter unused, so the author put it here on purpose."""
    variable = scopes.lookup(method.file.words.text[leftover.position], leftover.position)
    return variable is not None and variable.kind == "parameter" and len(scopes.uses(variable)) == 1


_VETOES = (
    _is_its_only_use,
    _is_weak,
    _is_rows,
    _is_another_kind_of_name,
    _would_not_compile,
    _relates_the_two,
)


def _finding(method: Method, leftover: Leftover, scopes: Scopes) -> Finding:
    file, original = method.file, leftover.original
    span = file.word_span(leftover.position)
    line, name, meant = file.line_of(span.start), file.words.text[leftover.position], leftover.replacement
    whole = file.span_of(line)
    before, after = file.source[whole.start : span.start], file.source[span.stop : whole.stop]
    source = original.location(original.span(leftover.pairs[0][1], leftover.pairs[-1][1]))
    label = f"lines {source.line}-{source.end_line}" if original is method else original.label_beside(method)
    is_inline = bool(scopes.lookup(name, leftover.position))
    return Finding(
        RULE,
        method.path,
        line,
        line,
        method.member.symbol,
        (1 if is_inline else 0.6) * (1 - 0.4 / leftover.replaced),
        "inline" if is_inline else "summary",
        f"In this copy of {label}, {quote(name)} became {quote(meant)} in {leftover.replaced} places, "
        f"but not here. Should it be {quote(meant)}?",
        file.excerpt(line, span),
        line_fingerprint(RULE, method.path, file, line),
        Fix(line, line, before + name + after, before + meant + after),
        (source,),
    )
