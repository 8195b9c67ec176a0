"""A name for a finding that outlives pushes, rebases, moved lines and reformatting.

Fingerprints are stored in comments on pull requests, so this format must stay as it is.
"""

from hashlib import sha256

from jitreview.java.file import JavaFile
from jitreview.java.members import Member, parameter_types

_NOT_COUNTED = bytes(range(33)) + bytes(range(127, 256))


def fingerprint(rule: str, path: str, symbol: str, code: bytes, occurrence: int = 0) -> str:
    """`occurrence` tells apart the same code standing twice in one member."""
    # Only visible ASCII counts in code and names, so that neither layout nor encoding does.
    parts = [rule.encode(), path.encode(errors="replace"), str(occurrence).encode()]
    parts += [text.translate(None, _NOT_COUNTED) for text in (symbol.encode(), code)]
    return sha256(b"\0".join(parts)).hexdigest()[:20]


def member_fingerprint(rule: str, path: str, file: JavaFile, member: Member) -> str:
    return fingerprint(rule, path, member.symbol, b",".join(parameter_types(member, file.code)))


def line_fingerprint(rule: str, path: str, file: JavaFile, line: int) -> str:
    member, code = file.member_on(line), file.bare_line(line)
    above = range(file.line_of(member.span.start) if member else 1, line)
    occurrence = sum(file.bare_line(other) == code for other in above)
    return fingerprint(rule, path, member.symbol if member else "", code, occurrence)
