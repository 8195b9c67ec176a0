"""What the words of method names promise, and which mean the same or the opposite."""

import re
from collections.abc import Iterable
from functools import lru_cache

QUESTIONS = frozenset(("is", "has", "can", "should", "are", "was"))
# Verbs that promise a result.
GIVING = frozenset(("get", "find", "to", "as", "of", "from"))
FILLERS = frozenset(
    "a all an and any as at by do for from if impl in inner internal into non of on or the then to "
    "try using when with".split()
)
# Opposites that change places from one object to the next: the output of one is the input of another.
POINTS_OF_VIEW = frozenset(("source", "target", "input", "output"))
INVERTING = re.compile(r"\b(?:undo|rever|inver|swap|flip|transpos|rotat|mirror|opposite|negat)")

_SAME = (
    "get find fetch load read lookup retrieve obtain resolve select query search compute calculate",
    "create new make build generate of from construct builder",
    "remove delete drop erase discard evict clear purge unregister reset cancel",
    "add put append insert register push offer store save write set",
    "size count length num number total",
    "check validate verify ensure assert require throw",
    "close shutdown stop dispose destroy release terminate end",
    "start begin open init initialize setup launch",
    "run execute invoke call apply perform process handle",
    "contains has exists includes present",
    "equals same equal matches",
    "to as convert map transform parse",
    "send emit publish fire notify dispatch post",
    "error exception failure fail throwable",
    "string text str message",
)
_OPPOSITE = (
    "add remove, min max, minimum maximum, first last, left right, top bottom, open close, start stop, "
    "start end, begin end, enable disable, enabled disabled, lock unlock, read write, encode decode, "
    "encrypt decrypt, serialize deserialize, increment decrement, push pop, show hide, visible hidden, "
    "upper lower, next previous, before after, input output, source target, width height, valid invalid, "
    "active inactive, connect disconnect, register unregister, subscribe unsubscribe, attach detach, "
    "include exclude, success failure, open closed, request response, row column, ascending descending"
)


@lru_cache(maxsize=2**14)
def stem(part: str) -> str:
    """Crude, but the same for `copy`, `copies` and `copied`."""
    for ending in ("ation", "ing", "ies", "ied", "ion", "ers", "ed", "er", "es", "or", "s", "y", "e"):
        if part.endswith(ending) and len(part) - len(ending) >= 3:
            return part.removesuffix(ending)
    return part


def _table(groups: Iterable[str]) -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for words in map(str.split, groups):
        for word in words:
            table.setdefault(word, set()).update(other for other in words if other != word)
    return table


SYNONYMS, ANTONYMS = _table(_SAME), _table(_OPPOSITE.split(","))


def is_telling(part: str) -> bool:
    return len(part) > 1 and part.isalpha() and part not in FILLERS


def is_meant_among(part: str, parts: frozenset[str]) -> bool:
    """By itself or by a synonym."""
    return is_among(part, parts) or not parts.isdisjoint(SYNONYMS.get(part, ()))


def is_among(part: str, parts: frozenset[str]) -> bool:
    """As it is, in another form, or abbreviated."""
    if part in parts:
        return True
    mine = stem(part)
    return any(
        mine == theirs
        or (min(len(mine), len(theirs)) >= 3 and (mine.startswith(theirs) or theirs.startswith(mine)))
        for theirs in map(stem, parts)
    )
