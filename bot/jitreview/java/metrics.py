"""The metrics of a method. docs/metrics.md defines each one."""

import re
from collections import Counter
from typing import NamedTuple

from jitreview.java.declarations import size_of
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.statements import Body, Value

ACCESSOR_NAME = re.compile(rb"(?:get|is|has|set)(?![a-z])")
_SELECTING = ("call", "load", "store", "reference")
# Bytes beyond ASCII would count differently in each encoding.
_INVISIBLE = bytes(range(33)) + bytes(range(127, 256))


class MethodMetrics(NamedTuple):
    lines: int
    code_lines: int
    words: int
    distinct_words: int
    characters: int
    semicolons: int
    strings: int
    ifs: int
    creations: int
    operations: int
    complexity: int
    nesting: int
    parameters: int
    variables: int
    loops: int
    cases: int
    catches: int
    lambdas: int
    calls: int
    callees: int
    own_accesses: int
    foreign_accesses: int
    foreign_data: int
    providers: int
    envy: int


class Accesses(NamedTuple):
    """What a method touches, and how often."""

    own_fields: Counter[bytes]
    own_methods: Counter[bytes]
    # For each variable, the names of the fields and methods selected from it.
    foreign: dict[Value, Counter[bytes]]
    # The fields of other objects and their accessors, each with the text of what it was selected from.
    foreign_data: set[tuple[bytes, bytes]]


def accesses_of(body: Body) -> Accesses:
    found = Accesses(Counter(), Counter(), {}, set())
    for kind, name, operands, target, _ in body.statements:
        for value in (*operands, target):
            if value and value.kind == "field" and not value.text.isupper():
                found.own_fields[value.text] += 1
        if kind not in _SELECTING:
            continue
        holder = operands[0]
        if holder.kind == "this":
            found.own_methods[name] += 1
        elif holder.kind not in ("class", "constant") and not holder.text.isupper() and name != b"length":
            is_variable = holder.kind != "temporary"
            if is_variable:
                found.foreign.setdefault(holder, Counter())[name] += 1
            if kind in ("load", "store") or ACCESSOR_NAME.match(name):
                found.foreign_data.add((holder.text if is_variable else b"", name))
    return found


def complexity_of(body: Body) -> int:
    return 1 + sum(
        kind in ("branch", "next", "catch") or (kind == "case" and not name)
        for kind, name, _, _, _ in body.statements
    )


def count_text(file: JavaFile, span: range) -> dict[str, int]:
    """The metrics that methods and classes share."""
    size, positions = size_of(file, span), file.words_in(span)
    words = Counter(file.words.text[positions.start : positions.stop])
    return {
        "lines": len(file.lines_of(span)),
        "code_lines": size.code_lines,
        "words": size.words,
        "distinct_words": len(words),
        "characters": len(file.code[span.start : span.stop].translate(None, _INVISIBLE)),
        "semicolons": b"".join(file.words.glue[positions.start : positions.stop]).count(b";"),
        "strings": sum(count for word, count in words.items() if word.startswith(b'"')),
        "ifs": words[b"if"],
        "creations": words[b"new"],
    }


def _nesting(file: JavaFile, span: range) -> int:
    positions, depth, deepest = file.words_in(span), 0, 0
    for position in positions[:-1]:
        depth += file.words.glue[position].count(b"{") - (file.words.text[position] == b"}")
        deepest = max(depth, deepest)
    return deepest


def measure_method(file: JavaFile, member: Member, body: Body) -> MethodMetrics:
    kinds = Counter(statement.kind for statement in body.statements)
    accesses = accesses_of(body)
    targets = {statement.target for statement in body.statements if statement.target}
    parameters = member.node.child_by_field_name("parameters")
    return MethodMetrics(
        **count_text(file, member.span),
        operations=len(body.statements) - 2 - kinds["parameter"],
        complexity=complexity_of(body),
        nesting=_nesting(file, member.span),
        parameters=parameters.named_child_count if parameters else 0,
        variables=sum(target.kind == "local" for target in targets),
        loops=kinds["loop"],
        cases=kinds["case"],
        catches=kinds["catch"],
        lambdas=kinds["lambda"],
        calls=kinds["call"] + kinds["new"],
        callees=len({it.name for it in body.statements if it.kind in ("call", "new")}),
        own_accesses=accesses.own_fields.total() + accesses.own_methods.total(),
        foreign_accesses=sum(names.total() for names in accesses.foreign.values()),
        foreign_data=len(accesses.foreign_data),
        providers=len(accesses.foreign),
        envy=max((names.total() for names in accesses.foreign.values()), default=0),
    )
