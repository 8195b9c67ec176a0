"""Makes text from a repository stay text in GitHub's Markdown.

A backslash stops emphasis, but not a mention, a reference or a bare link: GitHub finds those in the rendered
page, everywhere but in code. So whatever is not a plain word is set as code.
"""

import re
from itertools import count, groupby

from jitreview.wording import printable

# Besides keeping an entry short, this keeps a delimiter under the 80 backticks that GitHub's parser counts.
LONGEST_TEXT = 1000

_BACKTICKS = re.compile(r"`+")
_PIECES = re.compile(r"`([^`]+)`|( +|[^ `]+|`)")
_WORD = r"(?:\d+(?:\.\d+)+|[^\W_]+)"
_PLAIN = re.compile(rf" +|(?!.*(?i:gh-\d|www\.))\(?(?:'?{_WORD}(?:[-',/]{_WORD})*)?[%'),.;?]*:?")
_LIST_MARKER = re.compile(r"^(\d+)([.)])(?= |$)")


def _shortened(text: str) -> str:
    text = printable(text)
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"


def code(text: str) -> str:
    """A code span that shows exactly `text`, on one line."""
    text = _shortened(text) or " "
    taken = {len(run) for run in _BACKTICKS.findall(text)}
    delimiter = "`" * next(length for length in count(1) if length not in taken)
    padding = " " if text.strip() and {text[0], text[-1]} & {"`", " "} else ""
    return delimiter + padding + text + padding + delimiter


def prose(text: str) -> str:
    """A sentence in which backticks enclose code. It is safe even if the code has backticks of its own."""
    pieces = [
        (bool(quoted) or not _PLAIN.fullmatch(other), quoted or other)
        for quoted, other in _PIECES.findall(_shortened(text).strip())
    ]
    # Two spans that touched would be read as one with a longer delimiter.
    runs = [(is_code, "".join(piece for _, piece in run)) for is_code, run in groupby(pieces, lambda p: p[0])]
    return _LIST_MARKER.sub(r"\1\\\2", "".join(code(run) if is_code else run for is_code, run in runs))


def fenced(label: str, lines: list[str]) -> str:
    longest = max((len(run) for line in lines for run in _BACKTICKS.findall(line)), default=0)
    fence = "`" * max(3, longest + 1)
    return "\n".join([fence + label, *lines, fence])
