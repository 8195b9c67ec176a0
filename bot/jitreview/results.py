"""What a review produces. Every report and every poster starts from these."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Placement = Literal["inline", "summary"]


class Excerpt(NamedTuple):
    """One line of code without its indentation, cut around the part that is marked."""

    before: str
    marked: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.marked + self.after


class RankedLine(NamedTuple):
    path: str
    line: int
    score: float
    excerpt: Excerpt
    # What the model would have put in place of `excerpt.marked`; None if it had no other idea.
    expected: str | None = None


class Fix(NamedTuple):
    """Replaces whole lines. Both texts are in the file's encoding, without the last line's ending."""

    line: int
    end_line: int
    original: bytes
    replacement: bytes


class Location(NamedTuple):
    path: str
    line: int
    end_line: int


class Finding(NamedTuple):
    rule: str
    path: str
    line: int
    end_line: int
    symbol: str
    confidence: float
    placement: Placement
    # Plain text, in which backticks enclose code from the repository.
    message: str
    excerpt: Excerpt
    # Names the finding across pushes and rebases; see `fingerprint`.
    fingerprint: str
    fix: Fix | None = None
    related: tuple[Location, ...] = ()
    # A better name for the method that is declared on this line.
    rename: str | None = None


class Risk(NamedTuple):
    probability: float
    reasons: tuple[str, ...]


class Skipped(NamedTuple):
    path: str
    reason: str


class Touched(NamedTuple):
    """A method or class that the change adds, edits or removes."""

    path: str
    kind: str
    symbol: str
    old: Location | None
    new: Location | None


class Suggestion(NamedTuple):
    name: str
    probability: float


class NamedMethod(NamedTuple):
    path: str
    line: int
    name: str
    overrides: bool
    # Whether `misleading-name` reports it in a scan.
    flagged: bool
    suggestions: Sequence[Suggestion]


class Review(NamedTuple):
    base: str | None
    head: str | None
    # The number of Java files that were reviewed.
    files: int = 0
    risk: Risk | None = None
    lines: Sequence[RankedLine] = ()
    findings: Sequence[Finding] = ()
    skipped: Sequence[Skipped] = ()
    touched: Sequence[Touched] = ()
