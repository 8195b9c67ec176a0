"""Joins statements into a control-flow graph as they are made, and groups them into basic blocks."""

from collections.abc import Collection
from typing import NamedTuple

from jitreview.java.statements import Body, Statement

RETURN, THROW, BREAK, CONTINUE, YIELD = b"return", b"throw", b"break", b"continue", b"yield"


class Frame(NamedTuple):
    """A construct that jumps end at. A jump is named by its keyword, followed by its label if it has one."""

    # None for a `finally`, which holds up every jump.
    takes: Collection[bytes] | None
    arrivals: dict[bytes, list[int]]
    # The statements that this construct is the handler of.
    guarded: list[int]


class Flow:
    def __init__(self) -> None:
        self.body = Body([], [], [])
        # The statements that the next one follows.
        self.ends: list[int] = []
        self._frames: list[Frame] = []
        self._guards: list[Frame] = []

    def add(self, statement: Statement) -> int:
        statements, successors, handlers = self.body
        index = len(statements)
        statements.append(statement)
        successors.append([])
        handlers.append(None)
        if self._guards:
            self._guards[-1].guarded.append(index)
        self.lead_to(index)
        self.ends = [index]
        return index

    def lead_to(self, index: int) -> None:
        for end in self.ends:
            following = self.body.successors[end]
            if not following or following[-1] != index:
                following.append(index)
        self.ends = []

    def enter(self, takes: Collection[bytes] | None) -> Frame:
        frame = Frame(takes, {}, [])
        self._frames.append(frame)
        if takes is None or THROW in takes:
            self._guards.append(frame)
        return frame

    def leave(self) -> dict[bytes, list[int]]:
        """The jumps that reached the construct."""
        frame = self._frames.pop()
        if self._guards and self._guards[-1] is frame:
            self._guards.pop()
        return frame.arrivals

    def leave_and_join(self) -> None:
        for ends in self.leave().values():
            self.ends += ends

    def handle(self, frame: Frame) -> None:
        """Make the statement that comes next the handler of all that stood in `frame`."""
        for index in frame.guarded:
            self.body.handlers[index] = len(self.body.statements)

    def jump(self, name: bytes) -> None:
        # Code that does not compile may jump nowhere. It then leaves the method.
        takers = (frame for frame in reversed(self._frames) if frame.takes is None or name in frame.takes)
        next(takers, self._frames[0]).arrivals.setdefault(name, []).extend(self.ends)
        self.ends = []


class Block(NamedTuple):
    statements: range
    # Indexes of blocks.
    successors: list[int]


def basic_blocks(body: Body) -> list[Block]:
    """The longest runs of statements that control enters only at the top and leaves only at the bottom."""
    starts = [
        index
        for index, before in enumerate(body.predecessors())
        if before != [index - 1] or body.successors[index - 1] != [index]
    ]
    numbers = {start: number for number, start in enumerate(starts)}
    return [
        Block(range(start, stop), [numbers[successor] for successor in body.successors[stop - 1]])
        for start, stop in zip(starts, [*starts[1:], len(body.statements)], strict=True)
    ]
