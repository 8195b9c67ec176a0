"""Java as a run of words, each followed by its glue.

A word is a name, a keyword, a literal or `}`. Its glue is the punctuation and operators up to the next
word: `if (!a.isEmpty()) {` reads as `if` `(!`, `a` `.`, `isEmpty` `()){`. So a wrong operator or a lost
negation changes one glue, a wrong name changes one word, and layout changes nothing.

Everything is bytes, so that offsets are exact in any encoding that extends ASCII.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

# A literal that is never closed ends with its line or its file: giving up on it would be quadratic.
_LITERAL = (
    rb'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
    rb'|"(?:[^"\\\r\n]++|\\[^\r\n])*+"?'
    rb"|'(?:[^'\\\r\n]++|\\[^\r\n])*+'?"
)
_NUMBER = rb"0[xX](?:[pP][+-]|[\w.])*+|\.?\d(?:[eE][+-]|[\w.])*+"
_NAME = rb"@?(?:[\w$\x80-\xff]++|\\u++)++"
_COMMENT = rb"//[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_HEADER = rb"(?<![\w$\x80-\xff])(?:import|package)\s[\w$\x80-\xff\s.*]{1,500}+;"

# The lookahead lets the engine pass over most bytes without trying each alternative.
_NOT_CODE = re.compile(rb"""(?=["'/ip])(?:(%b)|%b|%b)""" % (_LITERAL, _COMMENT, _HEADER), re.DOTALL)
_WORD = re.compile(rb"(%b|%b|%b|\})" % (_NUMBER, _NAME, _LITERAL), re.DOTALL)
_LAYOUT = re.compile(rb"(%b)|\s++" % _LITERAL, re.DOTALL)
_GLUE_TOKEN = re.compile(rb"\.\.\.|->|::|\+\+|--|&&|\|\||(?:<<|>>>?|[-+*/%&|^!=<>])=?|\S")
_TO_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_WHITESPACE = b" \t\r\n\f"
# Bytes outside ASCII only separate sub-words, so the encoding of a file cannot change a score.
_SUB_WORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[!#-&(-/:-@\[-^{-~]")
_MOST_SUB_WORDS = 16
DEEPEST_NESTING = 200
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"([{}])")
_TO_STEPS = bytes.maketrans(b"([{}])", b"\1\1\1\xff\xff\xff")


class Words(NamedTuple):
    """Parallel lists with one entry for each word."""

    text: list[bytes]
    glue: list[bytes]
    starts: list[int]
    ends: list[int]


def blanks(text: bytes) -> bytes:
    """As many spaces, with the line ends kept."""
    return text.translate(_TO_BLANKS)


def only_code(source: bytes) -> bytes:
    """Blank the comments, imports and package line. Offsets and line numbers stay."""
    return _NOT_CODE.sub(lambda found: found[1] or blanks(found[0]), source)


def is_nested_too_deeply(source: bytes) -> bool:
    def depth(code: bytes) -> int:
        return max(accumulate(memoryview(code.translate(_TO_STEPS, _NOT_BRACKETS)).cast("b")), default=0)

    # Brackets in comments and texts are dropped only if it matters, which spares most files that time.
    return depth(source) > DEEPEST_NESTING and depth(_NOT_CODE.sub(b"", source)) > DEEPEST_NESTING


def comments(source: bytes) -> Iterator[re.Match[bytes]]:
    return (found for found in _NOT_CODE.finditer(source) if found[0].startswith(b"/"))


def split_words(code: bytes) -> Words:
    """Split the result of `only_code`."""
    parts = _WORD.split(code)
    offsets = list(accumulate(map(len, parts)))
    glue = [part.translate(None, _WHITESPACE) for part in parts[2::2]]
    return Words(parts[1::2], glue, offsets[0:-1:2], offsets[1::2])


def without_layout(code: bytes) -> bytes:
    """Without white space, except inside literals."""
    if b'"' in code or b"'" in code:
        return b"".join(filter(None, _LAYOUT.split(code)))
    return code.translate(None, _WHITESPACE)


def glue_tokens(glue: bytes) -> list[re.Match[bytes]]:
    return list(_GLUE_TOKEN.finditer(glue))


def tokens(code: bytes) -> list[bytes]:
    """Words and operators, one by one."""
    words = split_words(code)
    found = [token[0] for token in glue_tokens(code[: words.starts[0]] if words.text else code)]
    for word, glue in zip(words.text, words.glue, strict=True):
        found += [word, *(token[0] for token in glue_tokens(glue))]
    return found


def sub_words(word: bytes) -> str:
    """`getHTTPPort2` gives `get http port 2`."""
    return b" ".join(_SUB_WORD.findall(word)[:_MOST_SUB_WORDS]).lower().decode()


def is_text_literal(word: bytes) -> bool:
    return word.startswith((b'"', b"'"))
