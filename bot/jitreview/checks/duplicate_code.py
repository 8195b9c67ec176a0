"""Code that a change adds although the project, or the change itself, already has it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from posixpath import basename

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.clones.copies import Copy, find_copies
from jitreview.clones.digests import touches
from jitreview.clones.groups import RULE
from jitreview.clones.methods import Method, with_new_steps
from jitreview.fingerprint import member_fingerprint
from jitreview.index.project import Project
from jitreview.java.members import parameter_types
from jitreview.java.steps import is_literal, steps_of
from jitreview.paths import is_showpiece, is_test, module_of
from jitreview.results import Finding
from jitreview.wording import count

# A copy needs this many new steps, or nearly as many if they are long.
FEWEST_STEPS = 10
FEWEST_LONG_STEPS, LONG_STEPS_WORDS = 8, 40
# The share of a copy's calls, types, constants and literals that are the original's.
LEAST_LIKENESS, INLINE_LIKENESS = 0.7, 0.9
INLINE_WORDS = 45
# The share of an inline copy's steps that may be its own.
MOST_OWN_STEPS = 0.2
# The share of a copy's words that, if the change removes them elsewhere, make it moved code.
MOVED = 0.6
# The share of a table's steps that are of its commonest kind, and of its two commonest.
TABLE_SHARES = (0.6, 0.8)


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    project = context.project
    for method, fresh in () if is_test(file.path) or is_showpiece(file.path) else with_new_steps(file):
        if not _is_large(method, list(fresh)) or method.is_by_rote or method.is_retired:
            continue
        copies = [
            copy
            for copy in find_copies(method, fresh, project, partial(_is_large, method))
            if copy.likeness() >= LEAST_LIKENESS and not any(veto(copy, project) for veto in _VETOES)
        ]
        if finding := next(filter(None, (_judged(copy, copies, project) for copy in copies)), None):
            yield finding


def _is_large(method: Method, steps: list[int]) -> bool:
    return len(steps) >= (FEWEST_LONG_STEPS if method.size(steps) >= LONG_STEPS_WORDS else FEWEST_STEPS)


def _is_table(copy: Copy, _: Project) -> bool:
    """Rows of `put`, of `case`, of setters or of assignments to fields."""
    openings = (copy.mine.words(step)[:2] for step in copy.fresh)
    for kinds in (
        Counter[object](copy.mine.sketch.shapes[step] for step in copy.fresh),
        Counter[object](words[0] if words[0] in (b"case", b"this") else tuple(words) for words in openings),
    ):
        for commonest, share in enumerate(TABLE_SHARES, 1):
            if sum(number for _, number in kinds.most_common(commonest)) >= share * len(copy.fresh):
                return True
    return False


def _replaces_retired_code(copy: Copy, _: Project) -> bool:
    return copy.theirs.is_retired or copy.theirs.is_by_rote


def _is_the_first_of_two(copy: Copy, project: Project) -> bool:
    """If both are new, the later one is the copy."""
    theirs, (first, other_first) = copy.theirs, copy.pairs[0]
    if theirs.path not in project.changes or (copy.mine.place, first) > (theirs.place, other_first):
        return False
    added, fresh = theirs.steps_on(touches(project.changed(theirs.path)).added_lines), set(copy.fresh)
    return all(other in added for step, other in copy.pairs if step in fresh)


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
            for old, new in touches(file).members:
                before, after = steps_of(file.old, old) if old else [], steps_of(file.new, new) if new else []
                removed.update(Counter(step.named for step in before) - Counter(step.named for step in after))
    return removed


_VETOES = (_is_table, _replaces_retired_code, _is_the_first_of_two, _was_moved)


def _is_a_value(word: bytes) -> bool:
    return is_literal(word) or (word.isupper() and len(word) > 1)


def _is_a_variant(copy: Copy) -> bool:
    """For another platform or entity: a namesake class, other parameters, or a replaced statement."""
    mine, theirs = copy.mine, copy.theirs
    is_namesake = mine.path != theirs.path and basename(mine.path) == basename(theirs.path)
    types = [set(parameter_types(it.member, it.file.code)) for it in (mine, theirs)]
    takes_others = copy.is_whole and types[0] - types[1] and types[1] - types[0]
    return is_namesake or bool(takes_others) or all(copy.own_steps())


def _is_easily_shared(copy: Copy) -> bool:
    # The other module may be out of reach, or this one its successor.
    if module_of(copy.mine.path) != module_of(copy.theirs.path):
        return False
    # Another value becomes a parameter. Another call needs a function to be passed, and for another type a
    # copy is often the only way: Java has no generics over primitives or arities.
    if not all(
        mine == theirs or (_is_a_value(mine) and _is_a_value(theirs)) for mine, theirs in copy.fixed_words()
    ):
        return False
    if _is_a_variant(copy):
        return False
    return (
        len(copy.fresh) >= FEWEST_STEPS
        and copy.mine.size(copy.fresh) >= INLINE_WORDS
        and copy.likeness() >= INLINE_LIKENESS
        and max(map(len, copy.unpaired())) <= MOST_OWN_STEPS * len(copy.pairs)
    )


def _judged(copy: Copy, copies: list[Copy], project: Project) -> Finding | None:
    mine, theirs, (span, other_span) = copy.mine, copy.theirs, copy.spans()
    verdict = mine.judge(theirs, span, other_span)
    if not verdict.type:
        return None
    is_new_method = copy.is_whole and len(copy.fresh) == len(copy.pairs)
    place = mine.location(None if is_new_method else mine.span(copy.fresh[0], copy.fresh[-1]))
    size = mine.size(copy.fresh)
    originals = (other.original() for other in (copy, *copies) if other.fresh == copy.fresh)
    original = "another part of this method" if theirs is mine else theirs.label_beside(mine)
    return Finding(
        RULE,
        mine.path,
        place.line,
        place.end_line,
        mine.member.symbol,
        verdict.probability * copy.likeness() * size / (size + INLINE_WORDS / 4),
        "inline" if _is_easily_shared(copy) else "summary",
        f"{mine.label if copy.is_whole else 'This block'} repeats {count(len(copy.pairs), 'statement')} of "
        f"{original} (clone type {verdict.type}){copy.differences()}{_copied_class(copy, project)}",
        mine.file.excerpt(mine.name_line if is_new_method else place.line),
        member_fingerprint(RULE, mine.path, mine.file, mine.member),
        related=tuple(dict.fromkeys(originals)),
    )


def _copied_class(copy: Copy, project: Project) -> str:
    """Says so if the method's class is new, and as a whole a clone of the original's class."""
    from jitreview.clones.classes import are_clones

    mine, theirs = copy.mine.owner, copy.theirs.owner
    if not mine or not theirs or (copy.mine.path == copy.theirs.path and theirs.span.start in mine.span):
        return ""
    is_new = mine.span.start in touches(project.changed(copy.mine.path)).added
    if not is_new or not are_clones(copy.mine.file, mine, copy.theirs.file, theirs):
        return ""
    return f" The new class `{mine.name}` is largely a copy of `{theirs.name}`."
