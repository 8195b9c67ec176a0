"""`if (a != null) b.close();`: one name is checked for null, and another is used."""

import re
from typing import NamedTuple

from jitreview.java import expressions
from jitreview.java.expressions import NullCheck, bare
from jitreview.java.words import without_layout
from jitreview.names.lexicon import ANTONYMS
from jitreview.slips.case import Case, Evidence, Strength, parts
from jitreview.wording import quote

_DEREFERENCE = (b".", b"().")
_MADE_HERE = re.compile(rb"[\w$]+\s*(?::|=\s*new\b)")


class Mismatch(NamedTuple):
    case: Case
    check: NullCheck
    checked: bytes
    used: bytes

    def dereferences(self, word: bytes, start: int, stop: int) -> list[int]:
        text, glue, *_ = self.case.file.words
        positions = self.case.file.words_in(range(start, stop))
        uses = (at for at in positions if text[at] == word)
        return [at for at in uses if glue[at].startswith(_DEREFERENCE) or self._is_looped_over(at)]

    def _is_looped_over(self, position: int) -> bool:
        holder = self.case.file.node_at(position).parent
        return holder is not None and holder.type == "enhanced_for_statement"

    @property
    def member_span(self) -> range:
        return self.case.member.span if self.case.member else range(0)

    @property
    def code_before(self) -> bytes:
        """Of the member, without layout."""
        return without_layout(self.case.file.code[self.member_span.start : self.check.comparison.start_byte])


def other_checked_for_null(case: Case) -> Evidence | None:
    for check in expressions.null_checks_around(case.node):
        if case.edit.position in case.words_of([check.subject]):
            found = Mismatch(case, check, case.actual, case.edit.text)
        elif case.edit.position in case.words_of(check.when_set) and case.places(
            [check.subject], case.edit.text
        ):
            found = Mismatch(case, check, case.edit.text, case.actual)
        else:
            continue
        is_used = any(found.dereferences(found.used, *node.byte_range) for node in check.when_set)
        if (
            is_used
            and not case.places(check.when_set, found.checked)
            and not any(it(found) for it in _VETOES)
        ):
            line = case.line(check.subject)
            return Evidence(
                f"{quote(found.checked)} is checked for null on line {line}, but {quote(found.used)} is used",
                Strength.STRONG if _are_easily_confused(found) else Strength.WEAK,
                (line,),
            )
    return None


def _are_easily_confused(found: Mismatch) -> bool:
    """The names are akin, or the check is a copy of one above."""
    mine, theirs = parts(found.checked) - {"get"}, parts(found.used)
    are_opposites = any(theirs & ANTONYMS.get(part, set()) for part in mine)
    return (
        bool(mine & theirs)
        or are_opposites
        or bare(found.case.file, found.check.comparison) in found.code_before
    )


def _only_chooses(found: Mismatch) -> bool:
    """With a branch for each outcome, the check may only be choosing between them."""
    return bool(found.case.places(found.check.when_null, found.case.edit.text))


def _mends_one_use_of_several(found: Mismatch) -> bool:
    return found.used == found.case.actual and len(found.case.places(found.check.when_set, found.used)) > 1


def _types_differ(found: Mismatch) -> bool:
    one, other = map(found.case.variable, (found.checked, found.used))
    return found.case.edit.kind == "variable" and not (one and other and one.type == other.type)


def _is_an_outcome(found: Mismatch) -> bool:
    """A local that is only ever compared with null tells how a call went, and guards nothing."""
    variable = found.case.variable(found.checked)
    return variable is not None and variable.kind == "local" and len(found.case.scopes.uses(variable)) == 1


def _guards_what_follows(found: Mismatch) -> bool:
    """`if (a == null || b.isEmpty()) return; a.close();`"""
    comparison = found.check.comparison
    following = found.dereferences(found.checked, comparison.end_byte, found.member_span.stop)
    return expressions.operator(comparison) == "==" and bool(following)


def _one_call_vouches_for_the_other(found: Mismatch) -> bool:
    """`getParentId()` tells whether `getParent()` has a value. True siblings are independent."""
    mine, theirs = parts(found.checked) - {"get"}, parts(found.used) - {"get"}
    return found.case.edit.kind == "member" and (len(mine & theirs) < 2 or mine < theirs or theirs < mine)


def _is_checked_too(found: Mismatch) -> bool:
    case, region = found.case, found.check.when_set
    around = [other.subject for other in expressions.null_checks_around(region[-1])]
    inside = re.compile(rb"\b%b(?:\(\))?[!=]=null|null[!=]=%b\b" % ((re.escape(found.used),) * 2))
    return bool(case.places(around, found.used)) or any(inside.search(bare(case.file, it)) for it in region)


def _is_known_to_be_set(found: Mismatch) -> bool:
    """It is made where it is declared, or the member has relied on it already."""
    case, variable = found.case, found.case.variable(found.used)
    if variable and _MADE_HERE.match(case.file.code, variable.declared_at, variable.declared_at + 200):
        return True
    earlier = found.dereferences(found.used, found.member_span.start, found.check.comparison.start_byte)
    return any(
        not case.places(
            [it.subject for it in expressions.null_checks_around(case.file.node_at(at))], found.used
        )
        for at in earlier
    )


def _one_comes_from_the_other(found: Mismatch) -> bool:
    """After `b = a`, or `b = wrap(a)`, a check of either may stand for both."""
    names = re.escape(found.checked), re.escape(found.used)
    code = found.case.file.code[found.member_span.start : found.member_span.stop]
    return any(re.search(rb"\b%b\s*=(?!=)[^;{]{0,200}\b%b\b" % pair, code) for pair in (names, names[::-1]))


_VETOES = (
    _only_chooses,
    _mends_one_use_of_several,
    _types_differ,
    _is_an_outcome,
    _guards_what_follows,
    _one_call_vouches_for_the_other,
    _is_checked_too,
    _is_known_to_be_set,
    _one_comes_from_the_other,
)
