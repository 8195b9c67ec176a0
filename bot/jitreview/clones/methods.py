"""The methods that the clone rules compare: those that a change touches, and those that the index offers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.clones.alignment import Pair, align
from jitreview.clones.digests import digest, touches
from jitreview.clones.sketch import Sketch, steps_if_large
from jitreview.index.project import Project
from jitreview.java.declarations import name_span
from jitreview.java.file import JavaFile
from jitreview.java.members import Member, parameter_types
from jitreview.java.steps import Step, span_of_steps
from jitreview.paths import is_test
from jitreview.results import Location

if TYPE_CHECKING:
    from jitreview.clones.combiner import Verdict

# Each candidate costs the parsing of its file.
MOST_READ = 3
_WRITTEN_BY_ROTE = ("equals", "hashCode", "toString")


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
        return self.file.location(self.path, span or self.member.span)

    def steps_on(self, lines: set[int]) -> set[int]:
        starts, line_of = self.file.words.starts, self.file.line_of
        return {
            n for n, step in enumerate(self.steps) if any(line_of(starts[at]) in lines for at in step.words)
        }

    def judge(self, other: "Method", span: range | None = None, other_span: range | None = None) -> "Verdict":
        """Whether the two, or blocks of them, are clones."""
        # Few changes get this far, and the views need modules that are slow to import.
        from jitreview.clones.combiner import load_combiner
        from jitreview.clones.views import views_of

        return load_combiner().judge(
            views_of(self.file, self.member, span), views_of(other.file, other.member, other_span)
        )

    @property
    def place(self) -> tuple[str, int]:
        return self.path, self.member.span.start

    @property
    def name_line(self) -> int:
        return self.file.line_of(name_span(self.member).start)

    @property
    def owner(self) -> Member | None:
        return digest(self.file).owners.get(self.member.span.start)

    @property
    def label(self) -> str:
        return f"`{'.'.join(self.member.symbol.split('.')[-2:])}`"

    def label_beside(self, other: "Method") -> str:
        if self.label != other.label:
            return self.label
        return "its overload" if self.owner == other.owner else f"the other {self.label}"

    @property
    def parameters(self) -> bytes:
        return b",".join(parameter_types(self.member, self.file.code))

    @property
    def is_by_rote(self) -> bool:
        """Such methods are all alike, and an IDE writes them."""
        return self.member.name in _WRITTEN_BY_ROTE

    @property
    def is_retired(self) -> bool:
        return self.member.span.start in digest(self.file).retired


def method_of(path: str, file: JavaFile, member: Member | None) -> Method | None:
    """None for a member that is too small to be a clone."""
    steps = steps_if_large(file, member) if member else []
    return Method(path, file, member, steps, Sketch.of(steps)) if member and steps else None


def with_new_steps(file: ChangedFile) -> Iterator[tuple[Method, set[int]]]:
    """The touched methods, each with the steps that its old version had in no form."""
    added = touches(file).added_lines
    for old, new in touches(file).members if added else ():
        if method := method_of(file.path, file.new, new):
            fresh = method.steps_on(added)
            if fresh and (before := method_of(file.path, file.old, old)):
                fresh -= _edited_steps(before, method, sorted(fresh))
            if fresh:
                yield method, fresh


def _edited_steps(old: Method, new: Method, added: list[int]) -> set[int]:
    """Those of the added steps that replace a step of the same shape."""
    kept = Counter(step.exact for step in new.steps) - Counter(new.steps[step].exact for step in added)
    removed = []
    for step in old.steps:
        kept[step.exact] -= 1
        if kept[step.exact] < 0:
            removed.append(step)
    pairs = align(Sketch.of([new.steps[step] for step in added]), Sketch.of(removed)) if removed else []
    return {added[number] for number, _ in pairs}


def find_alike(
    project: Project, method: Method, sketch: Sketch, worth: Callable[[Sketch], float], most: int = MOST_READ
) -> list[Method]:
    """The other methods, outside tests, whose sketches are worth the most, and more than nothing."""
    own = method.path, digest(method.file).numbers[method.member.span.start]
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
