"""What the name model reads: a run of items, each a word, a name or a statement."""

from collections.abc import Iterable
from enum import IntEnum, auto
from typing import NamedTuple
from zlib import crc32

from jitreview.names.spelling import Parts

DETAILS = 512
MOST_PARTS = 6
# Stands where the method's own name did.
MASKED: Parts = ("<name>",)


class Role(IntEnum):
    """Where an item comes from. The shipped weights depend on these numbers."""

    SIGNATURE = auto()
    RESULT = auto()
    PARAMETER = auto()
    BODY = auto()
    TEXT = auto()
    CLASS = auto()
    SUPERTYPE = auto()
    FIELD = auto()
    SIBLING = auto()
    SIBLING_ALONE_HAS = auto()
    SIBLING_LACKS = auto()
    CALLER = auto()
    CALL_SITE = auto()
    CALLEE = auto()
    JAVADOC = auto()
    STATEMENT = auto()
    PATH = auto()


class Item(NamedTuple):
    role: Role
    # A number below DETAILS for what is no word: the punctuation that follows, a similarity, a kind.
    detail: int
    parts: Parts


def detail_of(text: bytes) -> int:
    return crc32(text) % DETAILS


def distinct_parts(names: Iterable[Parts]) -> Parts:
    """The first few, for an item that stands for many words."""
    found: dict[str, None] = {}
    for parts in names:
        found.update(dict.fromkeys(part for part in parts if len(part) > 1))
        if len(found) >= MOST_PARTS:
            break
    return tuple(found)
