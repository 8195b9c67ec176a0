"""Facts about the program that back an edit, each of which a reader can check in one sentence."""

import re
from collections.abc import Callable

from jitreview.java import expressions
from jitreview.java.expressions import ForLoop, ancestors, as_call, bare, span
from jitreview.java.file import JavaFile
from jitreview.java.members import text_of
from jitreview.java.scopes import Scopes, Variable, modifiers_of
from jitreview.java.words import sub_words
from jitreview.slips.arguments import crossed_arguments
from jitreview.slips.case import Case, Evidence, Strength, parts
from jitreview.slips.edits import Edit
from jitreview.slips.null_checks import other_checked_for_null
from jitreview.slips.patterns import broken_pattern, name_left_over
from jitreview.wording import quote

# Many a parameter is unused on purpose, so the model must want it in this very place.
LEAST_NATS_FOR_UNUSED = 2.0
_INDEX = re.compile(rb"\[[^]]*\]|(?<=\w)\([^()]*\)")


def loop_ignores_counter(case: Case) -> Evidence | None:
    """`for (int j = 0; i < n; j++)`, inside a loop over `i`."""
    loops = list(filter(None, (expressions.as_counting_loop(case.file, it) for it in ancestors(case.node))))
    if not loops or loops[0].counter != case.edit.text or case.actual not in [it.counter for it in loops[1:]]:
        return None
    loop = loops[0]
    for part, other, verb in ((loop.condition, loop.update, "tests"), (loop.update, loop.condition, "steps")):
        if (
            case.edit.span.start in span(part)
            and case.places([other], loop.counter)
            and not _can_end(case, loop)
        ):
            sentence = f"the loop declares {quote(loop.counter)}, but {verb} {quote(case.actual)}"
            return Evidence(sentence, Strength.CONCLUSIVE)
    return None


def _can_end(case: Case, loop: ForLoop) -> bool:
    """It changes a variable that it compares."""
    file = case.file
    compared = set(re.findall(rb"\w+", _INDEX.sub(b"", bare(file, loop.condition))))
    inside = case.words_of([loop.condition, loop.update, loop.body])
    return any(file.words.text[at] in compared and expressions.is_assigned(file.node_at(at)) for at in inside)


def accessor_of_other_field(case: Case) -> Evidence | None:
    """`int getHeight() { return width; }`"""
    member, field, used = case.member, case.variable(case.edit.text), case.variable(case.actual)
    body = member.node.child_by_field_name("body") if member and member.kind == "method" else None
    if not member or not body or not field or not used or field.kind != "field":
        return None
    # A field of the class around it, or a constant with the default, is no twin of this one.
    if field.scope != used.scope or field.name.isupper() or case.places([body], field.name):
        return None
    # `listenersView` and `cachedSize` are forms of the field, and no strangers to it.
    if parts(field.name) < parts(used.name) or _subject_of(member.name.encode()) != sub_words(field.name):
        return None
    name = re.escape(used.name)
    plain = rb"\{(?:return(?:this\.)?%b;|(?:this\.)?%b=\w+;(?:returnthis;)?)\}" % (name, name)
    if not re.fullmatch(plain, bare(case.file, body)):
        return None
    # If the other field has no accessor of its own, this may be meant as its accessor.
    methods = (name for name in case.scopes.callables if name[:1].islower())
    has_its_own = sub_words(used.name) in map(_subject_of, methods)
    is_never_read = all(expressions.is_assigned(case.file.node_at(at)) for at in case.scopes.uses(field))
    # A comment above the statement says why.
    is_explained = re.search(rb"\{\s*\n\s*/[/*]", text_of(body, case.file.source))
    return Evidence(
        f"`{member.name}` uses {quote(used.name)}, though there is a field {quote(field.name)}",
        Strength.CONCLUSIVE if (has_its_own or is_never_read) and not is_explained else Strength.WEAK,
    )


def _subject_of(accessor: bytes) -> str:
    return re.sub(r"^(?:get|set|is|with) ", "", sub_words(accessor))


def never_used(case: Case) -> Evidence | None:
    """`Point(int x, int y) { this.x = x; this.y = x; }`"""
    variable, mine = case.variable(case.edit.text), case.variable(case.actual)
    if not variable or not mine or variable.kind not in ("parameter", "local") or case.scopes.uses(variable):
        return None
    if case.edit.nats < LEAST_NATS_FOR_UNUSED or _is_unused_on_purpose(case, variable):
        return None
    # Whatever has a value can be joined to a text, so an unused name says nothing about which should be.
    if mine.type != variable.type and not expressions.as_null_check(case.node.parent or case.node):
        return None
    return Evidence(
        f"{'the parameter ' * (variable.kind == 'parameter')}{quote(variable.name)} is never used",
        Strength.STRONG if _belongs_here(case, variable) else Strength.WEAK,
    )


def _is_unused_on_purpose(case: Case, variable: Variable) -> bool:
    member = case.member
    marks = b" ".join([variable.name, *variable.modifiers])
    if not member or re.search(rb"^(?:unused|ignore|dummy)|@SuppressWarnings", marks):
        return True
    # An overriding method must take its parameters whether it needs them or not. So must, as a rule,
    # that of an anonymous class, which lies in the member's body.
    overrides = any(bare(case.file, part) == b"@Override" for part in modifiers_of(member.node))
    is_nested = variable.declared_at >= (member.node.child_by_field_name("body") or member.node).start_byte
    return variable.kind == "parameter" and (overrides or is_nested)


def _belongs_here(case: Case, variable: Variable) -> bool:
    """Any unused name fits somewhere. Here the statement asks for it, or passes another name twice."""
    file, holder = case.file, case.node.parent or case.node
    statement = next(filter(expressions.stands_alone, ancestors(case.node)), holder)
    setting = expressions.as_setting(file, statement)
    if setting and setting.value == case.node:
        return _subject_of(bare(file, setting.name)) == sub_words(variable.name)
    call = as_call(file, holder.parent) if holder.parent else None
    is_doubled = call and [bare(file, argument) for argument in call.arguments].count(case.actual) > 1
    return (
        bool(is_doubled and not case.actual.isupper() and _is_the_only_unused(case, variable))
        or name_left_over(case) is not None
    )


def _is_the_only_unused(case: Case, variable: Variable) -> bool:
    """Several unused parameters come from a signature that the method has to keep."""
    head = case.member.node.children_by_field_name("parameters") if case.member else []
    names = {case.file.words.text[at] for at in case.words_of(head)}
    others = filter(None, map(case.variable, names - {variable.name}))
    return all(case.scopes.uses(other) for other in others)


_NAMES = ("variable", "member")
# The most telling first, each with the kinds of edit that it can back.
EVIDENCE: dict[Callable[[Case], Evidence | None], tuple[str, ...]] = {
    loop_ignores_counter: ("variable",),
    accessor_of_other_field: ("variable",),
    other_checked_for_null: _NAMES,
    never_used: ("variable",),
    name_left_over: _NAMES,
    broken_pattern: _NAMES,
    crossed_arguments: ("swap",),
}


def gather_evidence(file: JavaFile, scopes: Scopes, edit: Edit) -> dict[str, Evidence]:
    """Each kind of evidence that holds, by name."""
    node = file.root.descendant_for_byte_range(edit.span.start, edit.span.start + 1) or file.root
    case = Case(file, scopes, edit, node)
    found = ((test.__name__, test(case)) for test, kinds in EVIDENCE.items() if edit.kind in kinds)
    return {name: evidence for name, evidence in found if evidence}
