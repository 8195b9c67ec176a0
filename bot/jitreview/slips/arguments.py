"""Arguments that are each named after the other's parameter."""

from jitreview.java.expressions import ancestors, as_call, bare, compounds_in, span
from jitreview.java.members import Member
from jitreview.slips.case import Case, Evidence, Strength, parts
from jitreview.slips.edits import crossed_parameters
from jitreview.wording import quote

# Two parameters that differ only in such a word play one role, and turning them is a way to reverse it.
_SIDES = frozenset(
    "left right lhs rhs first second start end old new current other then else true false".split()
)
_SHORTEST_TELLING_WORD = 3


def crossed_arguments(case: Case) -> Evidence | None:
    file, member = case.file, case.member
    starts = [replacement.span.start for replacement in case.edit.replacements]
    holder = next((it for it in ancestors(case.node) if as_call(file, it) and starts[1] in span(it)), None)
    call = holder and as_call(file, holder)
    if not call or not member:
        return None
    positions = [file.words_in(replacement.span).start for replacement in case.edit.replacements]
    names = crossed_parameters(file, case.scopes, call, *positions)
    # A method that calls itself with its arguments turned is putting them in order.
    is_recursive = call.name == member.name.encode() and member.kind == "method"
    if not names or is_recursive or _is_also_called_straight(case, member, call.name, positions):
        return None
    one, other = map(parts, names)
    is_telling = all(
        any(len(part) >= _SHORTEST_TELLING_WORD for part in own - _SIDES)
        for own in (one - other, other - one)
    )
    # Asking a question the other way round is a question of its own.
    results = (bare(file, it.node.child_by_field_name("type")) for it in case.scopes.callables[call.name])
    is_telling &= b"boolean" not in results
    return Evidence(
        f"{quote(call.name)} takes {quote(names[0])} before {quote(names[1])}",
        Strength.STRONG if is_telling else Strength.WEAK,
    )


def _is_also_called_straight(case: Case, member: Member, name: bytes, positions: list[int]) -> bool:
    """`fits(a, b) || fits(b, a)`"""
    first, second = (case.file.words.text[at] for at in positions)
    for node in compounds_in(case.file, [member.span]):
        if (call := as_call(case.file, node)) and call.name == name:
            places = [case.places(call.arguments, word)[:1] for word in (second, first)]
            if all(places) and places[0] < places[1]:
                return True
    return False
