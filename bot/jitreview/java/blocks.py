"""The statements of a method as they are written: which follow one another, and where the jumps lead."""

from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.members import Member, text_of

_SEQUENCES = ("block", "constructor_body", "switch_block_statement_group")
_LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
_JUMPS = {f"{keyword}_statement": keyword.encode() for keyword in ("break", "continue", "yield", "return")}
_LOCAL_TYPES = ("class_declaration", "record_declaration", "enum_declaration", "interface_declaration")


class Block(NamedTuple):
    statements: list[range]
    # The number of blocks around it.
    depth: int


class Jump(NamedTuple):
    start: int
    # Where the loop, switch, lambda or method starts that it leaves or repeats.
    target: int


class Layout(NamedTuple):
    # Without those of anonymous classes.
    blocks: list[Block]
    jumps: list[Jump]
    declares_types: bool


def layout_of(member: Member, code: bytes) -> Layout:
    blocks, jumps, declares_types = [], [], False
    pending: list[tuple[Node, int, dict[bytes, int]]] = [(member.node, 0, {b"return": member.span.start})]
    while pending:
        node, depth, targets = pending.pop()
        kind, parts = node.type, node.named_children
        if kind in _SEQUENCES:
            blocks.append(Block([range(*it.byte_range) for it in parts if it.type != "switch_label"], depth))
            depth += 1
        elif kind in _JUMPS:
            is_labelled = parts and _JUMPS[kind] in (b"break", b"continue")
            name = text_of(parts[0], code) if is_labelled else _JUMPS[kind]
            jumps.append(Jump(node.start_byte, targets.get(name, -1)))
        elif kind == "class_body":
            continue
        elif names := _jumps_taken(node, code):
            targets = targets | dict.fromkeys(names, node.start_byte)
        declares_types |= kind in _LOCAL_TYPES
        pending += [(part, depth, targets) for part in parts if part.named_child_count or part.type in _JUMPS]
    return Layout(blocks, sorted(jumps), declares_types)


def _jumps_taken(node: Node, code: bytes) -> tuple[bytes, ...]:
    if node.type in _LOOPS:
        return b"break", b"continue"
    if node.type == "switch_expression":
        # Only a switch that gives a value takes a `yield`, and that one does not stand among statements.
        holder = node.parent
        is_statement = holder and holder.type in (*_SEQUENCES, *_LOOPS, "if_statement", "labeled_statement")
        return (b"break",) if is_statement else (b"break", b"yield")
    if node.type == "labeled_statement":
        return (text_of(node.children[0], code),)
    return (b"return",) if node.type == "lambda_expression" else ()
