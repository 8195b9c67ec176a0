"""Questions about the code around a word."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.file import JavaFile
from jitreview.java.grammar import captures
from jitreview.java.members import text_of
from jitreview.java.words import without_layout

# No slip is explained by code that lies further out, and a long chain of calls is as deep as it is long.
_MOST_ANCESTORS = 12
_COMPARING_CALLS = (b"equals", b"equalsIgnoreCase", b"compareTo", b"compare", b"min", b"max")
_SYMMETRIC = {"==", "!=", "<", "<=", ">", ">=", "&", "|", "-", "/", "%"}
# On a variable, and not one of those that add to a set of options.
_SETTER = re.compile(
    rb"[a-z][\w.]*\.set(?!To[A-Z]|Opt|Param|\w*(?:Propert(?:y|ies)|Attributes?|Flags?|Bit|Headers?)$)[A-Z]\w*"
)
_COMPOUNDS = """[
    (binary_expression) (assignment_expression) (if_statement) (for_statement) (block) (constructor_body)
    (method_invocation) (object_creation_expression) (explicit_constructor_invocation)
] @it"""


class NullCheck(NamedTuple):
    subject: Node
    comparison: Node
    # The code that runs only if the subject is not null, and the code that runs only if it is.
    when_set: list[Node]
    when_null: list[Node]


class ForLoop(NamedTuple):
    counter: bytes
    start: Node
    condition: Node
    update: Node
    body: Node


class Setting(NamedTuple):
    """`a.b = value;` or `a.setB(value);`"""

    # `a.b` or `a.setB`, and the node of its last name.
    target: bytes
    name: Node
    value: Node
    is_call: bool = False


class Call(NamedTuple):
    name: bytes
    has_receiver: bool
    arguments: list[Node]


def span(node: Node) -> range:
    return range(*node.byte_range)


def bare(file: JavaFile, node: Node | None) -> bytes:
    """A node's code without layout."""
    return without_layout(text_of(node, file.code))


def ancestors(node: Node) -> Iterator[Node]:
    """Outwards, within the member."""
    for _ in range(_MOST_ANCESTORS):
        parent = node.parent
        if parent is None or parent.type in ("class_body", "program"):
            return
        yield (node := parent)


def _field(node: Node, name: str) -> list[Node]:
    return node.children_by_field_name(name)


def operator(node: Node) -> str | None:
    return _field(node, "operator")[0].type if node.type == "binary_expression" else None


def is_comparison(node: Node) -> bool:
    return node.type == "instanceof_expression" or operator(node) in ("==", "!=", "<", "<=", ">", ">=")


def is_block(node: Node) -> bool:
    return node.type in ("block", "constructor_body")


def is_in_try(node: Node) -> bool:
    return any(holder.type.startswith("try_") for holder in ancestors(node))


def stands_alone(node: Node) -> bool:
    """A statement, a declaration, or the whole of a condition."""
    is_condition = node.parent is not None and node in _field(node.parent, "condition")
    return is_condition or node.type.endswith(("_statement", "_declaration"))


def compounds_in(file: JavaFile, spans: Iterable[range]) -> list[Node]:
    """The operations, calls, branches, loops and blocks that touch any of the spans, in source order."""
    found = {
        node.id: node for where in spans for node in captures(_COMPOUNDS, file.root, where).get("it", [])
    }
    return sorted(found.values(), key=lambda node: (node.start_byte, -node.end_byte))


def selected_from(node: Node) -> Node | None:
    """`a.b` for the `c` of `a.b.c` or `a.b.c()`."""
    holder = node.parent
    if holder and node in (*_field(holder, "field"), *_field(holder, "name")):
        return holder.child_by_field_name("object")
    return None


def is_called(node: Node) -> bool:
    holder = node.parent
    return holder is not None and holder.type == "method_invocation" and node in _field(holder, "name")


def with_receiver(node: Node) -> Node:
    """The whole of `a.b` or `a.b()` for the `b`; otherwise the node itself."""
    return node.parent if node.parent and (selected_from(node) or is_called(node)) else node


def is_assigned(node: Node) -> bool:
    whole = with_receiver(node)
    holder = whole.parent
    return holder is not None and (
        holder.type == "update_expression"
        or (holder.type == "assignment_expression" and whole in _field(holder, "left"))
    )


def takes_any_type(node: Node) -> bool:
    """Compared with null, or joined to a text."""
    holder = with_receiver(node).parent
    if holder is None or operator(holder) not in ("==", "!=", "+"):
        return False
    return any(side.type in ("null_literal", "string_literal") for side in holder.named_children)


def two_sides(file: JavaFile, node: Node) -> tuple[Node, Node] | None:
    """The operands of a comparison or an assignment, which make no sense if they are the same."""
    if operator(node) in _SYMMETRIC or (
        node.type == "assignment_expression" and node.children[1].type == "="
    ):
        return _field(node, "left")[0], _field(node, "right")[0]
    call = as_call(file, node)
    # A comparison whose result is dropped only probes whether it throws.
    if call and call.name in _COMPARING_CALLS and node.parent and node.parent.type != "expression_statement":
        operands = call.arguments if len(call.arguments) > 1 else [*_field(node, "object"), *call.arguments]
        return (operands[0], operands[1]) if len(operands) == 2 else None
    return None


def chain(node: Node) -> list[Node]:
    """The conditions of the `&&`, `||` or `else if` chain that a node heads, in source order."""
    links, joint = [], operator(node)
    if joint in ("&&", "||") and not (node.parent and operator(node.parent) == joint):
        while operator(node) == joint:
            links += _field(node, "right")
            node = _field(node, "left")[0]
        return [node, *reversed(links)]
    if node.type == "if_statement" and not (node.parent and node in _field(node.parent, "alternative")):
        rest = [node]
        while rest and rest[0].type == "if_statement":
            links += _field(rest[0], "condition")
            rest = _field(rest[0], "alternative")
    return links


def as_setting(file: JavaFile, statement: Node) -> Setting | None:
    if statement.type != "expression_statement":
        return None
    action = statement.named_children[0]
    if action.type == "assignment_expression" and action.children[1].type == "=":
        target, value = _field(action, "left")[0], _field(action, "right")[0]
        name = target.child_by_field_name("field") or target
        return Setting(bare(file, target), name, value) if name.type == "identifier" else None
    call = as_call(file, action)
    if call and len(call.arguments) == 1 and _field(action, "object"):
        name = _field(action, "name")[0]
        target_code = without_layout(file.code[action.start_byte : name.end_byte])
        return (
            Setting(target_code, name, call.arguments[0], is_call=True)
            if _SETTER.fullmatch(target_code)
            else None
        )
    return None


def as_call(file: JavaFile, node: Node) -> Call | None:
    """Also for `new A(...)` and `this(...)`, whose name is that of the class."""
    arguments = node.child_by_field_name("arguments")
    if arguments is None or arguments.type != "argument_list":
        return None
    named = next(filter(None, map(node.child_by_field_name, ("name", "type", "constructor"))), None)
    name = bare(file, named).partition(b"<")[0]
    if name == b"this" and (member := file.member_at(node.start_byte)):
        name = member.name.encode()
    receiver = node.child_by_field_name("object")
    return Call(name, receiver is not None and receiver.type != "this", arguments.named_children)


def as_null_check(node: Node) -> NullCheck | None:
    sides = node.named_children
    if operator(node) not in ("==", "!=") or [side.type for side in sides].count("null_literal") != 1:
        return None
    regions = [_runs_only_if(node, outcome) for outcome in (True, False)]
    when_null, when_set = regions if operator(node) == "==" else reversed(regions)
    return NullCheck(sides[sides[0].type == "null_literal"], node, when_set, when_null)


def _runs_only_if(node: Node, outcome: bool) -> list[Node]:
    region = []
    for holder in ancestors(node):
        if operator(holder) == ("&&" if outcome else "||"):
            region += [right for right in _field(holder, "right") if right != node]
        elif node in _field(holder, "condition"):
            return region + _field(holder, "consequence" if outcome else "alternative")
        elif holder.type != "parenthesized_expression":
            break
        node = holder
    return region


def null_checks_around(node: Node) -> Iterator[NullCheck]:
    """The checks that hold a node, or that stand in a condition around it."""
    for holder in (node, *ancestors(node)):
        pending = _field(holder, "condition") or ([holder] if operator(holder) else [])
        while pending:
            part = pending.pop()
            if part.type == "parenthesized_expression" or operator(part) in ("&&", "||"):
                pending += part.named_children
            elif check := as_null_check(part):
                yield check


def as_counting_loop(file: JavaFile, node: Node) -> ForLoop | None:
    """A `for` that declares one counter, tests something and steps something."""
    if node.type != "for_statement":
        return None
    counters = [name for start in _field(node, "init") for name in _field(start, "declarator")]
    parts = [_field(node, name) for name in ("condition", "update", "body")]
    if len(counters) != 1 or any(len(part) != 1 for part in parts):
        return None
    return ForLoop(
        bare(file, counters[0].child_by_field_name("name")), counters[0], *(part[0] for part in parts)
    )
