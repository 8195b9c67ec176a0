"""The best run of statements to move out of a long method, with what goes in and what comes out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from jitreview.java.blocks import Block, layout_of
from jitreview.java.declarations import is_compact, modifiers
from jitreview.java.dependence import data_dependences
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.outline import owner_of
from jitreview.java.statements import Statement, Value

LEAST_LINES, MOST_LINES = 6, 60
MOST_SHARE = 0.7
MOST_PARAMETERS = 5
# These keep the search linear. In a longer block, only every so-many-th statement is tried as a start.
MOST_STARTS = 60
MOST_DEFINITIONS = 100


class Extraction(NamedTuple):
    span: range
    statements: list[Statement]
    parameters: list[Value]
    result: Value | None
    # Variables from outside that the block only uses as scratch space. The new method declares its own.
    scratch: list[Value]
    # Whether the block ends the method, so that its call becomes `return block(...)`.
    returns: bool


def best_extraction(bodies: Bodies, member: Member, added_lines: Sequence[int]) -> Extraction | None:
    """Among blocks that are about as good, the one that the change added."""

    def worth(scored: tuple[float, Extraction]) -> float:
        lines = bodies.outline.file.lines_of(scored[1].span)
        added = bisect_left(added_lines, lines.stop) - bisect_left(added_lines, lines.start)
        return scored[0] * (1 + added / len(lines))

    best = max(extractions(bodies, member), key=worth, default=None)
    return best and best[1]


def extractions(bodies: Bodies, member: Member) -> Iterator[tuple[float, Extraction]]:
    """Every run that can become a method of a sensible size, with its score."""
    method = _Method(bodies, member)
    for block in method.layout.blocks if method.can_be_split else ():
        yield from method.runs_in(block)


class _Run:
    """What is known of a run of statements that grows at its end."""

    def __init__(self, start: int) -> None:
        self.start = self.stop = start
        self.reads: set[Value] = set()
        self.assigns: set[Value] = set()
        # For each assigned variable, the last statement that needs a value from this run.
        self.needed_until: dict[Value, int] = defaultdict(int)
        # Whether control may pass on to what follows, and whether it may leave the method by `return`.
        self.completes = self.returns = False


class _Method:
    def __init__(self, bodies: Bodies, member: Member) -> None:
        self._file, self._start = bodies.outline.file, member.span.start
        self._body = body = bodies.of(member)
        self.layout = layout_of(member, self._file.code)
        self._sources = data_dependences(body, MOST_DEFINITIONS)
        self._users: list[list[int]] = [[] for _ in body.statements]
        self._last_mention: dict[Value, int] = {}
        self._last_assignment: dict[Value, int] = {}
        for index, statement in enumerate(body.statements):
            for source in self._sources[index]:
                self._users[source].append(index)
            self._last_mention.update(dict.fromkeys(statement.operands, index))
            if statement.target:
                self._last_mention[statement.target] = self._last_assignment[statement.target] = index
        self._by_offset = sorted(range(len(body.statements)), key=lambda index: body.statements[index].start)
        self._offsets = [body.statements[index].start for index in self._by_offset]
        lines = self._file.lines_of(member.span)
        self._first_line = lines.start
        self._lines_before = [0, *accumulate(bool(self._file.code_of(line)) for line in lines)]

        self._unset = {it.target: index for index, it in enumerate(body.statements) if it.kind == "declare"}
        self._caught = {it.target for it in body.statements if it.kind == "catch"}
        self._final_fields = {
            name
            for name, field in bodies.outline.fields(owner_of(member.symbol)).items()
            if not field.member or b"final" in modifiers(self._file, field.member)
        }
        # Nothing before `this(...)` or `super(...)` may call a method of the object.
        self._first_free = 1 + max(
            (index for index, it in enumerate(body.statements) if it.name in (b"this", b"super")), default=0
        )
        # A local class, a local constant that labels a case, and the unwritten parameters of a record's
        # compact constructor cannot be handed to another method.
        labels = {value.text for it in body.statements if it.kind == "case" for value in it.operands}
        self.can_be_split = not (
            self.layout.declares_types
            or is_compact(member)
            or max(map(len, self._sources)) >= MOST_DEFINITIONS
            or any(value.is_local and value.text in labels for value in self._last_assignment)
        )

    def _code_lines(self, span: range) -> int:
        lines = self._file.lines_of(span)
        before = self._lines_before
        return before[lines.stop - self._first_line] - before[lines.start - self._first_line]

    def _lowered(self, span: range) -> range:
        found = self._by_offset[
            bisect_left(self._offsets, span.start) : bisect_left(self._offsets, span.stop)
        ]
        return range(min(found), max(found) + 1) if found else range(0)

    def runs_in(self, block: Block) -> Iterator[tuple[float, Extraction]]:
        short = [span for span in block.statements if self._code_lines(span) <= MOST_LINES]
        lowered = {span: self._lowered(span) for span in short}
        for first in range(0, len(block.statements), 1 + len(block.statements) // MOST_STARTS):
            opening = block.statements[first]
            if not lowered.get(opening) or lowered[opening].start < self._first_free:
                continue
            run = _Run(lowered[opening].start)
            for closing in block.statements[first : first + MOST_LINES]:
                span = range(opening.start, closing.stop)
                lines = self._code_lines(span)
                if lines > min(MOST_LINES, MOST_SHARE * self._lines_before[-1]):
                    break
                if not self._extend(run, closing, lowered[closing]):
                    break
                if lines >= LEAST_LINES and (extraction := self._as_extraction(run, span)):
                    yield self._score(extraction, lines, block.depth), extraction

    def _extend(self, run: _Run, span: range, indexes: range) -> bool:
        """False if no run with this statement can be moved."""
        jumps, statements = self.layout.jumps, self._body.statements
        for jump in jumps[bisect_left(jumps, (span.start,)) : bisect_left(jumps, (span.stop,))]:
            run.returns |= jump.target == self._start
            if jump.target not in span and jump.target != self._start:
                return False
        for index in indexes:
            kind, _, operands, target, _ = statements[index]
            for source in self._sources[index]:
                variable = statements[source].target
                if variable and variable.is_local and not run.start <= source < indexes.stop:
                    if statements[source].kind == "declare":
                        return False
                    run.reads.add(variable)
            # Rethrown from another method, an exception would have only its declared type.
            if kind == "throw" and operands and operands[0] in self._caught & run.reads:
                return False
            if target and target.kind == "field" and target.text in self._final_fields:
                return False
            if target and target.is_local:
                run.assigns.add(target)
                # A user further up is reached by the next round of a loop, which may lie around the run.
                users = (user if user > index else len(statements) for user in self._users[index])
                run.needed_until[target] = max(run.needed_until[target], *users, 0)
        if indexes:
            run.stop = indexes.stop
            run.completes = self._completes(indexes)
        return True

    def _completes(self, indexes: range) -> bool:
        statements, successors, _ = self._body
        return any(
            statements[index].kind not in ("return", "throw")
            and any(it not in indexes for it in successors[index])
            for index in indexes
        )

    def _as_extraction(self, run: _Run, span: range) -> Extraction | None:
        if run.returns == run.completes:
            return None
        inside = {value for value in run.assigns if value.declared_at in span}
        results = [value for value in inside if self._last_mention[value] >= run.stop]
        results += [value for value in run.assigns - inside if run.needed_until[value] >= run.stop]
        if len(results) > (not run.returns):
            return None
        result, parameters = results[0] if results else None, run.reads - inside
        if result in inside:
            # Declared without a value, it must have one by the end of the run.
            if result in self._unset and self._last_assignment[result] >= run.stop:
                return None
        elif result:
            # A handler around the run would no longer see what was assigned before the exception.
            if self._body.handlers[run.start] is not None:
                return None
            if self._may_keep_its_value(run, result):
                if result in self._unset:
                    return None
                parameters = parameters | {result}
        if len(parameters) > MOST_PARAMETERS:
            return None
        return Extraction(
            span,
            self._body.statements[run.start : run.stop],
            sorted(parameters, key=lambda value: value.declared_at),
            result,
            sorted(run.assigns - inside - parameters, key=lambda value: value.declared_at),
            run.returns,
        )

    def _may_keep_its_value(self, run: _Run, variable: Value) -> bool:
        """Whether something that reads the run's value of a variable may also read another."""
        statements = self._body.statements
        return any(
            not run.start <= source < run.stop and statements[source].target == variable
            for index in range(run.start, run.stop)
            if statements[index].target == variable
            for user in reversed(self._users[index])
            for source in self._sources[user]
        )

    def _score(self, extraction: Extraction, lines: int, depth: int) -> float:
        """Highest for an even split with few parameters, along the seams that the author left."""
        file, lines_in_file = self._file, self._file.lines_of(extraction.span)
        borders = (lines_in_file.start - 1, lines_in_file.stop)
        seams = sum(not file.is_code(line) or file.code_of(line).endswith(b"{") for line in borders)
        balance = min(lines, self._lines_before[-1] - lines, MOST_LINES // 2)
        cost = len(extraction.parameters) + 2 * len(extraction.scratch) + 2 * extraction.returns
        return balance * (1 + 0.2 * seams + 0.2 * bool(extraction.result)) * 0.88**cost + 0.01 * depth
