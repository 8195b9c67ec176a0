"""The methods that the clone rules compare: those that a change touches, and those that the index offers."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.clones.alignment import Pair, align
from jitreview.clones.sketch import Sketch, steps_if_large
from jitreview.index.project import Project
from jitreview.java.file import JavaFile
from jitreview.java.members import Member, parameter_types
from jitreview.java.steps import Step, span_of_steps
from jitreview.paths import is_test
from jitreview.results import Location
from jitreview.slips.quoting import quote

# Each candidate costs the parsing of its file.
MOST_READ = 3
_WRITTEN_BY_ROTE = ("equals", "hashCode", "toString")
_NOT_MAINTAINED = re.compile(rb"@(?:\w+\.)*(?:Deprecated|Generated)\b")


class Method(NamedTuple):
    path: str
    file: JavaFile
    member: Member
    steps: list[Step]
    sketch: Sketch

    def line(self, step: int) -> int:
        return self.file.line_of(self.file.words.starts[self.steps[step].words[0]])

    def span(self, first: int, last: int) -> range:
        return span_of_steps(self.file, self.steps[first], self.steps[last])

    def code(self, first: int, last: int) -> bytes:
        span = self.span(first, last)
        return self.file.code[span.start : span.stop]

    def words(self, step: int) -> list[bytes]:
        return [self.file.words.text[position] for position in self.steps[step].words]

    def size(self, steps: Iterable[int]) -> int:
        return sum(self.sketch.sizes[step] for step in steps)

    def location(self, span: range | None = None) -> Location:
        lines = self.file.lines_of(span or self.member.span)
        return Location(self.path, lines[0], lines[-1])

    def steps_on(self, lines: set[int]) -> set[int]:
        starts, line_of = self.file.words.starts, self.file.line_of
        return {
            n for n, step in enumerate(self.steps) if any(line_of(starts[at]) in lines for at in step.words)
        }

    @property
    def place(self) -> tuple[str, int]:
        return self.path, self.member.span.start

    @property
    def name_line(self) -> int:
        return self.file.line_of(
            (self.member.node.child_by_field_name("name") or self.member.node).start_byte
        )

    @property
    def owner(self) -> Member | None:
        start = self.member.span.start
        return next((m for m in reversed(self.file.members) if m.kind == "class" and start in m.span), None)

    @property
    def label(self) -> str:
        return quote(self.member.symbol.encode())

    def label_beside(self, other: "Method") -> str:
        if self.member.symbol != other.member.symbol:
            return self.label
        return "its overload" if self.path == other.path else f"the other {self.label}"

    @property
    def parameters(self) -> bytes:
        return b",".join(parameter_types(self.member, self.file.code))

    @property
    def is_by_rote(self) -> bool:
        """Such methods are all alike, and an IDE writes them."""
        return self.member.name in _WRITTEN_BY_ROTE

    @property
    def is_retired(self) -> bool:
        """It, or a class around it, is deprecated or generated."""
        start, code = self.member.span.start, self.file.code
        return bool(_NOT_MAINTAINED.search(code)) and any(
            start in outer.span and _NOT_MAINTAINED.search(code, outer.span.start, name.start_byte)
            for outer in self.file.members
            if (name := outer.node.child_by_field_name("name"))
        )


def method_of(path: str, file: JavaFile, member: Member | None) -> Method | None:
    """None for a member that is too small to be a clone."""
    steps = steps_if_large(file, member) if member else []
    return Method(path, file, member, steps, Sketch.of(steps)) if member and steps else None


def with_new_steps(file: ChangedFile) -> Iterator[tuple[Method, set[int]]]:
    """The touched methods, each with the steps that its old version had in no form."""
    added = set(file.added_lines)
    for old, new in file.touched_members() if added else ():
        if method := method_of(file.path, file.new, new):
            fresh = method.steps_on(added)
            if fresh and (before := method_of(file.path, file.old, old)):
                fresh -= {step for step, _ in align(method.sketch, before.sketch)}
            if fresh:
                yield method, fresh


def find_alike(
    project: Project, method: Method, sketch: Sketch, worth: Callable[[Sketch], float], most: int = MOST_READ
) -> list[Method]:
    """The other methods, outside tests, whose sketches are worth the most, and more than nothing."""
    own = method.path, method.file.members.index(method.member)
    candidates = [
        found for found in project.similar(sketch, lambda path: not is_test(path)) if found[:2] != own
    ]
    worths = {theirs: worth(theirs) for theirs in {found.sketch for found in candidates}}
    # Among equals, code that the change leaves alone is the likelier original.
    candidates.sort(key=lambda found: (-worths[found.sketch], found.path in project.changes, found[:2]))
    methods: list[Method] = []
    for path, number, theirs in candidates:
        file = project.parsed(path) if worths[theirs] > 0 and len(methods) < most else None
        other = (
            method_of(path, file, file.members[number])
            if file and number in range(len(file.members))
            else None
        )
        # Only the file itself is trusted: a damaged index may lose a finding, but cannot invent one.
        if other and other.sketch == theirs:
            methods.append(other)
    return methods


def paired_words(mine: Method, theirs: Method, pairs: Sequence[Pair]) -> Iterator[Pair]:
    """The positions of the words that stand for each other in paired steps."""
    for step, other in pairs:
        yield from zip(mine.steps[step].words, theirs.steps[other].words, strict=False)
