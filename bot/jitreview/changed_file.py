"""A file of a change, parsed: its added lines, and its touched members in their old and new form."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from jitreview.changes.change import Change, FileChange
from jitreview.java.declarations import name_span
from jitreview.java.file import JavaFile
from jitreview.java.members import Member, parameter_types, text_of
from jitreview.java.words import without_layout
from jitreview.results import Skipped


class MemberChange(NamedTuple):
    """`old` is None for a member that the change adds, and `new` for one that it removes."""

    old: Member | None
    new: Member | None


class ChangedFile:
    def __init__(self, change: FileChange, whole: Change | None = None) -> None:
        # Code may have come from another of these files.
        self.all_changes = whole.files if whole else [change]
        self.is_scanned = bool(whole and whole.is_scan)
        self.path, self.old_path, self.hunks = change.path, change.old_path, change.hunks
        self.old, self.new = JavaFile(change.old), JavaFile(change.new)
        self._added = [line for hunk in self.hunks for line in hunk.added]
        self._removed = [line for hunk in self.hunks for line in hunk.removed]
        self._touched: list[MemberChange] | None = None
        self._broken = [self.new.lines_of(span) for span in self.new.broken]
        unread = {line for lines in self._broken for line in lines}
        # The added lines of code, without those that a syntax error cost.
        self.added_lines = [line for line in self._added if line not in unread and self.new.is_code(line)]

    def unparsed(self) -> list[Skipped]:
        """The syntax errors that cost this review something."""
        gaps = [hunk.added.start for hunk in self.hunks]
        costly = [lines for lines in self._broken if _meets(self._added, lines) or _meets(gaps, lines)]
        if not costly:
            return []
        places = [f"{lines[0]}-{lines[-1]}" if len(lines) > 1 else str(lines[0]) for lines in costly]
        more = f" and {len(places) - 5} more places" if len(places) > 5 else ""
        noun = "line" if sum(map(len, costly)) == 1 else "lines"
        return [Skipped(self.path, f"syntax error: {noun} {', '.join(places[:5])}{more} not reviewed")]

    def first_added_line(self, member: Member) -> int | None:
        """From the member's name on."""
        at = bisect_left(self.added_lines, self.new.line_of(name_span(member).start))
        return next(
            (line for line in self.added_lines[at : at + 1] if line in self.new.lines_of(member.span)), None
        )

    def mostly_adds(self, member: Member) -> bool:
        """If not, a member without an old form is old all the same: it got a new head, or did not parse."""
        lines = self.new.lines_of(member.span)
        added = bisect_left(self._added, lines.stop) - bisect_left(self._added, lines.start)
        return 2 * added > len(lines)

    def touched_members(self) -> list[MemberChange]:
        """Most rules ask, and the members are paired only once."""
        if self._touched is None:
            self._touched = self._find_touched()
        return self._touched

    def _find_touched(self) -> list[MemberChange]:
        def is_touched(file: JavaFile, member: Member | None, lines: list[int]) -> bool:
            return member is not None and _meets(lines, file.lines_of(member.span))

        return [
            MemberChange(old, new)
            for old, new in _pair_members(self.old, self.new)
            if is_touched(self.old, old, self._removed) or is_touched(self.new, new, self._added)
            # A member that could not be parsed is neither removed nor fit to be compared.
            if (new.kind == "class" or not new.node.has_error if new else not self.new.broken)
        ]


def _meets(sorted_lines: list[int], lines: range) -> bool:
    return bisect_left(sorted_lines, lines.start) < bisect_left(sorted_lines, lines.stop)


def _body(member: Member, code: bytes) -> Hashable:
    body = without_layout(text_of(member.node.child_by_field_name("body"), code))
    return body if len(body) > len(b"{}") else member.node.id


# From the surest sign that two members are one, to the weakest.
_IDENTITIES: tuple[Callable[[Member, bytes], Hashable], ...] = (
    lambda member, code: (member.symbol, parameter_types(member, code)),
    # Its class was renamed.
    lambda member, code: (member.name, parameter_types(member, code)),
    # Its parameters changed.
    lambda member, code: member.symbol,
    # It was renamed.
    _body,
    # The file's top class was renamed, and its constructors with it.
    lambda member, code: () if member.kind == "class" and "." not in member.symbol else member.node.id,
    lambda member, code: parameter_types(member, code) if member.kind == "constructor" else member.node.id,
)


def _pair_members(old: JavaFile, new: JavaFile) -> Iterator[MemberChange]:
    partners: dict[int, Member] = {}
    unpaired = old.members
    for identity in _IDENTITIES:
        if not unpaired:
            break
        waiting: dict[Hashable, list[Member]] = {}
        for member in reversed(unpaired):
            waiting.setdefault((member.kind, identity(member, old.code)), []).append(member)
        for index, member in enumerate(new.members):
            if index not in partners and (same := waiting.get((member.kind, identity(member, new.code)))):
                partners[index] = same.pop()
        unpaired = sorted((m for same in waiting.values() for m in same), key=lambda m: m.node.start_byte)
    yield from (MemberChange(partners.get(index), member) for index, member in enumerate(new.members))
    yield from (MemberChange(member, None) for member in unpaired)
