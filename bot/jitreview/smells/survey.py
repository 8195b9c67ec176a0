"""Sets the methods and classes that a change touches against what they were before."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.fingerprint import member_fingerprint
from jitreview.java.declarations import has_body, name_span, size_of
from jitreview.paths import is_test
from jitreview.results import Finding, Location
from jitreview.smells.classifier import shipped_classifier
from jitreview.smells.version import Version
from jitreview.wording import quote

MOST_CONFIDENCE = 0.99


class Growth(NamedTuple):
    """Enough lines to count: at least `lines` and `share` of the old size, or `always` at any size."""

    lines: int
    share: float
    always: int

    def is_reached(self, old: Version, new: Version) -> bool:
        before, after = (size_of(it.file, it.member.span) for it in (old, new))
        # Wrapping lines adds no words.
        grown = min(after.code_lines - before.code_lines, after.code_lines * (1 - before.words / after.words))
        return grown >= min(max(self.lines, self.share * before.code_lines), self.always)


class Smell(NamedTuple):
    rule: str
    is_of_classes: bool
    # Nothing shorter is measured.
    least_lines: int
    # A scan is asked for and lists all that it finds. A review of a change interrupts, and must be surer.
    least_probability: float
    # Whether a change did enough to be blamed for a smell that was not there, and for one that was.
    creates: Callable[[Version, Version], bool]
    worsens: Callable[[Version, Version], bool]


class Case(NamedTuple):
    """A smell that the change brought in or made clearly worse."""

    rule: str
    file: ChangedFile
    old: Version | None
    new: Version
    probability: float

    def move(self, metric: str) -> str:
        """`31 to 74`, or `74` where there is nothing to compare with."""
        values = (f"{version.metrics[metric]:,.0f}" for version in (self.old, self.new) if version)
        return " to ".join(dict.fromkeys(values))

    @property
    def headline(self) -> str:
        """The name, and what became of its length."""
        verb = "grew from" if self.old else "has"
        return f"{quote(self.new.member.name.encode())} {verb} {self.move('code_lines')} lines"

    def place(self, span: range) -> Location:
        return self.file.new.location(self.file.path, span)

    def finding(self, message: str, has_way_out: bool, related: Sequence[Location] = ()) -> Finding:
        (new, member), name = self.new, name_span(self.new.member)
        line = self.file.first_added_line(member)
        assert line is not None
        is_inline = has_way_out and shipped_classifier(self.rule).is_precise(self.probability)
        return Finding(
            self.rule,
            self.file.path,
            line,
            new.lines_of(member.span)[-1],
            member.symbol,
            min(self.probability, MOST_CONFIDENCE),
            "inline" if is_inline else "summary",
            message,
            new.excerpt(line, name if line == new.line_of(name.start) else None),
            member_fingerprint(self.rule, self.file.path, new, member),
            related=tuple(related),
        )


def introduced(smell: Smell, file: ChangedFile) -> Iterator[Case]:
    """Cheap questions come first: for most commits nothing is measured, and no classifier is loaded."""
    if not file.added_lines or is_test(file.path):
        return

    def probability(version: Version) -> float:
        return shipped_classifier(smell.rule).probability(version.metrics)

    def smells(version: Version) -> bool:
        best_f1 = shipped_classifier(smell.rule).summary_probability
        return probability(version) >= max(best_f1, 0 if file.is_scanned else smell.least_probability)

    def is_worse(old: Version | None, new: Version) -> bool:
        return not old or smell.worsens(old, new) or (smell.creates(old, new) and not smells(old))

    for old_member, member in file.touched_members():
        if not member or not (member.kind == "class" if smell.is_of_classes else has_body(member)):
            continue
        old, new = old_member and Version(file.old, old_member), Version(file.new, member)
        if (
            size_of(file.new, member.span).code_lines < smell.least_lines
            or file.first_added_line(member) is None
        ):
            continue
        if (not old or smell.creates(old, new)) and smells(new) and is_worse(old, new):
            from jitreview.smells.origins import origin_of

            vanished = (Version(file.old, was) for was, now in file.touched_members() if was and not now)
            old = origin_of(new, vanished, file.all_changes) or old
            if is_worse(old, new) and (old or file.mostly_adds(member)):
                yield Case(smell.rule, file, old, new, probability(new))
