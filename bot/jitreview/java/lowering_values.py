"""Turns expressions into three-address statements. `lowering` adds Java's statements.

Code nests deeper than Python's stack allows, so nothing here recurses. A method that needs a part lowered
yields that step, and `run` sends it the result.
"""

from collections.abc import Callable, Generator
from types import GeneratorType
from typing import Any, TypeAlias

from tree_sitter import Node

from jitreview.java import outline
from jitreview.java.flow import Flow
from jitreview.java.members import text_of
from jitreview.java.outline import BOOLEAN, INT, STRING, Outline, type_text
from jitreview.java.statements import UNKNOWN, Statement, Value

Step: TypeAlias = Generator[Any, Any, Any]

NOTHING = Value("constant", b"", UNKNOWN)
_TRUE, _FALSE, _ONE = (
    Value("constant", *it) for it in ((b"true", BOOLEAN), (b"false", BOOLEAN), (b"1", INT))
)
_LITERALS = {
    **{f"{base}_integer_literal": INT for base in ("decimal", "hex", "octal", "binary")},
    **{f"{base}_floating_point_literal": b"double" for base in ("decimal", "hex")},
    "true": BOOLEAN,
    "false": BOOLEAN,
    "character_literal": b"char",
    "string_literal": STRING,
    "null_literal": b"null",
    "class_literal": b"Class",
}
_SUFFIXED = {(INT, b"l"): b"long", (b"double", b"f"): b"float"}
_TYPES = {"type_identifier", "scoped_type_identifier", "generic_type", "array_type"}


def first_part(node: Node) -> Node | None:
    return node.named_child(0) if node.named_child_count else None


def run(step: Step) -> None:
    waiting, result = [step], None
    while waiting:
        try:
            result = waiting[-1].send(result)
        except StopIteration as finished:
            waiting.pop()
            result = finished.value
        else:
            if type(result) is GeneratorType:
                waiting.append(result)
                result = None


class ValueLowering:
    """A node of type `x` is lowered by the method `_x`."""

    def __init__(self, classes: Outline, owner: str) -> None:
        self.flow = Flow()
        self._classes, self._owner, self._code = classes, owner, classes.file.code
        self._receiver = Value("this", b"this", owner.rpartition(".")[2].encode())
        self._visible: dict[bytes, Value | None] = {}
        self._hidden: list[tuple[bytes, Value | None]] = []
        self._temporaries = 0
        # The last result of a single operation, which may as well go straight into a variable.
        self._fresh: Value | None = None

    def lower(self, node: Node | None) -> Step | Value:
        if node is None:
            return NOTHING
        kind = node.type
        lowering: Callable[[Node], Step | Value] | None = getattr(self, "_" + kind, None)
        if lowering:
            return lowering(node)
        if kind in _LITERALS:
            text, written = text_of(node, self._code), _LITERALS[kind]
            if kind == "class_literal" or text.startswith(b'"""'):
                text = b" ".join(text.split())
            return Value("constant", text, _SUFFIXED.get((written, text[-1:].lower()), written))
        if kind in _TYPES:
            return Value("class", type_text(node, self._code), type_text(node, self._code))
        return self._receiver._replace(text=kind.encode()) if kind in ("this", "super") else NOTHING

    def _part(self, node: Node, field: str) -> Step | Value:
        return self.lower(node.child_by_field_name(field))

    def _text(self, node: Node, field: str) -> bytes:
        return text_of(node.child_by_field_name(field), self._code)

    def _all(self, nodes: list[Node]) -> Step:
        values = []
        for node in nodes:
            values.append((yield self.lower(node)))
        return values

    def _add(
        self, kind: str, node: Node, *operands: Value, name: bytes = b"", to: Value | None = None
    ) -> int:
        return self.flow.add(Statement(kind, name, operands, to, node.start_byte))

    def _temporary(self, written: bytes) -> Value:
        self._temporaries += 1
        return Value("temporary", b"$%d" % self._temporaries, written)

    def _compute(self, kind: str, node: Node, written: bytes, *operands: Value, name: bytes = b"") -> Value:
        self._fresh = result = self._temporary(written)
        self.flow.add(Statement(kind, name, operands, result, node.start_byte))
        return result

    def _assign(self, node: Node, variable: Value, value: Value) -> Value:
        statements = self.flow.body.statements
        if value is self._fresh is statements[-1].target:
            statements[-1] = statements[-1]._replace(target=variable)
            self._temporaries -= 1
        else:
            self._add("copy", node, value, to=variable)
        return variable

    def _declare(self, name: Node, written: bytes, kind: str = "local") -> Value:
        variable = Value(kind, text_of(name, self._code), written, name.start_byte)
        self._hidden.append((variable.text, self._visible.get(variable.text)))
        self._visible[variable.text] = variable
        return variable

    def _close_scope(self, opened_at: int) -> None:
        while len(self._hidden) > opened_at:
            name, variable = self._hidden.pop()
            self._visible[name] = variable

    def _identifier(self, node: Node) -> Value:
        name = self._code[node.start_byte : node.end_byte]
        if variable := self._visible.get(name):
            return variable
        written = self._classes.field_type(self._owner, name)
        if written is None and name[:1].isupper() and not name.isupper():
            return Value("class", name, name)
        return Value("field", name, written or UNKNOWN)

    def _parenthesized_expression(self, node: Node) -> Step:
        return (yield self.lower(first_part(node)))

    def _place(self, node: Node) -> Step:
        """A variable; or the kind, name and operands of the statement that reads a field or an element."""
        if node.type == "array_access":
            return "element", b"", [(yield self._part(node, "array")), (yield self._part(node, "index"))]
        if node.type != "field_access":
            return (yield self.lower(node))
        name = self._text(node, "field")
        holder = yield self._part(node, "object")
        if name == b"this":
            return Value("this", name, holder.type)
        if holder.kind == "this":
            return Value("field", name, self._classes.field_type(self._owner, name) or UNKNOWN)
        # `Map.Entry`, or `java.util.List`, whose package looks like a field that nobody declared.
        if name[:1].isupper() and not name.isupper() and (holder.kind == "class" or not holder.type):
            return Value("class", name, name)
        return "load", name, [holder]

    def _read(self, node: Node, place: Value | tuple[str, bytes, list[Value]]) -> Value:
        if isinstance(place, Value):
            return place
        kind, name, operands = place
        written = INT if name == b"length" else UNKNOWN if name else outline.element_type(operands[0].type)
        if name and operands[0].type == self._receiver.type:
            written = self._classes.field_type(self._owner, name) or written
        return self._compute(kind, node, written, *operands, name=name)

    def _write(self, node: Node, place: Value | tuple[str, bytes, list[Value]], value: Value) -> Value:
        if isinstance(place, Value):
            return self._assign(node, place, value)
        _, name, operands = place
        self._add("store" if name else "put", node, *operands, value, name=name)
        return value

    def _field_access(self, node: Node) -> Step:
        return self._read(node, (yield self._place(node)))

    _array_access = _field_access

    def _operate(self, node: Node, operator: bytes, left: Value, right: Value) -> Value:
        written = outline.operation_type(operator, left.type, right.type)
        return self._compute("binary", node, written, left, right, name=operator)

    def _assignment_expression(self, node: Node) -> Step:
        place, operator = (yield self._place(node.children[0])), self._text(node, "operator")[:-1]
        before = self._read(node, place) if operator else NOTHING
        value = yield self._part(node, "right")
        return self._write(node, place, self._operate(node, operator, before, value) if operator else value)

    def _update_expression(self, node: Node, is_dropped: bool = False) -> Step:
        first, last = node.children[0], node.children[-1]
        place = yield self._place(first if first.is_named else last)
        before = self._read(node, place)
        if first.is_named and not is_dropped and isinstance(place, Value):
            before = self._compute("copy", node, before.type, before)
        operator = (last if first.is_named else first).type[:1].encode()
        after = self._write(node, place, self._operate(node, operator, before, _ONE))
        return before if first.is_named else after

    def _binary_expression(self, node: Node) -> Step:
        operator = self._text(node, "operator")
        if operator in (b"&&", b"||"):
            otherwise, result = (yield self._test(node)), self._temporary(BOOLEAN)
            self._add("copy", node, _TRUE, to=result)
            done, self.flow.ends = self.flow.ends, otherwise
            self._add("copy", node, _FALSE, to=result)
            self.flow.ends += done
            return result
        return self._operate(
            node, operator, (yield self._part(node, "left")), (yield self._part(node, "right"))
        )

    def _test(self, node: Node | None) -> Step:
        """Goes on where a condition holds, and gives the ends at which it fails."""
        while node and node.type == "parenthesized_expression":
            node = first_part(node)
        if node is None or node.type == "true":
            return []
        flow, operator = self.flow, self._text(node, "operator")
        if operator == b"!":
            holding = yield self._test(node.child_by_field_name("operand"))
            failing, flow.ends = flow.ends, holding
        elif operator == b"&&":
            failing = yield self._test(node.child_by_field_name("left"))
            failing += yield self._test(node.child_by_field_name("right"))
        elif operator == b"||":
            undecided = yield self._test(node.child_by_field_name("left"))
            holding, flow.ends = flow.ends, undecided
            failing = yield self._test(node.child_by_field_name("right"))
            holding += flow.ends
            flow.ends = holding
        else:
            failing = [self._add("branch", node, (yield self.lower(node)))]
        return failing

    def _ternary_expression(self, node: Node) -> Step:
        otherwise = yield self._test(node.child_by_field_name("condition"))
        first = yield self._part(node, "consequence")
        result = self._temporary(UNKNOWN if first.type == b"null" else first.type)
        self._add("copy", node, first, to=result)
        done, self.flow.ends = self.flow.ends, otherwise
        self._add("copy", node, (yield self._part(node, "alternative")), to=result)
        self.flow.ends += done
        return result

    def _unary_expression(self, node: Node) -> Step:
        operator, value = self._text(node, "operator"), (yield self._part(node, "operand"))
        if operator == b"-" and value.kind == "constant":
            return value._replace(text=operator + value.text)
        return self._compute("unary", node, BOOLEAN if operator == b"!" else value.type, value, name=operator)

    def _cast_expression(self, node: Node) -> Step:
        written = type_text(node.child_by_field_name("type"), self._code)
        return self._compute("cast", node, written, (yield self._part(node, "value")), name=written)

    def _instanceof_expression(self, node: Node) -> Step:
        value, pattern = (yield self._part(node, "left")), node.child_by_field_name("pattern")
        written = type_text(first_part(pattern) if pattern else node.child_by_field_name("right"), self._code)
        result = self._compute("instanceof", node, BOOLEAN, value, name=written)
        if name := node.child_by_field_name("name"):
            self._add("bind", name, value, to=self._declare(name, written))
        elif pattern:
            self._bind(pattern, value)
        return result

    def _bind(self, pattern: Node, value: Value) -> None:
        pending = [pattern]
        while pending:
            node = pending.pop()
            parts = node.named_children
            if node.type not in ("type_pattern", "record_pattern_component"):
                pending += reversed(parts)
            elif len(parts) > 1 and parts[-1].type == "identifier":
                self._add("bind", node, value, to=self._declare(parts[-1], type_text(parts[-2], self._code)))

    def _arguments(self, node: Node) -> Step:
        arguments = node.child_by_field_name("arguments")
        return self._all(arguments.named_children if arguments else [])

    def _method_invocation(self, node: Node) -> Step:
        holder, name = node.child_by_field_name("object"), self._text(node, "name")
        receiver = (yield self.lower(holder)) if holder else self._receiver
        if receiver.type == self._receiver.type:
            written = self._classes.result_type(self._owner, name)
        else:
            written = outline.conventional_result(name)
        return self._compute("call", node, written, receiver, *(yield self._arguments(node)), name=name)

    def _explicit_constructor_invocation(self, node: Node) -> Step:
        yield self._part(node, "object")
        self._add(
            "call", node, self._receiver, *(yield self._arguments(node)), name=self._text(node, "constructor")
        )

    def _method_reference(self, node: Node) -> Step:
        receiver, name = (yield self.lower(node.children[0])), text_of(node.children[-1], self._code)
        return self._compute("reference", node, UNKNOWN, receiver, name=name)

    def _object_creation_expression(self, node: Node) -> Step:
        # The `outer` of `outer.new Inner()`.
        operands = yield self._all([first for first in node.children[:1] if first.is_named])
        operands += yield self._arguments(node)
        written = type_text(node.child_by_field_name("type"), self._code)
        result = self._compute("new", node, written, *operands, name=outline.simple_name(written))
        if node.children[-1].type == "class_body":
            yield self.lower(node.children[-1])
        return result

    def _array_creation_expression(self, node: Node) -> Step:
        dimensions, elements = node.children_by_field_name("dimensions"), node.child_by_field_name("value")
        lengths = [part.named_children[-1] for part in dimensions if part.type == "dimensions_expr"]
        rank = len(lengths) + sum(
            text_of(part, self._code).count(b"[") for part in dimensions[len(lengths) :]
        )
        written = type_text(node.child_by_field_name("type"), self._code) + b"[]" * rank
        operands = yield self._all(elements.named_children if elements else lengths)
        return self._compute("array", node, written, *operands)

    def _array_initializer(self, node: Node) -> Step:
        return self._compute("array", node, UNKNOWN, *(yield self._all(node.named_children)))
