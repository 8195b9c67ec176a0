"""Every edit of a file's added lines that survives the vetoes, with its evidence."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.java import expressions
from jitreview.java.file import JavaFile
from jitreview.java.members import text_of
from jitreview.java.scopes import Scopes, scopes_of
from jitreview.java.words import without_layout
from jitreview.reading import Reading
from jitreview.slips.case import Evidence, Strength
from jitreview.slips.edits import KINDS, Edit, Proposer, edited
from jitreview.slips.evidence import EVIDENCE, gather_evidence
from jitreview.slips.hints import HINTS, gather_hints
from jitreview.slips.oddities import ODDITIES, find_oddities

FEATURES = (*HINTS, *KINDS, *(test.__name__ for test in (*ODDITIES, *EVIDENCE)))
# Trying an edit means parsing its member again. In a larger one an oddity is reported without a fix.
LARGEST_MENDED_MEMBER = 20_000
# Without evidence, the model must find an edit this many nats likelier than the code.
LEAST_UNBACKED_NATS = 1.5


class Suspect(NamedTuple):
    line: int
    # What to mark in that line.
    span: range
    # None for an oddity that no edit was found for.
    edit: Edit | None
    # Each kind that holds, the most telling first.
    evidence: dict[str, Evidence]
    hints: dict[str, float]

    @property
    def strength(self) -> Strength | None:
        return max((evidence.strength for evidence in self.evidence.values()), default=None)

    def features(self) -> dict[str, float]:
        return self.hints | dict.fromkeys([*self.evidence, *([self.edit.kind] if self.edit else [])], 1.0)


def find_suspects(file: ChangedFile, reading: Reading) -> Iterator[Suspect]:
    new, scopes = file.new, scopes_of(file.new)
    # A line that was only moved or indented is not this change's doing.
    moved = {file.old.bare_line(line) for hunk in file.hunks for line in hunk.removed}
    fresh = {line for line in file.added_lines if new.bare_line(line) not in moved}
    compounds = expressions.compounds_in(new, map(new.span_of, fresh))

    odd_at: dict[int, dict[str, Evidence]] = defaultdict(dict)
    for name, oddity in find_oddities(new, compounds):
        places = [expressions.span(place) for place in oddity.places]
        lines = [(line, place) for place in places for line in new.lines_of(place) if line in fresh]
        for line, place in lines[:1]:
            marked = range(max(place.start, new.span_of(line).start), place.stop)
            yield Suspect(line, marked, None, {name: oddity.evidence}, {})
        for position in (position for place in places for position in new.words_in(place)):
            odd_at[position][name] = oddity.evidence

    for edit in Proposer(new, scopes, reading, compounds).edits():
        edited_lines = [new.line_of(replacement.span.start) for replacement in edit.replacements]
        if fresh.issuperset(edited_lines) and not _makes_both_sides_alike(new, edit):
            odd = (
                odd_at[edit.position]
                if edit.position in odd_at and _mends_an_oddity(new, scopes, edit)
                else {}
            )
            marked = edit.span or range(edit.span.start, edit.span.start + 1)
            evidence = odd | gather_evidence(new, scopes, edit)
            if evidence or edit.nats >= LEAST_UNBACKED_NATS:
                yield Suspect(edited_lines[0], marked, edit, evidence, gather_hints(new, scopes, edit))


def _mends_an_oddity(file: JavaFile, scopes: Scopes, edit: Edit) -> bool:
    member = file.member_at(edit.span.start)
    if not member or len(member.span) > LARGEST_MENDED_MEMBER:
        return False
    # Nearly any edit makes an oddity go away, so only one that the model prefers can be what was meant.
    variables = (scopes.lookup(name, edit.position) for name in (file.words.text[edit.position], edit.text))
    changes_type = edit.kind == "variable" and len({it and it.type for it in variables}) > 1
    if edit.nats < LEAST_UNBACKED_NATS or changes_type:
        return False

    def oddities(code: bytes) -> int:
        alone = JavaFile(b"class T {%b}" % code)
        return len(list(find_oddities(alone, expressions.compounds_in(alone, [range(len(alone.code))]))))

    # The one at hand may not show without the class's fields.
    before = max(1, oddities(text_of(member.node, file.code)))
    return oddities(edited(file.code, member.span, edit)) < before


def _makes_both_sides_alike(file: JavaFile, edit: Edit) -> bool:
    if len(edit.replacements) > 1 or not edit.span:
        return False
    for holder in expressions.ancestors(file.node_at(edit.position)):
        sides = expressions.two_sides(file, holder) or ()
        for side, other in zip(sides, reversed(sides), strict=True):
            if edit.span.start in expressions.span(side):
                result = without_layout(edited(file.code, expressions.span(side), edit))
                if result == expressions.bare(file, other):
                    return True
    return False
