"""Edited copies of a method, as people make them: reformatted, renamed, with statements added or dropped."""

from collections.abc import Callable, Sequence
from random import Random

from jitreview.java.file import JavaFile
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.steps import VARIABLE, body_words, is_literal, role, steps_of

_NAMES = b"item value result current next entry node count index data source target state part other".split()


def alone(method: bytes) -> tuple[JavaFile, Member] | None:
    """A method's text parsed in a class of its own; None if it is not one sound method with a body."""
    file = JavaFile(b"class Holder {\n%b\n}\n" % method)
    return (file, file.members[1]) if len(file.members) == 2 and body_words(file, file.members[1]) else None


def _rewritten(method: bytes, replace: Callable[[bytes, bytes, bytes], bytes]) -> bytes:
    """`replace` is given each word, with the glue before and after it."""
    file = JavaFile(method)
    pieces, done = [], 0
    for at, (word, glue, start, end) in enumerate(zip(*file.words, strict=True)):
        pieces += [method[done:start], replace(word, file.words.glue[at - 1] if at else b"", glue)]
        done = end
    return b"".join([*pieces, method[done:]])


def reformatted(method: bytes) -> bytes:
    """Without comments and indentation, and with a line for each word."""
    file = JavaFile(method)
    words, code = file.words, file.code
    ends = [*words.starts[1:], len(code)]
    return b"\n".join(
        code[start:end].strip() for start, end in zip([0, *words.starts[1:]], ends, strict=True)
    )


def with_renamed_locals(method: bytes, random: Random) -> bytes:
    parsed = alone(method)
    if not parsed:
        return method
    targets = (statement.target for statement in Bodies(parsed[0]).of(parsed[1]).statements)
    old = sorted({target.text for target in targets if target and target.is_local})
    new = {name: b"%b%d" % (random.choice(_NAMES), number) for number, name in enumerate(old)}

    def replace(word: bytes, before: bytes, after: bytes) -> bytes:
        is_selected = before.endswith((b".", b"::")) and not before.endswith(b"...")
        return word if is_selected or after.startswith(b"(") else new.get(word, word)

    return _rewritten(method, replace)


def with_other_names(method: bytes, random: Random) -> bytes:
    """Some of its literals, types and calls are replaced throughout."""
    chosen: dict[bytes, bytes] = {}

    def replace(word: bytes, _: bytes, after: bytes) -> bytes:
        if is_literal(word):
            other = b'"other"' if word.startswith(b'"') else b"7"
        elif role(word, after) != VARIABLE and word.isalpha() and not word.islower():
            other = word[:1] + random.choice(_NAMES).title()
        else:
            return word
        return chosen.setdefault(word, other if random.random() < 0.2 else word)

    return _rewritten(method, replace)


def simple_statements(method: bytes) -> list[range]:
    """The spans of the statements that stand by themselves in a block."""
    parsed = alone(method)
    if not parsed:
        return []
    file, member = parsed
    spans = []
    for step in steps_of(file, member):
        first, last = step.words[0], step.words[-1]
        start, stop = file.words.starts[first], file.code.find(b";", file.words.ends[last]) + 1
        text = file.code[start:stop]
        stands_alone = file.words.glue[first - 1].endswith((b";", b"{")) and file.words.glue[last].endswith(
            b";"
        )
        if (
            stands_alone
            and text.count(b"(") == text.count(b")")
            and not text.startswith((b"case", b"default"))
        ):
            spans.append(range(start - member.span.start, stop - member.span.start))
    return spans


def with_statement_added(method: bytes, statements: Sequence[bytes], random: Random) -> bytes:
    places = simple_statements(method)
    at = random.choice(places).start if places and statements else None
    return method if at is None else b"%b%b\n%b" % (method[:at], random.choice(statements), method[at:])


def with_statement_dropped(method: bytes, random: Random) -> bytes:
    places = simple_statements(method)
    span = random.choice(places) if places else range(0)
    return method[: span.start] + method[span.stop :]
