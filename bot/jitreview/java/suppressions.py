"""`// jitreview: ignore[rule]` and `@SuppressWarnings("jitreview:rule")`."""

import re
from collections.abc import Iterator

from jitreview.java.file import JavaFile
from jitreview.java.grammar import captures
from jitreview.java.members import text_of
from jitreview.java.words import comments

_EVERY_RULE = "all"
_COMMENT = re.compile(rb"\bjitreview:\s*ignore\b(?![-\w])(?:\s*\[([^\]]*)\]?)?")
_IN_ANNOTATION = re.compile(rb'"jitreview(?::\s*([\w-]+))?"')
_NEXT_CODE = re.compile(rb"\S")


class Suppressions:
    def __init__(self, file: JavaFile) -> None:
        self._lines: dict[str, set[int]] = {}
        if b"jitreview" in file.source:
            for rule, lines in (*_from_comments(file), *_from_annotations(file)):
                self._lines.setdefault(rule.decode(errors="replace") or _EVERY_RULE, set()).update(lines)

    def cover(self, rule: str, line: int) -> bool:
        return any(line in self._lines.get(name, ()) for name in (rule, _EVERY_RULE))


def _from_comments(file: JavaFile) -> Iterator[tuple[bytes, range]]:
    for comment in comments(file.source):
        if not (directive := _COMMENT.search(comment[0])):
            continue
        # The comment speaks of its own line or, standing alone, of the next line of code.
        code = _NEXT_CODE.search(file.code, file.span_of(file.line_of(comment.start())).start)
        if not code:
            continue
        line = file.line_of(code.start())
        lines = range(line, line + 1)
        member = file.member_at(code.start())
        if member:
            name = member.node.child_by_field_name("name") or member.node
            if line <= file.line_of(name.start_byte):
                lines = file.lines_of(member.span)
        for rule in (directive[1] or b"").replace(b",", b" ").split() or [b""]:
            yield rule, lines


def _from_annotations(file: JavaFile) -> Iterator[tuple[bytes, range]]:
    for annotation in captures("(modifiers (annotation) @found)", file.root).get("found", []):
        name = text_of(annotation.child_by_field_name("name"), file.code)
        declaration = annotation.parent and annotation.parent.parent
        if declaration and name.removeprefix(b"java.lang.") == b"SuppressWarnings":
            for rule in _IN_ANNOTATION.findall(text_of(annotation, file.code)):
                yield rule, file.lines_of(range(*declaration.byte_range))
