"""A body as a flat run of steps: simple statements, and the headers of compound ones.

Steps are cut from the words, not from the tree, which makes them cheap enough for every method of a
project. Braces and `final` do not count, so adding or dropping them changes no step.
"""

from typing import NamedTuple
from zlib import crc32

from jitreview.java.file import JavaFile
from jitreview.java.members import Member

KEYWORDS = frozenset(
    b"assert break case catch class continue default do else finally for if instanceof new null return "
    b"super switch synchronized this throw try while yield }".split()
)
PRIMITIVES = frozenset(b"boolean byte char double float int long short void".split())
_HEADERS = frozenset((b"if", b"for", b"while"))
_NOT_COUNTED = (b"}", b"final")
_ENDS = b";{"
VARIABLE, LITERAL = b"v", b"0"


class Step(NamedTuple):
    # The positions of its words.
    words: list[int]
    # Three hashes, each blinder than the last: of the code; of the code without its variables and
    # literals; and of its keywords and punctuation alone.
    exact: int
    named: int
    shape: int


def is_literal(word: bytes) -> bool:
    return word[0] in b"\"'.0123456789" or word in (b"true", b"false")


def role(word: bytes, glue: bytes) -> bytes:
    """`VARIABLE` or `LITERAL`, or the word itself if it is a keyword, a type, a constant or a call."""
    if is_literal(word):
        return LITERAL
    is_kept = (
        glue[:1] == b"(" or word in KEYWORDS or word in PRIMITIVES or word[0] in b"@" or word[:1].isupper()
    )
    return word if is_kept else VARIABLE


def body_words(file: JavaFile, member: Member) -> range:
    """Empty for a member that is not a method or a constructor, or has no sound body."""
    is_sound = member.kind in ("method", "constructor") and not member.node.has_error
    body = member.node.child_by_field_name("body") if is_sound else None
    return file.words_in(range(*body.byte_range)) if body else range(0)


def steps_of(file: JavaFile, member: Member) -> list[Step]:
    text, glue = file.words.text, file.words.glue
    steps: list[Step] = []
    words: list[int] = []
    # Within the parentheses of an `if`, `for` or `while`, how many are open.
    depth = None
    for position in body_words(file, member):
        word, after = text[position], glue[position]
        if word in _HEADERS and depth is None:
            depth = 0
        if word not in _NOT_COUNTED:
            words.append(position)
        if depth is None:
            is_bare_else = word == b"else" and not after and text[position + 1] != b"if"
            ends = word == b"}" or b";" in after or b"{" in after or is_bare_else
        else:
            depth += after.count(b"(") - after.count(b")")
            ends = depth <= 0
        if ends:
            if words:
                steps.append(_step(text, glue, words))
            words, depth = [], None
    return steps


def _step(text: list[bytes], glue: list[bytes], words: list[int]) -> Step:
    exact, named, shape = list[bytes](), list[bytes](), list[bytes]()
    for position in words:
        word, after = text[position], glue[position]
        exact += (word, after)
        named += (role(word, after), after)
        shape += (word if word in KEYWORDS else VARIABLE, after)
    for parts in (exact, named, shape):
        parts[-1] = parts[-1].rstrip(_ENDS)
    return Step(words, crc32(b" ".join(exact)), crc32(b" ".join(named)), crc32(b" ".join(shape)))


def span_of_steps(file: JavaFile, first: Step, last: Step) -> range:
    """From the first word to the end of the last step's punctuation."""
    glue = file.glue_span(last.words[-1])
    return range(
        file.words.starts[first.words[0]], glue.start + len(file.code[glue.start : glue.stop].rstrip())
    )
