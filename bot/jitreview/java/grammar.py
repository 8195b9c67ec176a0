"""tree-sitter-java, and the valid Java that it does not know yet.

A tree gives structure and offsets only. Text is always cut from the file itself, so the parser may be
shown something else of the same length.
"""

import re
from collections.abc import Callable
from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from jitreview.java.words import blanks

_JAVA = Language(tree_sitter_java.language())
# Outside literals, bytes beyond ASCII are letters. Java also ends a line at a lone CR, and a file at Ctrl-Z.
_TO_ASCII = bytes.maketrans(b"\r\f\x1a" + bytes(range(128, 256)), b"   " + b"$" * 128)

_PATTERN = rb"[\w.<>?\[\]]++(?:\s++_\b|\s*+\((?:[^()]|\([^()]*+\))*+\))"
# In each of these, group 1 is rewritten as older Java with the same structure.
_NEWER_SYNTAX: tuple[tuple[bytes, Callable[[bytes], bytes]], ...] = (
    # String @Nullable ... names
    (rb"((?:@\w++(?:\.\w++)*+(?:\([^()]*+\))?\s*+){1,8})\.\.\.", blanks),
    # case final String text; Point(final int x)
    (rb"(?:\bcase\s|[(,])\s*+(final)\b", blanks),
    # case Square _, Circle _
    (rb"\bcase\s++%b((?:\s*+,\s*+%b)++)" % (_PATTERN, _PATTERN), blanks),
    # instanceof Shape.Point(int x, Shape.Unit(int y))
    (
        rb"\b(?:case|instanceof)\s([\w.\s<>?,]++\([\w.\s<>?,()\[\]]*+)",
        lambda pattern: re.sub(rb"\.(?=[\w.]*[A-Z][\w.]*[(<])", b"_", pattern),
    ),
    # Statements before super(...) or this(...)
    (rb"\b(super|this)\s*+\(", lambda keyword: b"$" + keyword[1:]),
    # A Unicode escape in a name
    (rb"(\\)u++[0-9a-fA-F]{4}", lambda _: b"$"),
    # package-info.java: the package line is blank by now, so its annotations stand before nothing.
    (rb"(?s)\A\s*+(@(?!.*(?<!\.)\b(?:class|interface|enum|record|module|void)\b).*)", blanks),
)


def parse(code: bytes) -> Node:
    return Parser(_JAVA).parse(code.translate(_TO_ASCII)).root_node


def as_older_java(code: bytes) -> bytes:
    rewritten = bytearray(code)
    for pattern, rewrite in _NEWER_SYNTAX:
        for found in re.finditer(pattern, bytes(rewritten)):
            rewritten[found.start(1) : found.end(1)] = rewrite(found[1])
    return bytes(rewritten)


@cache
def _compile(query: str) -> Query:
    return Query(_JAVA, query)


def captures(query: str, node: Node, span: range | None = None) -> dict[str, list[Node]]:
    """The nodes under `node` that each name of the query captures; with `span`, those that touch it."""
    cursor = QueryCursor(_compile(query))
    if span is not None:
        cursor.set_byte_range(span.start, span.stop)
    return cursor.captures(node)
