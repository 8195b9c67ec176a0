"""A name as its lower-case parts, and back."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

Parts = tuple[str, ...]

RESERVED = frozenset(
    "_ abstract assert boolean break byte case catch char class const continue default do double "
    "else enum extends false final finally float for goto if implements import instanceof int "
    "interface long native new null package private protected public return short static strictfp "
    "super switch synchronized this throw throws transient true try void volatile while yield".split()
)
_PART = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(maxsize=2**17)
def parts_of(word: bytes) -> Parts:
    """`getHTTPPort2` gives `get`, `http`, `port`, `2`."""
    return tuple(part.decode().lower() for part in _PART.findall(word, 0, 200))


def spell(parts: Sequence[str], near: Iterable[bytes] = ()) -> str:
    """In camel case. A part is written as the words `near` write it, so `URL` stays `URL`."""
    habits = {
        part.decode().lower(): part.decode()
        for word in near
        if word[:1].islower()
        for part in _PART.findall(word, 0, 200)[1:]
        if part[:1].isupper()
    }
    return parts[0] + "".join(habits.get(part, part.title()) for part in parts[1:])
