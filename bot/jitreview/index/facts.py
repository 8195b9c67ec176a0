"""What the index knows of one version of one file. Nothing in it depends on the file's path."""

from functools import lru_cache
from typing import NamedTuple

from jitreview.clones.sketch import Sketch, steps_if_large
from jitreview.java.file import JavaFile
from jitreview.java.generated import is_generated
from jitreview.java.members import Member
from jitreview.java.steps import KEYWORDS, body_words, is_literal
from jitreview.java.words import sub_words


class Declaration(NamedTuple):
    kind: str
    name: str
    symbol: str
    line: int
    end_line: int
    # Of the names in the body, in source order and separated by spaces.
    sub_tokens: str
    # The methods and constructors that the body calls or refers to, by their simple names.
    calls: list[str]


class Facts(NamedTuple):
    declarations: list[Declaration]
    # By the method's number among the file's members.
    sketches: dict[int, Sketch]


NO_FACTS = Facts([], {})


def facts_of(file: JavaFile) -> Facts:
    members = [] if is_generated(file.source) else file.members
    return Facts(
        [_declaration(file, member) for member in file.members],
        {number: Sketch.of(steps) for number, m in enumerate(members) if (steps := steps_if_large(file, m))},
    )


@lru_cache(maxsize=2**16)
def _sub_tokens(word: bytes) -> str:
    return "" if word in KEYWORDS or is_literal(word) else sub_words(word)


def _declaration(file: JavaFile, member: Member) -> Declaration:
    text, glue = file.words.text, file.words.glue
    body, lines = body_words(file, member), file.lines_of(member.span)
    calls = {text[at]: None for at in body if glue[at][:1] == b"(" or glue[at - 1][-2:] == b"::"}
    return Declaration(
        member.kind,
        member.name,
        member.symbol,
        lines[0],
        lines[-1],
        " ".join(filter(None, map(_sub_tokens, text[body.start : body.stop]))),
        [name.decode(errors="replace") for name in calls if _sub_tokens(name)],
    )
