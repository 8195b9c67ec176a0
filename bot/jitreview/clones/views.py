"""Four views of a method, a block or a class. Each is a bag of features, hashed into buckets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from jitreview.clones.digests import FILES_KEPT
from jitreview.java.file import JavaFile
from jitreview.java.flow import basic_blocks
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.productions import body_span, productions
from jitreview.java.statements import Body
from jitreview.java.steps import KEYWORDS, is_literal
from jitreview.java.words import sub_words

VIEWS = ("identifiers", "tree", "flow", "operations")
BUCKETS = 2**14
_CONTROL = ("branch", "loop", "next", "switch", "case", "jump", "return", "throw", "try", "catch", "finally")
# How many edges far a block of the control-flow graph looks for its label.
_FLOW_REACH = 2


class Views(NamedTuple):
    # In the order of VIEWS.
    bags: list[Counter[int]]
    # Hashes of the code without layout, and of the same without its names and literals.
    text: int
    shape: int


_bodies_of = lru_cache(FILES_KEPT)(Bodies)


def views_of(file: JavaFile, member: Member, span: range | None = None) -> Views:
    """Of a member's body, or of a part of it. A class is seen as all that it holds."""
    span = span or body_span(member.node)
    words = file.words_in(span)
    text, glue = file.words.text[words.start : words.stop], file.words.glue[words.start : words.stop]
    # The last glue leads on to code outside the span.
    glue[-1:] = [b""]
    inside = [member]
    if member.kind == "class":
        inside = [inner for inner in file.members if inner.span.start in span and inner.kind != "class"]
    bodies = list(map(_bodies_of(file).of, inside))
    features = (
        _identifiers(text),
        _tree(member, span),
        (feature for body in bodies for feature in _flow(body, span)),
        (feature for body in bodies for feature in _operations(body, span)),
    )
    return Views(
        [Counter(crc32(feature) % BUCKETS for feature in view) for view in features],
        crc32(b" ".join(text + glue)),
        crc32(b" ".join([word if word in KEYWORDS else b"v" for word in text] + glue)),
    )


def _identifiers(words: Iterable[bytes]) -> Iterator[bytes]:
    for word in words:
        if is_literal(word):
            yield b"<number>" if word[0] in b".0123456789" else b"<%b>" % word[:1].replace(b"f", b"t")
        elif word not in KEYWORDS:
            parts = sub_words(word).encode().split()
            yield b"=" + b"".join(parts)
            yield from parts


def _tree(member: Member, span: range) -> Iterator[bytes]:
    for kind, children in productions(member.node, span):
        if children:
            yield from (f"{kind}>{child}".encode() for child in children)
            yield f"{kind}:{' '.join(children)}".encode()


def _flow(body: Body, span: range) -> Iterator[bytes]:
    """Weisfeiler-Lehman labels of the basic blocks."""
    blocks = basic_blocks(body)
    kinds = [[body.statements[index].kind for index in block.statements] for block in blocks]
    labels = [" ".join(kind for kind in own if kind in _CONTROL).encode() for own in kinds]
    shown = [
        n
        for n, block in enumerate(blocks)
        if any(body.statements[at].start in span for at in block.statements)
    ]
    yield from (b"%b/%d" % (labels[n], len(kinds[n]).bit_length()) for n in shown)
    for _ in range(_FLOW_REACH):
        labels = [
            b"%x" % crc32(b",".join([label, *sorted(labels[n] for n in block.successors)]))
            for label, block in zip(labels, blocks, strict=True)
        ]
        yield from (labels[n] for n in shown)


def _operations(body: Body, span: range) -> Iterator[bytes]:
    statements = [statement for statement in body.statements if statement.start in span]
    operations = [b"%b %b" % (s.kind.encode(), _ascii(s.name)) for s in statements]
    yield from operations
    yield from (b"%b;%b" % pair for pair in pairwise(operations))
    for statement in statements:
        operands = " ".join(operand.kind for operand in statement.operands)
        yield b"%b=%b" % (_ascii(statement.type), f"{statement.kind}({operands})".encode())


def _ascii(text: bytes) -> bytes:
    """So that a file's encoding changes no feature."""
    return text if text.isascii() else text.decode("ascii", "ignore").encode()
