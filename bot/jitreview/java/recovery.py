"""Parses a file so that a syntax error costs the member that holds it, not its neighbours.

After a lost brace or quote, tree-sitter swallows the members that follow. The indentation still shows
where they begin, so each indented block is parsed alone, and the ones that fail are blanked.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.grammar import as_older_java, parse
from jitreview.java.members import find_members
from jitreview.java.words import blanks

# A line's indentation and its code. A text block belongs to the line that opens it.
_LINE = re.compile(rb'^([ \t]*+)((?:[ \t]*+(?:"""(?s:.*?)"""|\S))++)', re.MULTILINE)
_TYPE_KEYWORD = re.compile(
    rb"(?:(?:@?[\w.-]++(?:\([^()]*+\))?)\s++)*?(@?interface|class|enum|record)\s++[\w$]"
)
_CARRIES_ON = re.compile(rb"[^\w$@<]|(?:throws|extends|implements|permits)\b")
_DEEPEST_TYPE = 6


class Parsed(NamedTuple):
    root: Node
    # Byte spans that could not be parsed, in order. Nothing may be said about them.
    broken: list[range]


def parse_around_errors(code: bytes) -> Parsed:
    root = parse(code)
    if root.has_error:
        code = as_older_java(code)
        root = parse(code)
    if not root.has_error:
        return Parsed(root, [])

    blocks = list(_broken_blocks(code, range(len(code)), b"class", 0))
    mended = bytearray(code)
    for block in blocks:
        mended[block.start : block.stop] = blanks(code[block.start : block.stop])
    mended_root = parse(bytes(mended))
    by_indentation = Parsed(mended_root, _merged(blocks + _broken_nodes(mended_root, code)))
    # Code that is not indented gives the blocks nothing to go by.
    by_tree = Parsed(root, _merged(_broken_nodes(root, code)))
    if blocks and not mended_root.has_error and not any(_type_header(code, block) for block in blocks):
        return by_indentation
    return min(by_tree, by_indentation, key=lambda parsed: sum(map(len, parsed.broken)))


def _ends(span: range) -> tuple[int, int]:
    return span.start, span.stop


def _depth(line: re.Match[bytes]) -> int:
    return len(line[1].expandtabs(4))


def _blocks(code: bytes, span: range) -> list[range]:
    """Splits before each line that begins something new at the indentation of the first."""
    lines = list(_LINE.finditer(code, *_ends(span)))
    starts, opening = [line.start() for line in lines[:1]], b""
    for before, line in pairwise(lines):
        outermost = _depth(lines[0])
        if _depth(before) <= outermost and not _CARRIES_ON.match(before[2]):
            opening = before[2]
        # Annotations and modifiers on lines of their own belong to what follows them.
        leads_in = opening.startswith(b"@") or before[2][-1:].isalnum()
        begins = _depth(line) <= outermost and not _CARRIES_ON.match(line[2])
        if begins and (not leads_in or before[2].endswith((b";", b"}"))):
            starts.append(line.start())
    return [range(start, stop) for start, stop in pairwise([*starts, span.stop])]


def _type_header(code: bytes, block: range) -> re.Match[bytes] | None:
    lines = list(_LINE.finditer(code, *_ends(block)))
    outermost = (line for line in lines if _depth(line) <= _depth(lines[0]))
    return next(filter(None, (_TYPE_KEYWORD.match(code, *line.span(2)) for line in outermost)), None)


def _indented_body(code: bytes, block: range, header: re.Match[bytes]) -> range | None:
    """What follows a type's header, up to its closing brace if it has one."""
    start = code.find(b"{", header.end(), block.stop) + 1
    first, lines = _LINE.search(code, block.start), list(_LINE.finditer(code, start, block.stop))
    if not (start and first and lines) or _depth(lines[0]) <= _depth(first):
        return None
    closes = lines[-1][2] == b"}" and _depth(lines[-1]) <= _depth(first)
    return range(start, lines[-1].start() if closes else block.stop)


def _broken_blocks(code: bytes, span: range, keyword: bytes, depth: int) -> Iterator[range]:
    # An enum's body holds either its constants or what a class holds.
    holders = {b"class", keyword} - {b"record"}
    for block in _blocks(code, span):
        text = code[block.start : block.stop]
        if any(not parse(b"%b T {%b}" % (holder, text)).has_error for holder in holders):
            continue
        header = _type_header(code, block)
        if header and depth < _DEEPEST_TYPE and (body := _indented_body(code, block, header)):
            yield from _broken_blocks(code, body, header[1], depth + 1)
        else:
            yield range(block.stop - len(text.lstrip()), block.start + len(text.rstrip()))


def _broken_nodes(root: Node, code: bytes) -> list[range]:
    """For each error the member that holds it or, between members, the error's own text."""
    if not root.has_error:
        return []
    members = [member for member in find_members(root, code) if member.kind != "class"]
    starts = [member.node.start_byte for member in members]
    whole = {member.node.id for member in members if not member.node.has_error}
    broken, pending = [], [root]
    while pending:
        node = pending.pop()
        holder = members[bisect_right(starts, node.start_byte) - 1] if members else None
        if holder and holder.node == node:
            broken.append(holder.span)
        elif node.is_missing:
            broken.append(range(max(node.start_byte - 1, 0), node.end_byte))
        else:
            pending += [child for child in node.children if child.has_error or child.is_missing]
            if node.is_error:
                loose = [child for child in node.children if child.id not in whole and not child.has_error]
                broken += [range(*child.byte_range) for child in loose or [node]]
    return broken


def _merged(spans: list[range]) -> list[range]:
    merged: list[range] = []
    for span in sorted(spans, key=_ends):
        if merged and span.start <= merged[-1].stop + 1:
            span = range(merged[-1].start, max(span.stop, merged.pop().stop))
        merged.append(span)
    return merged
