"""An edit in its place, and the form of what can be said for it."""

from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.expressions import span
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.scopes import Scopes, Variable
from jitreview.java.words import sub_words
from jitreview.slips.edits import Edit


class Strength(IntEnum):
    # Too often meant to deserve a comment, whatever the model thinks.
    WEAK = auto()
    # Enough for a comment if the model agrees.
    STRONG = auto()
    # The code is wrong whatever the model thinks.
    CONCLUSIVE = auto()


class Evidence(NamedTuple):
    sentence: str
    strength: Strength
    # The lines that the sentence names. A finding on one of them would have the same cause.
    lines: tuple[int, ...] = ()


class Case(NamedTuple):
    file: JavaFile
    scopes: Scopes
    edit: Edit
    # The node of the token that the edit replaces.
    node: Node

    @property
    def actual(self) -> bytes:
        return self.file.code[self.edit.span.start : self.edit.span.stop]

    @property
    def member(self) -> Member | None:
        return self.file.member_at(self.node.start_byte)

    def variable(self, name: bytes) -> Variable | None:
        """What a name would mean at the place of the edit."""
        return self.scopes.lookup(name, self.edit.position)

    def words_of(self, nodes: Iterable[Node]) -> list[int]:
        return [position for node in nodes for position in self.file.words_in(span(node))]

    def places(self, nodes: Iterable[Node], word: bytes) -> list[int]:
        return [position for position in self.words_of(nodes) if self.file.words.text[position] == word]

    def line(self, node: Node) -> int:
        return self.file.line_of(node.start_byte)


@lru_cache(maxsize=4096)
def parts(word: bytes) -> frozenset[str]:
    return frozenset(sub_words(word).split())
