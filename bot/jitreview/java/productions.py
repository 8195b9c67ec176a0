"""The tree of some code as node kinds alone, without a word of its text."""

from collections.abc import Iterator

from tree_sitter import Node


def productions(root: Node, span: range) -> Iterator[tuple[str, list[str]]]:
    """Each node that starts in `span`, as its kind and the kinds of its children."""
    pending = [root]
    while pending:
        node = pending.pop()
        children = [] if node.type == "string_literal" else node.named_children
        if node.start_byte in span:
            yield node.type, [_kind(child) for child in children]
        pending += [
            child for child in children if child.start_byte < span.stop and child.end_byte > span.start
        ]


def _kind(node: Node) -> str:
    return "literal" if node.type.endswith("_literal") or node.type in ("true", "false") else node.type


def body_span(declaration: Node) -> range:
    return range(*(declaration.child_by_field_name("body") or declaration).byte_range)
