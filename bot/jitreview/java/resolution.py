"""Which methods a call may mean, from declared types alone. Whatever needs a compiler raises `Unknown`."""

import re
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.hierarchy import Class, Declared, Sources, Unit, Unknown, erased, simple_name

# Supertypes from the JDK whose methods are few enough to know.
KNOWN_SUPERTYPES = {
    b"Object": (),
    b"Serializable": (),
    b"Cloneable": (),
    b"AutoCloseable": (b"close",),
    b"Closeable": (b"close",),
    b"Runnable": (b"run",),
    b"Callable": (b"call",),
    b"Comparable": (b"compareTo",),
    b"Iterable": (b"iterator", b"forEach", b"spliterator"),
}
_LITERALS = {
    "string_literal": b"String",
    "true": b"boolean",
    "false": b"boolean",
    "character_literal": b"char",
}
# The JDK's containers of one kind of element, and what their methods do with it.
_CONTAINER = re.compile(
    rb"(?:\w*(?:List|Set|Queue|Deque)|Collection|Iterable|Iterator|Optional|Stream|Supplier)<(?:\?extends)?(.*)>"
)
_MAP = re.compile(rb"\w*Map<[\w.]+,(?:\?extends)?(.*)>")
_KEEPING = set(
    b"stream iterator filter sorted distinct limit skip peek findFirst findAny values toList".split()
)
_GIVING = set(b"get getFirst getLast next orElseThrow orElse getOrDefault poll pop".split())
_VISITING = set(
    b"forEach filter map flatMap mapToInt mapToLong mapToDouble anyMatch allMatch noneMatch peek removeIf "
    b"ifPresent".split()
)


class Type(NamedTuple):
    """As written, with the file that gives its names their meaning."""

    unit: Unit
    written: bytes


class Resolver:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def methods_of(self, holder: Class | None, name: bytes) -> list[Declared]:
        above = self._sources.ancestry(holder)[0] if holder else []
        return [method for it in above for method in it.methods(name)]

    def candidates(self, unit: Unit, at: Node, receiver: Node | None, name: bytes) -> list[Declared]:
        """The project's methods of this name that a call or a reference chooses among."""
        if receiver is not None:
            return self.methods_of(self._class_of(unit, receiver), name)
        may_be_inherited = False
        for holder in unit.classes_around(at):
            if found := self.methods_of(holder, name):
                if may_be_inherited:
                    raise Unknown
                return found
            may_be_inherited |= not KNOWN_SUPERTYPES.keys() >= set(self._sources.ancestry(holder)[1])
        statics = [it for it in unit.imports if it.is_static]
        imports = [it for it in statics if it.name == name] or [it for it in statics if it.name == b"*"]
        found = [m for it in imports for m in self.methods_of(self._sources.resolve(unit, it.holder), name)]
        if found and may_be_inherited:
            raise Unknown
        return found

    def callees(self, unit: Unit, call: Node) -> list[Declared]:
        """Those that fit the arguments. If their types match one overload exactly, only that one."""
        arguments = call.children_by_field_name("arguments")[0].named_children
        named = self.candidates(unit, call, call.child_by_field_name("object"), unit.text(call, "name"))
        fitting = [method for method in named if method.takes(len(arguments))]
        if len({tuple(method.parameters()) for method in fitting}) < 2:
            return fitting
        try:
            types = [simple_name(self._type_of(unit, argument).written) for argument in arguments]
        except Unknown:
            return fitting
        return [method for method in fitting if method.parameters() == types] or fitting

    def _class_of(self, unit: Unit, node: Node) -> Class | None:
        if node.type in ("this", "super"):
            holder = next(unit.classes_around(node), None)
            if holder is None:
                raise Unknown
            above = holder.written_supertypes()[:1]
            return holder if node.type == "this" else self._sources.resolve(unit, above[0]) if above else None
        return self._sources.resolve(*self._type_of(unit, node))

    def _type_of(self, unit: Unit, node: Node) -> Type:
        kind, field = node.type, node.child_by_field_name
        if kind in _LITERALS or (kind == "decimal_integer_literal" and unit.text(node).isdigit()):
            return Type(unit, _LITERALS.get(kind, b"int"))
        if kind == "cast_expression" and len(node.children_by_field_name("type")) == 1:
            return Type(unit, unit.text(node, "type"))
        if kind == "object_creation_expression" and node.children[-1].type != "class_body":
            return Type(unit, unit.text(node, "type"))
        if kind in ("type_identifier", "scoped_type_identifier", "generic_type"):
            return Type(unit, unit.text(node))
        if kind == "parenthesized_expression":
            return self._type_of(unit, node.named_children[0])
        if kind == "array_access" and (array := field("array")):
            return self._element_of(self._type_of(unit, array))
        if kind == "identifier":
            return self._type_of_name(unit, node)
        if kind == "field_access" and (holder := field("object")):
            return self._type_of_selection(unit, holder, node)
        if kind == "method_invocation":
            return self._result_of(unit, node)
        raise Unknown

    def _type_of_field(self, holder: Class, name: bytes) -> Type | None:
        for it in self._sources.ancestry(holder)[0]:
            if written := it.field_type(name):
                return Type(it.unit, it.unit.text(written))
            if any(
                part.type == "enum_constant" and it.unit.text(part, "name") == name for part in it.members()
            ):
                return Type(it.unit, it.name)
        return None

    def _type_of_selection(self, unit: Unit, receiver: Node, node: Node) -> Type:
        name, whole = unit.text(node, "field"), unit.text(node)
        if name == b"this":
            return Type(unit, unit.text(receiver))
        if whole == b"System.out" or whole == b"System.err":
            return Type(unit, b"java.io.PrintStream")
        # A nested class, or one that is named with its package.
        if re.fullmatch(rb"[\w.]+\.[A-Z]\w*[a-z]\w*", whole):
            return Type(unit, whole)
        holder = self._class_of(unit, receiver)
        if holder and (found := self._type_of_field(holder, name)):
            return found
        raise Unknown

    def _type_of_name(self, unit: Unit, node: Node) -> Type:
        name, file = unit.text(node), unit.file
        variable = unit.scopes.lookup(name, file.words_in(range(*node.byte_range)).start)
        # An inherited field hides whatever lies outside its class.
        for holder in unit.classes_around(node):
            if variable and variable.kind != "field" and holder.node.start_byte < variable.declared_at:
                break
            if found := self._type_of_field(holder, name):
                return found
        if variable is None:
            if not re.fullmatch(rb"[A-Z]\w*[a-z]\w*|[A-Z]", name):
                raise Unknown
            return Type(unit, name)
        if variable.type:
            return Type(unit, variable.type)
        declared = file.root.descendant_for_byte_range(variable.declared_at, variable.declared_at + 1)
        declaration = declared and declared.parent
        if (
            declaration
            and (value := declaration.child_by_field_name("value"))
            and value.end_byte < node.start_byte
        ):
            given = self._type_of(unit, value)
            return self._element_of(given) if declaration.type == "enhanced_for_statement" else given
        return self._type_of_lambda_parameter(unit, declaration)

    def _type_of_lambda_parameter(self, unit: Unit, function: Node | None) -> Type:
        if function and function.type == "inferred_parameters" and function.named_child_count == 1:
            function = function.parent
        call = (
            function.parent.parent
            if function and function.type == "lambda_expression" and function.parent
            else None
        )
        receiver = call and call.child_by_field_name("object")
        if not receiver or unit.text(call, "name") not in _VISITING:
            raise Unknown
        return self._element_of(self._type_of(unit, receiver))

    def _element_of(self, container: Type) -> Type:
        if container.written.endswith(b"[]"):
            return container._replace(written=container.written.removesuffix(b"[]"))
        found = _CONTAINER.fullmatch(container.written) or _MAP.fullmatch(container.written)
        is_from_jdk = any(
            it.holder.startswith(b"java.util") and it.name in (b"*", erased(container.written))
            for it in container.unit.imports
        ) or container.written.startswith((b"Iterable<", b"Stream<"))
        if not found or not is_from_jdk or found[1] in (b"", b"?") or found[1].startswith(b"?super"):
            raise Unknown
        return container._replace(written=found[1])

    def _result_of(self, unit: Unit, call: Node) -> Type:
        if methods := self.callees(unit, call):
            results = [Type(it.owner.unit, it.owner.unit.text(it.node, "type")) for it in methods]
            # The nearest of several that override one another has the narrowest result.
            if (
                len({tuple(it.parameters()) for it in methods}) == 1
                or len({it.written for it in results}) == 1
            ):
                return results[0]
            raise Unknown
        receiver, name = call.child_by_field_name("object"), unit.text(call, "name")
        if receiver is None:
            raise Unknown
        if (holder := self._class_of(unit, receiver)) and holder.node.type == "record_declaration":
            if component := holder.field_type(name):
                return Type(holder.unit, holder.unit.text(component))
        elif name in _KEEPING | _GIVING:
            element = self._element_of(self._type_of(unit, receiver))
            return element if name in _GIVING else element._replace(written=b"Stream<%b>" % element.written)
        raise Unknown
