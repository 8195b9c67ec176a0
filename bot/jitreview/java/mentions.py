"""Where a file mentions a method's name, and which methods each mention may mean."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.hierarchy import Declared, Sources, Unit, simple_name
from jitreview.java.resolution import Resolver
from jitreview.java.words import comments


class Mention(NamedTuple):
    # `call`, `reference`, `import` or `link`.
    kind: str
    offset: int
    # None where the mention does not show it.
    arguments: int | None
    # May raise `Unknown`.
    meanings: Callable[[], list[Declared]]


def mentions(sources: Sources, unit: Unit, name: bytes) -> Iterator[Mention]:
    resolver = Resolver(sources)
    for position in unit.scopes.positions.get(name, ()):
        node = unit.file.node_at(position)
        holder = node.parent or node
        if holder.type == "method_invocation" and node == holder.child_by_field_name("name"):
            arguments = holder.children_by_field_name("arguments")[0].named_child_count
            yield Mention("call", node.start_byte, arguments, partial(resolver.callees, unit, holder))
        elif holder.type == "method_reference" and node == holder.children[-1]:
            meanings = partial(resolver.candidates, unit, holder, holder.children[0], name)
            yield Mention("reference", node.start_byte, None, meanings)

    def in_class(written: bytes) -> list[Declared]:
        return resolver.methods_of(sources.resolve(unit, written), name)

    for it in unit.imports:
        if it.is_static and it.name == name:
            yield Mention("import", it.name_at, None, partial(in_class, it.holder))

    def linked(link: re.Match[bytes], documented: Node) -> list[Declared]:
        found = in_class(link[1]) if link[1] else resolver.candidates(unit, documented, None, name)
        if link[3] is None:
            return found
        types = [
            simple_name(part.split()[0].replace(b"...", b"[]"))
            for part in link[3].split(b",")
            if part.strip()
        ]
        fitting = [it for it in found if len(it.parameters()) == len(types)]
        return [
            it for it in fitting if [p.replace(b"...", b"[]") for p in it.parameters()] == types
        ] or fitting

    pattern = re.compile(rb"([\w.]*)#(%b)(?![\w$])(?:\(([^()]*)\))?" % re.escape(name))
    for comment in comments(unit.file.source):
        for link in pattern.finditer(unit.file.source, *comment.span()):
            yield Mention(
                "link", link.start(2), None, partial(linked, link, _documented(unit, comment.end()))
            )


def _documented(unit: Unit, offset: int) -> Node:
    """A node in the scope that a comment's links are read in: for a class's comment, the class's body."""
    following = next((it for it in unit.file.members if it.node.start_byte >= offset), None)
    if following is None:
        return unit.file.root
    return (following.kind == "class" and following.node.child_by_field_name("body")) or following.node
