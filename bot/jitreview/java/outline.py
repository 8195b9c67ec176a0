"""What each class of a file declares, and the types that can be told without a compiler."""

import re
from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.file import JavaFile
from jitreview.java.members import Member, text_of
from jitreview.java.statements import UNKNOWN

BOOLEAN, INT, STRING = b"boolean", b"int", b"String"
_NEEDLESS_SPACE = re.compile(rb"(?<![\w$\x80-\xff]) | (?![\w$\x80-\xff])")
_TESTS = {b"==", b"!=", b"<", b"<=", b">", b">="}
# Widest first.
_NUMBERS = (b"double", b"float", b"long", INT, b"char", b"short", b"byte")
_UNBOXED = {b"Integer": INT, b"Character": b"char", b"Boolean": BOOLEAN} | {n.title(): n for n in _NUMBERS}
_CONVENTIONAL_RESULTS = {
    **dict.fromkeys((b"toString", b"substring", b"trim", b"getMessage"), STRING),
    **dict.fromkeys((b"hashCode", b"size", b"length", b"compareTo", b"indexOf", b"ordinal"), INT),
    **dict.fromkeys((b"equals", b"equalsIgnoreCase", b"startsWith", b"endsWith"), BOOLEAN),
}
_QUESTION = re.compile(rb"(?:is|has|can|contains)(?![a-z])")


class Field(NamedTuple):
    name: bytes
    type: bytes
    # A component of a record has no member of its own.
    member: Member | None


class Outline:
    """Classes are named by their symbol. The members of a compact source file belong to the class `""`."""

    def __init__(self, file: JavaFile) -> None:
        self.file = file
        self.members: dict[str, list[Member]] = defaultdict(list)
        self._classes = {member.symbol: member for member in file.members if member.kind == "class"}
        for member in file.members:
            self.members[owner_of(member.symbol)].append(member)
        self._fields: dict[str, dict[bytes, Field]] = {}
        self._results: dict[str, dict[bytes, bytes]] = {}

    def fields(self, owner: str) -> dict[bytes, Field]:
        if owner not in self._fields:
            code, found = self.file.code, []
            components = owner in self._classes and self._classes[owner].node.child_by_field_name(
                "parameters"
            )
            for name, written in parameters_of(components or None, code):
                found.append(Field(text_of(name, code), written, None))
            for member in self.members.get(owner, ()):
                if member.node.type == "enum_constant":
                    name_text = text_of(member.node.child_by_field_name("name"), code)
                    found.append(Field(name_text, owner.rpartition(".")[2].encode(), member))
                elif member.kind == "field":
                    for part in member.node.children_by_field_name("declarator"):
                        name_text = text_of(part.child_by_field_name("name"), code)
                        found.append(Field(name_text, declared_type(member.node, part, code), member))
            self._fields[owner] = {field.name: field for field in found}
        return self._fields[owner]

    def field_type(self, owner: str, name: bytes) -> bytes | None:
        """None if neither the class nor one around it declares the field."""
        while (field := self.fields(owner).get(name)) is None and owner:
            owner = owner_of(owner)
        return field.type if field else None

    def result_type(self, owner: str, name: bytes) -> bytes:
        """Of a method of the class, or of one around it."""
        while (result := self._results_of(owner).get(name)) is None and owner:
            owner = owner_of(owner)
        return conventional_result(name) if result is None else result

    def _results_of(self, owner: str) -> dict[bytes, bytes]:
        if owner not in self._results:
            results: dict[bytes, bytes] = {}
            for member in self.members.get(owner, ()):
                if member.kind == "method":
                    name = text_of(member.node.child_by_field_name("name"), self.file.code)
                    result = declared_type(member.node, member.node, self.file.code)
                    # Overloads that disagree.
                    results[name] = result if results.get(name, result) == result else UNKNOWN
            self._results[owner] = results
        return self._results[owner]


def owner_of(symbol: str) -> str:
    return symbol.rpartition(".")[0]


def type_text(node: Node | None, code: bytes) -> bytes:
    text = text_of(node, code)
    if text == b"var":
        return UNKNOWN
    return text if text.isalnum() else _NEEDLESS_SPACE.sub(b"", b" ".join(text.split()))


def declared_type(declaration: Node, declarator: Node, code: bytes) -> bytes:
    """With the brackets of `int counts[]`."""
    written = type_text(declaration.child_by_field_name("type"), code)
    return written + b"[]" * text_of(declarator.child_by_field_name("dimensions"), code).count(b"[")


def parameters_of(parameters: Node | None, code: bytes) -> list[tuple[Node, bytes]]:
    """The name and type of each parameter of a method, a lambda or a record."""
    if parameters is None:
        return []
    found: list[tuple[Node | None, bytes]] = []
    for node in [parameters] if parameters.type == "identifier" else parameters.named_children:
        if node.type == "identifier":
            found.append((node, UNKNOWN))
        elif node.type == "formal_parameter":
            found.append((node.child_by_field_name("name"), declared_type(node, node, code)))
        elif node.type == "spread_parameter":
            parts = [part for part in node.named_children if part.type != "modifiers"]
            found.append((parts[-1].child_by_field_name("name"), type_text(parts[0], code) + b"[]"))
    return [(name, written) for name, written in found if name]


def simple_name(written: bytes) -> bytes:
    """`Entry` for `java.util.Map.Entry<K,V>`."""
    return written.partition(b"<")[0].rpartition(b".")[2]


def conventional_result(method: bytes) -> bytes:
    return BOOLEAN if _QUESTION.match(method) else _CONVENTIONAL_RESULTS.get(method, UNKNOWN)


def element_type(written: bytes) -> bytes:
    """Of an array, or of a collection with one plain type argument."""
    if written.endswith(b"[]"):
        return written[:-2]
    argument = written.partition(b"<")[2][:-1]
    return UNKNOWN if argument.startswith(b"?") or b"," in argument.partition(b"<")[0] else argument


def operation_type(operator: bytes, left: bytes, right: bytes) -> bytes:
    if operator in _TESTS:
        return BOOLEAN
    if operator == b"+" and STRING in (left, right):
        return STRING
    sides = {_UNBOXED.get(side, side) for side in (left, INT if operator[0] in b"<>" else right)}
    if BOOLEAN in sides and operator != b"+":
        return BOOLEAN
    if not sides.issubset(_NUMBERS):
        return UNKNOWN
    return next(number for number in _NUMBERS if number in sides or number == INT)
