"""One Java file, seen as lines, words, a tree and members."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from jitreview.java.members import Member, find_members
from jitreview.java.recovery import parse_around_errors
from jitreview.java.words import Words, only_code, split_words, without_layout
from jitreview.results import Excerpt, Fix, Location

_MORE_THAN_PUNCTUATION = re.compile(rb"""[\w$"'\x80-\xff]""")
_EXCERPT_SIDE = 160


class Replacement(NamedTuple):
    span: range
    text: bytes


def replaced(text: bytes, span: range, replacements: Sequence[Replacement]) -> bytes:
    """The `span` of a file's text, with the replacements made. They come in source order."""
    result = bytearray(text[span.start : span.stop])
    for place, new in reversed(replacements):
        result[place.start - span.start : place.stop - span.start] = new
    return bytes(result)


class JavaFile:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.code = only_code(source)
        self.words: Words = split_words(self.code)
        # Only LF ends a line, as for git.
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self.root: Node
        self.root, self.broken = parse_around_errors(self.code)
        self.members = find_members(self.root, self.code)
        self._member_starts = [member.node.start_byte for member in self.members]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def lines_of(self, span: range) -> range:
        return range(self.line_of(span.start), self.line_of(max(span.start, span.stop - 1)) + 1)

    def span_of(self, line: int) -> range:
        """The offsets of a line without its ending."""
        start, stop = self._line_starts[line - 1], self._line_starts[line] - 1
        return range(start, stop - self.source.endswith(b"\r", start, stop))

    def code_of(self, line: int) -> bytes:
        return self.code[self._line_starts[line - 1] : self._line_starts[line]].strip()

    def bare_line(self, line: int) -> bytes:
        """A line's code without layout."""
        return without_layout(self.code_of(line))

    def is_code(self, line: int) -> bool:
        """Not blank, a comment, an import, the package line or bare punctuation."""
        return line < len(self._line_starts) and bool(_MORE_THAN_PUNCTUATION.search(self.code_of(line)))

    def words_in(self, span: range) -> range:
        """The positions of the words that start in `span`."""
        return range(bisect_left(self.words.starts, span.start), bisect_left(self.words.starts, span.stop))

    def word_span(self, position: int) -> range:
        return range(self.words.starts[position], self.words.ends[position])

    def glue_span(self, position: int) -> range:
        following = self.words.starts[position + 1 : position + 2] or [len(self.code)]
        return range(self.words.ends[position], following[0])

    def member_at(self, offset: int) -> Member | None:
        """The innermost member or type around an offset."""
        for index in reversed(range(bisect_right(self._member_starts, offset))):
            if offset < self.members[index].node.end_byte:
                return self.members[index]
        return None

    def member_on(self, line: int) -> Member | None:
        """The member or type that holds the first code of a line."""
        span = self.span_of(line)
        return self.member_at(span.stop - len(self.code[span.start : span.stop].lstrip()))

    def node_at(self, position: int) -> Node:
        """The node of a word."""
        start = self.words.starts[position]
        return self.root.descendant_for_byte_range(start, start + 1) or self.root

    def declares(self, position: int) -> bool:
        """Whether a word is the name in a declaration, where any name is right."""
        node = self.node_at(position)
        holder = node.parent
        if holder is None or holder.type in ("method_invocation", "annotation", "marker_annotation"):
            return False
        is_parameter = holder.type == "inferred_parameters" or node == holder.child_by_field_name(
            "parameters"
        )
        return is_parameter or node == holder.child_by_field_name("name")

    def location(self, path: str, span: range) -> Location:
        lines = self.lines_of(span)
        return Location(path, lines[0], lines[-1])

    def fix(self, replacements: Sequence[Replacement]) -> Fix:
        first, last = (self.line_of(replacements[end].span.start) for end in (0, -1))
        span = range(self.span_of(first).start, self.span_of(last).stop)
        return Fix(
            first, last, self.source[span.start : span.stop], replaced(self.source, span, replacements)
        )

    def excerpt(self, line: int, marked: range | None = None) -> Excerpt:
        span = self.span_of(line)
        start, stop = (marked.start, min(marked.stop, span.stop)) if marked else (span.start, span.start)
        before, inside, after = (
            self.source[first:last].decode(errors="replace").replace("\t", " ")
            for first, last in (
                (max(span.start, start - 4 * _EXCERPT_SIDE), start),
                (start, stop),
                (stop, min(span.stop, stop + 4 * _EXCERPT_SIDE)),
            )
        )
        before, after = before.lstrip(), after.rstrip() if inside else after.strip()
        return Excerpt(
            before if len(before) <= _EXCERPT_SIDE else "..." + before[-_EXCERPT_SIDE:],
            inside[:_EXCERPT_SIDE],
            after if len(after) <= _EXCERPT_SIDE else after[:_EXCERPT_SIDE] + "...",
        )
