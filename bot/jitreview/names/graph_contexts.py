"""Meth2Seq's views of a method: its typed statements, and walks over its dependence graph."""

import random
from collections.abc import Iterator
from functools import lru_cache

from jitreview.java.dependence import dependences
from jitreview.java.lowering import Bodies
from jitreview.java.statements import Statement
from jitreview.names.contexts import Method
from jitreview.names.items import MASKED, Item, Role, detail_of, distinct_parts
from jitreview.names.spelling import Parts, parts_of

MOST_STATEMENTS = 14
MOST_PATHS = 8
LONGEST_PATH = 5

_bodies = lru_cache(maxsize=4)(Bodies)


def _names(method: Method, statement: Statement) -> Parts:
    if statement.name == method.name and statement.kind in ("call", "reference", "lambda"):
        return MASKED
    values = [value for value in (statement.target, *statement.operands) if value]
    named = [value.text for value in values if value.kind in ("field", "parameter", "local", "class")]
    return distinct_parts(map(parts_of, (statement.name, *named, statement.type)))


def statement_items(method: Method) -> Iterator[Item]:
    body = _bodies(method.file).of(method.member)
    acts = [statement for statement in body.statements[1:-1] if statement.kind != "parameter"]
    for statement in acts[: MOST_STATEMENTS // 2] + acts[MOST_STATEMENTS // 2 :][-MOST_STATEMENTS // 2 :]:
        target = statement.target.kind if statement.target else ""
        yield Item(
            Role.STATEMENT, detail_of(f"{statement.kind} {target}".encode()), _names(method, statement)
        )


def path_items(method: Method) -> Iterator[Item]:
    """Each walk goes from a statement to what it depends on. A larger graph gets more and longer ones."""
    body = _bodies(method.file).of(method.member)
    control, data = dependences(body)
    size, chance = len(body.statements), random.Random(len(body.statements))
    for walk in range(min(MOST_PATHS, size // 3)):
        # The first begins at the last statement, which usually holds the result.
        steps = [chance.randrange(1, size - 1) if walk else size - 2]
        while len(steps) < min(LONGEST_PATH, size // 2) and (
            sources := [index for index in data[steps[-1]] + control[steps[-1]] if index]
        ):
            steps.append(chance.choice(sources))
        kinds = " ".join(body.statements[index].kind for index in steps[:3])
        names = distinct_parts(_names(method, body.statements[index])[:3] for index in steps)
        yield Item(Role.PATH, detail_of(kinds.encode()), names)
