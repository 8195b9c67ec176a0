"""The variables of a file: their declared types, where they can be seen, and where they are used."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.expressions import bare, span
from jitreview.java.file import JavaFile
from jitreview.java.grammar import captures
from jitreview.java.members import Member

_DECLARED_NAMES = """
(variable_declarator name: (identifier) @name)
(formal_parameter name: (identifier) @name)
(catch_formal_parameter name: (identifier) @name)
(enhanced_for_statement name: (identifier) @name)
(resource name: (identifier) @name)
(instanceof_expression name: (identifier) @name)
(type_pattern (identifier) @name)
(record_pattern_component (identifier) @name)
(lambda_expression parameters: (identifier) @name)
(inferred_parameters (identifier) @name)
(enum_constant name: (identifier) @name)
"""
_HOLDS_A_SCOPE = {
    *(
        "block",
        "constructor_body",
        "switch_block",
        "switch_rule",
        "class_body",
        "interface_body",
        "enum_body",
    ),
    *("for_statement", "enhanced_for_statement", "try_with_resources_statement", "catch_clause"),
    *("lambda_expression", "method_declaration", "constructor_declaration", "record_declaration"),
    *("annotation_type_body", "program"),
}
_FIELD_HOLDERS = ("class_body", "interface_body", "enum_body", "annotation_type_body", "record_declaration")


class Variable(NamedTuple):
    name: bytes
    # `field`, `parameter`, `local`, or `binding` for what a lambda, catch, resource or pattern must name.
    kind: str
    # As written, without layout; None where the compiler infers it.
    type: bytes | None
    modifiers: list[bytes]
    declared_at: int
    scope: range


class Scopes:
    def __init__(self, file: JavaFile) -> None:
        self._file = file
        self._variables: dict[bytes, list[Variable]] = {}

    @cached_property
    def _declarations(self) -> dict[bytes, list[Node]]:
        names = defaultdict(list)
        for node in captures(_DECLARED_NAMES, self._file.root).get("name", []):
            names[self._file.code[node.start_byte : node.end_byte]].append(node)
        return names

    @cached_property
    def positions(self) -> dict[bytes, list[int]]:
        """Where each word stands."""
        positions = defaultdict(list)
        for position, word in enumerate(self._file.words.text):
            positions[word].append(position)
        return positions

    @cached_property
    def callables(self) -> dict[bytes, list[Member]]:
        members = defaultdict(list)
        for member in self._file.members:
            if member.kind != "field" and member.node.child_by_field_name("parameters"):
                members[bare(self._file, member.node.child_by_field_name("name"))].append(member)
        return members

    def lookup(self, name: bytes, position: int) -> Variable | None:
        """The variable that `name` would mean if it stood at a word's position."""
        words = self._file.words
        before = words.glue[position - 1] if position else b""
        is_selected = before.endswith((b".", b"::")) and not before.endswith(b"...")
        if is_selected and (before != b"." or words.text[position - 1] != b"this"):
            return None
        if name not in self._variables:
            self._variables[name] = [self._describe(name, node) for node in self._declarations.get(name, ())]
        offset = words.starts[position]
        visible = [
            v for v in self._variables[name] if offset in v.scope and (v.kind == "field" or not is_selected)
        ]
        return max(visible, key=lambda variable: variable.scope.start, default=None)

    def uses(self, variable: Variable) -> list[int]:
        words = self._file.words
        return [
            position
            for position in self._file.words_in(variable.scope)
            if words.text[position] == variable.name
            and words.starts[position] != variable.declared_at
            and not words.glue[position].startswith(b"(")
            and self.lookup(variable.name, position) == variable
        ]

    def _describe(self, name: bytes, node: Node) -> Variable:
        declarator = declaration = node.parent or node
        if declarator.type == "variable_declarator":
            declaration = declarator.parent or declarator
        holder = declarator
        while holder.type not in _HOLDS_A_SCOPE and holder.parent:
            holder = holder.parent

        if holder.type in _FIELD_HOLDERS or holder.type == "program":
            kind, scope = "field", span(holder)
        elif holder.type in ("method_declaration", "constructor_declaration"):
            kind, scope = "parameter", span(holder.child_by_field_name("body") or node)
        elif declaration.type == "enhanced_for_statement":
            kind, scope = "local", span(holder.child_by_field_name("body") or node)
        elif declaration.type == "local_variable_declaration":
            kind, scope = "local", range(declarator.end_byte, holder.end_byte)
        else:
            kind, scope = "binding", range(node.end_byte, holder.end_byte)

        written = next(filter(None, map(declaration.child_by_field_name, ("type", "right"))), None)
        declared = bare(self._file, written) + bare(self._file, declarator.child_by_field_name("dimensions"))
        modifiers = [bare(self._file, part) for part in modifiers_of(declaration)]
        if declaration.type in ("enum_constant", "constant_declaration"):
            modifiers += [b"static", b"final"]
        if declaration.type == "enum_constant" and holder.parent:
            declared = bare(self._file, holder.parent.child_by_field_name("name"))
        return Variable(
            name, kind, None if declared in (b"", b"var") else declared, modifiers, node.start_byte, scope
        )


# Several checks ask about the same few files in turn.
scopes_of = lru_cache(maxsize=8)(Scopes)


def modifiers_of(declaration: Node) -> list[Node]:
    """With the annotations."""
    first = declaration.child(0) if declaration.child_count else None
    return first.children if first and first.type == "modifiers" else []
