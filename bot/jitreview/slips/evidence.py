"""Facts about the program that back an edit, each of which a reader can check in one sentence."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from jitreview.inference.vocabulary import sub_words
from jitreview.java import expressions
from jitreview.java.expressions import ancestors, as_call, bare, span
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.scopes import Scopes, modifiers_of
from jitreview.java.words import without_layout
from jitreview.slips.edits import Edit, crossed_parameters, edited
from jitreview.wording import quote

# How far, in words, the code that sets a pattern may be, and how long it may be.
PATTERN_REACH = 60
LONGEST_PATTERN = 30
# Many a parameter is unused on purpose, so the model must want it in this very place.
LEAST_NATS_FOR_UNUSED = 2.0


class Case(NamedTuple):
    file: JavaFile
    scopes: Scopes
    edit: Edit
    # The node of the token that the edit replaces.
    node: Node

    @property
    def actual(self) -> bytes:
        return self.file.code[self.edit.span.start : self.edit.span.stop]

    def words_of(self, nodes: Iterable[Node]) -> list[int]:
        return [position for node in nodes for position in self.file.words_in(span(node))]

    def mentions(self, nodes: Iterable[Node], word: bytes) -> bool:
        return any(self.file.words.text[position] == word for position in self.words_of(nodes))

    def line(self, node: Node) -> int:
        return self.file.line_of(node.start_byte)


def other_checked_for_null(case: Case) -> str | None:
    """`if (a != null) b.close();`"""
    for check in expressions.null_checks_around(case.node):
        subject = case.words_of([check.subject])
        # With a branch for each outcome, the check may only be choosing between them.
        if check.when_null and case.mentions(check.when_null, case.edit.text):
            continue
        if case.edit.position in subject:
            checked, used = case.actual, case.edit.text
        elif case.edit.position in case.words_of(check.when_set) and case.mentions(
            [check.subject], case.edit.text
        ):
            checked, used = case.edit.text, case.actual
            # Changing one use of several would leave the others unchecked.
            if [case.file.words.text[at] for at in case.words_of(check.when_set)].count(used) > 1:
                continue
        else:
            continue
        variables = [case.scopes.lookup(name, case.edit.position) for name in (checked, used)]
        if case.edit.kind == "variable" and len({variable and variable.type for variable in variables}) > 1:
            continue
        # A local that is only ever compared with null is the outcome of a call, and guards nothing.
        if variables[0] and variables[0].kind == "local" and len(case.scopes.uses(variables[0])) == 1:
            continue
        if expressions.operator(check.comparison) == "==" and _is_dereferenced_later(case, check, checked):
            continue
        # Two calls say less than two variables: one often tells whether the other has a value.
        if case.edit.kind == "member" and not _parts(checked) & _parts(used) - {"get"}:
            continue
        if _is_dereferenced(case, check.when_set, used) and not case.mentions(check.when_set, checked):
            others = [other.subject for other in expressions.null_checks_around(check.when_set[-1])]
            if not case.mentions(others, used):
                line = case.line(check.subject)
                return f"{quote(checked)} is checked for null on line {line}, but {quote(used)} is used"
    return None


def _is_dereferenced(case: Case, nodes: Iterable[Node], word: bytes) -> bool:
    text, glue, *_ = case.file.words
    return any(text[at] == word and glue[at].startswith((b".", b"().")) for at in case.words_of(nodes))


def _is_dereferenced_later(case: Case, check: expressions.NullCheck, word: bytes) -> bool:
    """`if (a == null || b.isEmpty()) return; a.close();` guards what follows."""
    file, start = case.file, check.comparison.end_byte
    member = file.member_at(start)
    following = file.words_in(range(start, member.span.stop)) if member else ()
    return any(file.words.text[at] == word and file.words.glue[at].startswith(b".") for at in following)


def loop_ignores_counter(case: Case) -> str | None:
    """`for (int j = 0; i < n; j++)`"""
    for holder in ancestors(case.node):
        loop = expressions.as_counting_loop(case.file, holder)
        if loop and loop.counter == case.edit.text:
            for part, verb in ((loop.condition, "tests"), (loop.update, "steps")):
                if case.edit.span.start in span(part) and not case.mentions([part], loop.counter):
                    return f"the loop declares {quote(loop.counter)}, but {verb} {quote(case.actual)}"
    return None


def accessor_of_other_field(case: Case) -> str | None:
    """`int getHeight() { return width; }`"""
    member = case.file.member_at(case.node.start_byte)
    body = member.node.child_by_field_name("body") if member and member.kind == "method" else None
    field = case.scopes.lookup(case.edit.text, case.edit.position)
    if not member or not body or not field or field.kind != "field" or case.mentions([body], field.name):
        return None
    # `listenersView` and `cachedSize` are forms of the field, and no strangers to it.
    if _parts(field.name) < _parts(case.actual):
        return None
    subject = re.sub(r"^(?:get|set|is|with) ", "", sub_words(member.name.encode()))
    plain = rb"\{(?:return(?:this\.)?%b;|(?:this\.)?%b=\w+;(?:returnthis;)?)\}" % (
        (re.escape(case.actual),) * 2
    )
    if subject == sub_words(field.name) and re.fullmatch(plain, bare(case.file, body)):
        return f"`{member.name}` uses {quote(case.actual)}, though there is a field {quote(field.name)}"
    return None


def never_used(case: Case) -> str | None:
    variable = case.scopes.lookup(case.edit.text, case.edit.position)
    member = case.file.member_at(case.node.start_byte)
    if (
        not variable
        or not member
        or variable.kind not in ("parameter", "local")
        or case.scopes.uses(variable)
    ):
        return None
    if case.edit.nats < LEAST_NATS_FOR_UNUSED:
        return None
    # An overriding method must take its parameters whether it needs them or not. So must, as a rule,
    # that of an anonymous class, which lies in the member's body.
    overrides = any(bare(case.file, part) == b"@Override" for part in modifiers_of(member.node))
    overrides |= variable.declared_at >= (member.node.child_by_field_name("body") or member.node).start_byte
    if (variable.kind == "parameter" and overrides) or re.match(rb"unused|ignore", variable.name):
        return None
    # Whatever has a value can be joined to a text, so an unused name says nothing about which should be.
    mine = case.scopes.lookup(case.actual, case.edit.position)
    if mine and mine.type != variable.type and not expressions.as_null_check(case.node.parent or case.node):
        return None
    return f"{'the parameter ' * (variable.kind == 'parameter')}{quote(variable.name)} is never used"


def name_left_over(case: Case) -> str | None:
    """`width = box.getWidth(); height = box.getWidth();`"""
    return next((sentence for is_left_over, sentence in _broken_patterns(case) if is_left_over), None)


def broken_pattern(case: Case) -> str | None:
    """`width = box.getWidth(); height = box.getDepth();`"""
    return next((sentence for _, sentence in _broken_patterns(case)), None)


@lru_cache(maxsize=4096)
def _parts(word: bytes) -> frozenset[str]:
    return frozenset(sub_words(word).split())


def _broken_patterns(case: Case) -> Iterator[tuple[bool, str]]:
    """Code of the same shape nearby, in which two names agree as they would here after the edit."""
    (text, _, starts, _), at = case.file.words, case.edit.position
    actual, other = _parts(case.actual), _parts(case.edit.text)
    for holder in ancestors(case.node):
        mine = case.file.words_in(span(holder))
        if len(mine) > LONGEST_PATTERN:
            return
        # Parts of a statement match by chance, and a name that stands in it already was not forgotten.
        if not expressions.stands_alone(holder) or case.mentions([holder], case.edit.text):
            continue
        partners = [place for place in mine if place != at and (other - actual) & _parts(text[place])]
        # A sentence shares a word with almost anything.
        partners = [place for place in partners if text[place].count(b" ") < 2]
        for shift in _same_shapes(case.file, holder, mine) if partners else ():
            there = _parts(text[at + shift])
            differing = [
                p for p in mine if p != at and text[p] != text[p + shift] and not text[p][:1].isdigit()
            ]
            for partner in partners:
                here, model = _parts(text[partner]), _parts(text[partner + shift])
                dropped, brought = (model - here) & there, (here - model) & other
                # A name that agrees with the line as it stands is no stranger there.
                agrees = (actual - other) & (here - model)
                # With other differences, the two are not one pattern.
                unexplained = sum(not brought & _parts(text[place]) for place in differing)
                if (
                    dropped
                    and brought
                    and (there - dropped) | brought == other
                    and not agrees
                    and not unexplained
                ):
                    pair = f"{quote(text[partner + shift])} with {quote(text[at + shift])}"
                    line = case.file.line_of(starts[at + shift])
                    broken = f"here {quote(text[partner])} goes with {quote(case.actual)}"
                    yield there == actual, f"line {line} pairs {pair}, but {broken}"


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


def crossed_arguments(case: Case) -> str | None:
    member = case.file.member_at(case.node.start_byte)
    positions = [case.file.words_in(replacement.span).start for replacement in case.edit.replacements]
    for holder in ancestors(case.node):
        call = as_call(case.file, holder)
        # A method that calls itself with its arguments turned is putting them in order.
        if call and member and call.name == member.name.encode() and member.kind == "method":
            return None
        if call and all(case.edit.replacements[side].span.start in span(holder) for side in (0, 1)):
            if member and _is_also_called_straight(case, holder, member):
                return None
            names = crossed_parameters(case.file, case.scopes, call, *positions)
            return f"{quote(call.name)} takes {quote(names[0])} before {quote(names[1])}" if names else None
    return None


def _is_also_called_straight(case: Case, call: Node, member: Member) -> bool:
    """`fits(a, b) || fits(b, a)`"""
    straight = without_layout(edited(case.file.code, span(call), case.edit))
    return straight in without_layout(case.file.code[member.span.start : member.span.stop])


_NAMES = ("variable", "member")
# Strongest first, each with the kinds of edit that it can back.
EVIDENCE: dict[Callable[[Case], str | None], tuple[str, ...]] = {
    loop_ignores_counter: ("variable",),
    accessor_of_other_field: ("variable",),
    other_checked_for_null: _NAMES,
    never_used: ("variable",),
    name_left_over: _NAMES,
    broken_pattern: _NAMES,
    crossed_arguments: ("swap",),
}


def gather_evidence(file: JavaFile, scopes: Scopes, edit: Edit) -> dict[str, str]:
    """Each kind of evidence that holds, by name, with its sentence."""
    node = file.root.descendant_for_byte_range(edit.span.start, edit.span.start + 1) or file.root
    case = Case(file, scopes, edit, node)
    found = ((test.__name__, test(case)) for test, kinds in EVIDENCE.items() if edit.kind in kinds)
    return {name: sentence for name, sentence in found if sentence}
