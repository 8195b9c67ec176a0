"""The hidden first line by which a later run knows a comment. Open pull requests store it: keep reading v1.

<!-- jitreview:v1 summary -->
<!-- jitreview:v1 review FINGERPRINT... -->     the findings that the review was sent with
<!-- jitreview:v1 finding RULE FINGERPRINT -->
<!-- jitreview:v1 fixed RULE FINGERPRINT -->
"""

import re
from typing import Literal, NamedTuple

Kind = Literal["summary", "review", "finding", "fixed"]

# Only at the very start: further down it could be quoted code.
_MARKER = re.compile(r"<!-- jitreview:v1 (\w+)((?: [\w-]+)*) -->\s*")


class Marked(NamedTuple):
    kind: str
    words: list[str]
    text: str


def mark(kind: Kind, text: str, *words: str) -> str:
    return f"<!-- {' '.join(['jitreview:v1', kind, *words])} -->\n\n{text}"


def read_marker(body: str) -> Marked | None:
    found = _MARKER.match(body)
    return Marked(found[1], found[2].split(), body[found.end() :].strip()) if found else None
