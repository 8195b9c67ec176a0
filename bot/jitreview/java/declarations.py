"""What the head of a declaration says, and how much code stands under it."""

import re
from typing import NamedTuple

from jitreview.java.file import JavaFile
from jitreview.java.members import Member, text_of
from jitreview.java.scopes import modifiers_of

# The methods of `Object`, and those that every enum has.
INHERITED_BY_ALL = frozenset(
    "clone compareTo equals finalize getClass getDeclaringClass hashCode name notify notifyAll "
    "ordinal toString valueOf values wait".split()
)
_TYPE_ARGUMENTS = re.compile(rb"<[^<>]*>")
_LAST_NAME = re.compile(rb"([\w$]+)\s*(?:,|$)")


class Size(NamedTuple):
    # Lines that hold anything but comments and white space.
    code_lines: int
    words: int


def size_of(file: JavaFile, span: range) -> Size:
    lines = file.code[span.start : span.stop].split(b"\n")
    return Size(sum(1 for line in lines if line.strip()), len(file.words_in(span)))


def form_of(member: Member) -> str:
    """`class`, `interface`, `enum`, `record` or `annotation`, for a type."""
    return member.node.type.partition("_")[0]


def modifiers(file: JavaFile, member: Member) -> set[bytes]:
    """The keywords, and each annotation by its simple name: `@Entity`."""
    found = set()
    for part in modifiers_of(member.node):
        name = text_of(part.child_by_field_name("name"), file.code)
        found.add(b"@" + name.rpartition(b".")[2] if name else part.type.encode())
    return found


def supertypes(file: JavaFile, member: Member, clause: str) -> list[bytes]:
    """The simple names after `extends` or `implements`."""
    node = member.node.child_by_field_name("superclass" if clause == "extends" else "interfaces")
    written, replaced = text_of(node, file.code), 1
    while replaced:
        written, replaced = _TYPE_ARGUMENTS.subn(b"", written)
    return _LAST_NAME.findall(written)


def name_span(member: Member) -> range:
    return range(*(member.node.child_by_field_name("name") or member.node.children[0]).byte_range)


def is_compact(member: Member) -> bool:
    return member.node.type == "compact_constructor_declaration"


def has_body(member: Member) -> bool:
    return member.kind in ("method", "constructor") and member.node.child_by_field_name("body") is not None
