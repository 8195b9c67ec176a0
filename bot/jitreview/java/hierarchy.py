"""The classes of a project's sources: which one a name means, and how they inherit from one another."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.declarations import modifiers
from jitreview.java.expressions import bare
from jitreview.java.file import JavaFile
from jitreview.java.grammar import captures
from jitreview.java.members import Member
from jitreview.java.scopes import Scopes

_CLASSES = """
[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)] @it
(object_creation_expression (class_body)) @it
(enum_constant (class_body)) @it
"""
_BODIES = ("class_body", "interface_body", "enum_body")
_CLAUSES = ("superclass", "super_interfaces", "extends_interfaces")
_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_IMPORT = re.compile(rb"(?:^|(?<=;))\s*import\s+(static\s+)?([\w.$]+)\.(\w+|\*)\s*;", re.MULTILINE)


class Unknown(Exception):
    """Only a compiler could tell."""


class Import(NamedTuple):
    is_static: bool
    holder: bytes
    name: bytes
    name_at: int


class Unit:
    """One source file."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path, self.file = path, JavaFile(source)
        self.scopes = Scopes(self.file)
        self.package = package_of(source)
        self.imports = [Import(bool(it[1]), it[2], it[3], it.start(3)) for it in _IMPORT.finditer(source)]

    def text(self, node: Node | None, field: str | None = None) -> bytes:
        return bare(self.file, node.child_by_field_name(field) if node and field else node)

    def place(self, offset: int) -> str:
        return f"{self.path}:{self.file.line_of(offset)}"

    @cached_property
    def classes(self) -> list["Class"]:
        """Local and anonymous ones too."""
        return [Class(self, node) for node in captures(_CLASSES, self.file.root).get("it", [])]

    @cached_property
    def type_variables(self) -> set[bytes]:
        names = captures("(type_parameter (type_identifier) @it)", self.file.root).get("it", [])
        return {self.text(name) for name in names}

    def classes_around(self, node: Node) -> Iterator["Class"]:
        """Innermost first."""
        while node.parent:
            if node.type in _BODIES:
                yield Class(self, node.parent)
            node = node.parent


class Class(NamedTuple):
    unit: Unit
    node: Node

    @property
    def name(self) -> bytes:
        return self.unit.text(self.node, "name") if self.node.type.endswith("declaration") else b""

    @property
    def full_name(self) -> bytes:
        outer = [it.name for it in self.unit.classes_around(self.node)]
        return b".".join(filter(None, [self.unit.package, *reversed(outer), self.name]))

    def members(self) -> list[Node]:
        parts = next(child for child in self.node.children if child.type in _BODIES).named_children
        return parts + [
            it for part in parts if part.type == "enum_body_declarations" for it in part.named_children
        ]

    def methods(self, name: bytes) -> list["Declared"]:
        found = (it for it in self.members() if it.type == "method_declaration")
        return [Declared(self, node) for node in found if self.unit.text(node, "name") == name]

    def field_type(self, name: bytes) -> Node | None:
        """Of a field, or of a record's component."""
        components = [
            it for part in self.node.children_by_field_name("parameters") for it in part.named_children
        ]
        for member in (*components, *self.members()):
            named = [member] if member in components else member.children_by_field_name("declarator")
            if any(self.unit.text(it, "name") == name for it in named):
                return member.child_by_field_name("type")
        return None

    def written_supertypes(self) -> list[bytes]:
        if self.node.type == "object_creation_expression":
            return [self.unit.text(self.node, "type")]
        if self.node.type == "enum_constant":
            return [next(self.unit.classes_around(self.node)).name]
        named = [
            it for clause in self.node.children if clause.type in _CLAUSES for it in clause.named_children
        ]
        return [
            self.unit.text(it)
            for part in named
            for it in (part.named_children if part.type == "type_list" else [part])
        ]


class Declared(NamedTuple):
    """A method."""

    owner: Class
    node: Node

    @property
    def place(self) -> str:
        return self.owner.unit.place(self.name_at)

    @property
    def name_at(self) -> int:
        return self.node.children_by_field_name("name")[0].start_byte

    def modifiers(self) -> set[bytes]:
        return modifiers(self.owner.unit.file, Member("method", "", "", self.node))

    def parameters(self) -> list[bytes]:
        """Their types, by simple names and without type arguments."""
        unit, found = self.owner.unit, []
        for part in self.node.children_by_field_name("parameters")[0].named_children:
            if part.type == "formal_parameter":
                found.append(simple_name(unit.text(part, "type") + unit.text(part, "dimensions")))
            elif part.type == "spread_parameter":
                written = next(it for it in part.named_children if it.type != "modifiers")
                found.append(simple_name(unit.text(written)) + b"...")
        return found

    def takes(self, arguments: int) -> bool:
        written = self.parameters()
        return arguments == len(written) or (
            b"".join(written).endswith(b"...") and arguments >= len(written) - 1
        )


def package_of(source: bytes) -> bytes:
    return found[1] if (found := _PACKAGE.search(source)) else b""


def erased(written: bytes) -> bytes:
    return re.sub(rb"<.*>", b"", written)


def simple_name(written: bytes) -> bytes:
    return erased(written).rpartition(b".")[2]


class Sources:
    """Parses a file only when a question leads to it."""

    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self._units: dict[str, Unit] = {}
        self._named: dict[bytes, list[Class]] = {}

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            self._units[path] = Unit(path, self._texts[path])
        return self._units[path]

    def mentioning(self, word: bytes, after: bytes = rb"(?<![\w$])") -> list[Unit]:
        pattern = re.compile(rb"%b%b(?![\w$])" % (after, re.escape(word)))
        return [
            self.unit(path) for path, text in self._texts.items() if word in text and pattern.search(text)
        ]

    def _classes_named(self, name: bytes) -> list[Class]:
        if name not in self._named:
            units = self.mentioning(name, after=rb"(?:class|interface|enum|record)\s+")
            self._named[name] = [it for unit in units for it in unit.classes if it.name == name]
        return self._named[name]

    def resolve(self, unit: Unit, written: bytes) -> Class | None:
        """None for a class from outside the project."""
        written = erased(written)
        if written in unit.type_variables:
            raise Unknown
        first = written.partition(b".")[0]
        candidates = self._classes_named(simple_name(written))
        imported = [it.holder for it in unit.imports if it.name == first]
        own = [it.full_name.rpartition(b".")[0] for it in unit.classes if it.name == first]
        on_demand = [it.holder for it in unit.imports if it.name == b"*"]
        for holders in (own, imported, [unit.package], [*on_demand, b""]):
            names = {b".".join(filter(None, (holder, written))) for holder in holders}
            found = [
                it for it in candidates if it.full_name in names and (holders is not own or it.unit is unit)
            ]
            if len(found) > 1:
                raise Unknown
            if found or (holders is imported and imported):
                return found[0] if found else None
        # A nested class may be inherited, and then needs no import.
        if any(next(it.unit.classes_around(it.node), None) for it in candidates) and first[:1].isupper():
            raise Unknown
        return None

    def ancestry(self, start: Class) -> tuple[list[Class], list[bytes]]:
        """The class and all above it, nearest first, and the names of those above it outside the project."""
        inside, outside = [start], []
        for it in inside:
            for written in it.written_supertypes():
                above = self.resolve(it.unit, written)
                if above is None:
                    outside.append(simple_name(written))
                elif above not in inside:
                    inside.append(above)
        return inside, outside

    def descendants(self, start: Class) -> list[Class]:
        """The class and all below it."""
        found = [start]
        for above in found:
            for unit in self.mentioning(above.name) if above.name else ():
                for it in unit.classes:
                    named = [
                        written for written in it.written_supertypes() if simple_name(written) == above.name
                    ]
                    if it not in found and any(self.resolve(unit, written) == above for written in named):
                        found.append(it)
        return found
