"""The types of a file and their members. What is declared inside a member belongs to that member."""

import re
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.words import without_layout

_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "class",
    "enum_declaration": "class",
    "record_declaration": "class",
    "annotation_type_declaration": "class",
    "method_declaration": "method",
    "annotation_type_element_declaration": "method",
    "constructor_declaration": "constructor",
    "compact_constructor_declaration": "constructor",
    "field_declaration": "field",
    "constant_declaration": "field",
    "enum_constant": "field",
    # A field of a compact source file.
    "local_variable_declaration": "field",
    "static_initializer": "initializer",
    "block": "initializer",
}
_NOT_PART_OF_TYPE = re.compile(rb"@[\w.]+(?:\([^()]*\))?|\bfinal\b|[\w$\x80-\xff]+(?=[\s\[\]]*$)")


class Member(NamedTuple):
    kind: str
    name: str
    # With the enclosing types: `Cart.Line.total`.
    symbol: str
    node: Node

    @property
    def span(self) -> range:
        return range(*self.node.byte_range)


def text_of(node: Node | None, code: bytes) -> bytes:
    return code[node.start_byte : node.end_byte] if node else b""


def find_members(root: Node, code: bytes) -> list[Member]:
    """In source order, each type before its members."""
    members = []
    pending = [(node, "") for node in reversed(root.named_children)]
    while pending:
        node, prefix = pending.pop()
        kind = _KINDS.get(node.type)
        inside = node if node.type in ("enum_body_declarations", "ERROR") else None
        if kind:
            named = node.child_by_field_name("declarator") or node
            name = (
                text_of(named.child_by_field_name("name"), code).decode(errors="replace") or "<initializer>"
            )
            members.append(Member(kind, name, prefix + name, node))
            if kind == "class" or node.type == "enum_constant":
                inside, prefix = node.child_by_field_name("body"), f"{prefix}{name}."
        if inside:
            pending += [(child, prefix) for child in reversed(inside.named_children)]
    return members


def parameter_types(member: Member, code: bytes) -> tuple[bytes, ...]:
    """What tells overloads apart."""
    parameters = member.node.child_by_field_name("parameters") if member.kind != "class" else None
    written = [text_of(parameter, code) for parameter in parameters.named_children] if parameters else []
    return tuple(without_layout(_NOT_PART_OF_TYPE.sub(b"", text)) for text in written)
