"""The documentation comment of a member."""

import re

from jitreview.java.file import JavaFile
from jitreview.java.members import Member

_LONGEST = 8000
_MARKUP = re.compile(rb"<[^<>]*>|\{@\w+|@return\b|&\w+;|^\s*(?:\*+|///)", re.MULTILINE)
_SENTENCE_END = re.compile(rb"\.(?:\s|$)|@\w")


def first_sentence(file: JavaFile, member: Member) -> bytes:
    """Without markup. Empty if the member has no Javadoc."""
    start = member.node.start_byte
    earliest = max(0, start - _LONGEST)
    # Comments are blank in `code`, so what lies between its last character and the member is comments.
    gap = file.source[earliest + len(file.code[earliest:start].rstrip()) : start]
    _, opening, comment = gap.rpartition(b"/**") if b"/**" in gap else gap.partition(b"///")
    prose = _MARKUP.sub(b" ", comment.partition(b"*/")[0]) if opening else b""
    return _SENTENCE_END.split(prose, maxsplit=1)[0].strip()
