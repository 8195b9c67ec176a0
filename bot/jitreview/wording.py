"""Phrases that messages and reports share."""

from collections.abc import Sequence
from itertools import takewhile

_LONGEST = 60
_MOST_LISTED = 3


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Spell out what a terminal or a browser would act on: escapes, line ends, changes of direction."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def quote(code: bytes, longest: int = _LONGEST) -> str:
    shown = b" ".join(code.split()).decode(errors="replace").replace("`", "'")
    return f"`{shown if len(shown) <= longest else shown[: longest - 3] + '...'}`"


def quote_apart(one: bytes, other: bytes) -> tuple[str, str]:
    """Two pieces of code, without so much of their common start that they would read the same."""
    mine, theirs = one.split(), other.split()
    common = [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(mine, theirs, strict=False))]
    skipped = len(common) - 1 if len(b" ".join(common)) > _LONGEST // 2 else 0
    lead = b"..." if skipped else b""
    return quote(lead + b" ".join(mine[skipped:])), quote(lead + b" ".join(theirs[skipped:]))


def quote_some(names: Sequence[bytes]) -> str:
    """The first few, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_LISTED
    return ", ".join(map(quote, distinct[:_MOST_LISTED])) + (f" and {more} more" if more > 0 else "")
