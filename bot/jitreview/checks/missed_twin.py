"""A change edits a method, and leaves the same statements as they were in a close copy of it."""

from collections.abc import Iterator
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.clones.alignment import align
from jitreview.clones.digests import digest, touches
from jitreview.clones.edits import Edit, Names, Tokens, Twins, difference, edits_between
from jitreview.clones.methods import Method, find_alike, method_of
from jitreview.clones.sketch import Sketch
from jitreview.fingerprint import member_fingerprint
from jitreview.index.project import Project
from jitreview.java.words import is_text_literal
from jitreview.paths import is_test
from jitreview.results import Finding
from jitreview.wording import count, quote_apart

RULE = "missed-twin"
FEWEST_STEPS = 5
# The share of their words that two methods must have in steps with the same calls and types.
# One name for both is a sign of a common origin, so namesakes need less.
CLOSE, NAMESAKES_CLOSE = 0.8, 0.7
# A larger edit is a rewrite, and more copies than this are a convention of the project.
MOST_EDITED_STEPS = 8
MOST_TWINS = 3

_LOGGERS = (b"log", b"logger", b"logging", b"println")
_DECIDING = frozenset(b"if == != < <= > >= && || ! + - * / % ? finally try synchronized true false".split())
_NOTATION = frozenset((b"(", b")", b",", b".", b"var", b"[", b"]", b"<", b">", b"?"))


class Miss(NamedTuple):
    twins: Twins
    closeness: float
    # The edits that the twin lacks, each with the twin's steps that it would replace.
    places: dict[Edit, range]


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    project = context.project
    for before, after in () if is_test(file.path) else touches(file).members:
        old = method_of(file.path, file.old, before) if after else None
        new = method_of(file.path, file.new, after) if old and len(old.steps) >= FEWEST_STEPS else None
        # Other parameters make it another method, which the twin need not follow.
        if not old or not new or new.is_by_rote or old.parameters != new.parameters:
            continue
        edits, renames = edits_between(old, new)
        if sum(max(map(len, edit)) for edit in edits) > MOST_EDITED_STEPS:
            continue
        edits = [edit for edit in edits if not any(veto(old, new, edit, renames) for veto in _VETOES)]
        misses = list(_misses(old, new, edits, project)) if edits else []
        if 0 < len(misses) <= MOST_TWINS:
            yield from _finding(file, new, renames, misses)


def _only_logs(old: Method, new: Method, edit: Edit, _: Names) -> bool:
    steps = [*(old.words(step) for step in edit.removed), *(new.words(step) for step in edit.added)]
    return all(any(word.lower() in _LOGGERS for word in words[:3]) for words in steps)


def _only_catches(old: Method, new: Method, edit: Edit, _: Names) -> bool:
    """What a method must catch follows from what it calls, and the compiler sees to that."""
    return bool(edit.added) and all(new.words(step)[0] == b"catch" for step in edit.added)


def _is_notation(old: Method, new: Method, edit: Edit, renames: Names) -> bool:
    """Wording, brackets, annotations, and how a type or a package is written."""

    def is_notation(token: bytes) -> bool:
        is_type = token[:1].isupper() and not token.isupper()
        return (
            token in _NOTATION
            or is_type
            or token.startswith(b"@")
            or (is_text_literal(token) and b" " in token)
        )

    changes = list(difference(old, new, edit, renames))
    is_comparison = any(len(out) == len(put) == 1 and {*out, *put} == {b"<", b">"} for out, put in changes)
    return not is_comparison and all(is_notation(token) for out, put in changes for token in (*out, *put))


def _follows_the_class(old: Method, new: Method, edit: Edit, renames: Names) -> bool:
    """It uses a member that the change adds, or lets go of one that the change removes."""
    before, after = digest(old.file).member_names, digest(new.file).member_names
    changed = (token for out, put in difference(old, new, edit, renames) for token in (*out, *put))
    return any((token in before) != (token in after) for token in changed)


_VETOES = (_only_logs, _only_catches, _is_notation, _follows_the_class)


def _closeness(mine: Sketch, theirs: Sketch) -> float:
    same = sum(
        mine.sizes[step] for step, other in align(mine, theirs) if mine.named[step] == theirs.named[other]
    )
    return same / max(sum(mine.sizes), sum(theirs.sizes))


def _misses(old: Method, new: Method, edits: list[Edit], project: Project) -> Iterator[Miss]:
    def worth(theirs: Sketch) -> float:
        closeness = _closeness(old.sketch, theirs)
        has_steps = any(
            all(old.sketch.named[step] in theirs.named for step in edit.removed) for edit in edits
        )
        return closeness if closeness >= NAMESAKES_CLOSE and has_steps else 0

    for twin in find_alike(project, new, old.sketch, worth, MOST_TWINS + 1):
        closeness = _closeness(old.sketch, twin.sketch)
        is_close = closeness >= CLOSE or twin.member.name == old.member.name
        if not is_close or twin.is_retired or _is_touched(twin, project):
            continue
        twins = Twins(old, twin)
        places = {edit: twins.place_of(edit) for edit in edits if not twins.already_has(new, edit)}
        if lacking := {edit: place for edit, place in places.items() if place is not None}:
            yield Miss(twins, closeness, lacking)


def _is_touched(twin: Method, project: Project) -> bool:
    """Then the author has seen it."""
    return (
        twin.path in project.changes and twin.member.span.start in touches(project.changed(twin.path)).touched
    )


def _looks_like_a_fix(changes: list[tuple[Tokens, Tokens]]) -> bool:
    return any(token in _DECIDING or token.isdigit() for runs in changes for run in runs for token in run)


def _finding(file: ChangedFile, new: Method, renames: Names, misses: list[Miss]) -> Iterator[Finding]:
    twins, closeness, places = max(misses, key=lambda miss: (len(miss.places), miss.closeness))
    old, twin = twins.old, twins.twin
    verdict = old.judge(twin)
    if not verdict.type:
        return
    fixes = [edit for edit in places if _looks_like_a_fix(list(difference(old, new, edit, renames)))]
    edit = (fixes or list(places))[0]
    steps = edit.added or [min(edit.added.start, len(new.steps) - 1)]
    place = new.location(new.span(steps[0], steps[-1]))
    line = min(touches(file).added_lines & {*range(place.line, place.end_line + 1)}, default=place.line)
    yield Finding(
        RULE,
        file.path,
        line,
        place.end_line,
        new.member.symbol,
        verdict.probability * closeness * (0.9 if fixes else 0.6),
        # Replayed over history, too few twins needed the edit for any to deserve a comment.
        "summary",
        _message(new, twin, edit, places[edit], len(places) - 1, len(misses) - 1),
        new.file.excerpt(line),
        member_fingerprint(RULE, file.path, new.file, new.member),
        related=(
            twin.location(),
            *(miss.twins.twin.location() for miss in misses if miss.twins is not twins),
        ),
    )


def _message(new: Method, twin: Method, edit: Edit, place: range, more_edits: int, more_twins: int) -> str:
    line = twin.line(min(place.start, len(twin.steps) - 1))
    was, now = quote_apart(
        twin.code(place[0], place[-1]) if place else b"",
        new.code(edit.added[0], edit.added[-1]) if edit.added else b"",
    )
    if place:
        state = f"still has {was} on line {line}, which "
        state += f"here became {now}" if edit.added else "was removed here"
    else:
        state = f"lacks the new {now} {'before' if place.start < len(twin.steps) else 'after'} line {line}"
    others = f" It lacks {count(more_edits, 'more edit')} too." if more_edits else ""
    others += f" The same goes for {count(more_twins, 'other twin')}." if more_twins else ""
    return f"{new.label} was edited, but its twin, {twin.label_beside(new)}, {state}.{others}"
