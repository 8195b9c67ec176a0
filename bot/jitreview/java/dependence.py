"""What each statement of a method depends on: the branches that decide whether it runs, and its data."""

from collections import defaultdict
from typing import NamedTuple

from jitreview.java.statements import Body, Value

# A thousand lines of `if (a) sum += b;` would otherwise make half a million edges.
MOST_DEFINITIONS = 32


class Dependences(NamedTuple):
    """For each statement, the indexes of those that it depends on."""

    # What always runs depends on `entry`.
    control: list[list[int]]
    # The statements whose results it may read. A field's value may also come from outside the method.
    data: list[list[int]]


def dependences(body: Body) -> Dependences:
    return Dependences(control_dependences(body), data_dependences(body))


def control_dependences(body: Body) -> list[list[int]]:
    """Ferrante, Ottenstein and Warren's: from each way out of a branch, up to where the ways meet."""
    meets = _post_dominators(body)
    deciders: list[list[int]] = [[] for _ in body.statements]
    for index, following in enumerate(body.successors):
        for statement in following:
            while statement not in (meets[index], meets[statement]) and deciders[statement][-1:] != [index]:
                deciders[statement].append(index)
                statement = meets[statement]
    return deciders


def _post_dominators(body: Body) -> list[int]:
    """For each statement, the nearest one on every path from it to `exit` (Cooper, Harvey and Kennedy)."""
    last, before = len(body.statements) - 1, body.predecessors()
    # `entry` counts as a branch around the whole method, and an endless loop as having a way out.
    leaving, seen, order = {0}, {last}, list[int]()
    for root in (*before[last], *reversed(range(last))):
        if root in seen:
            continue
        if last not in body.successors[root]:
            leaving.add(root)
        seen.add(root)
        path = [(root, iter(before[root]))]
        while path:
            unseen = next((index for index in path[-1][1] if index not in seen), None)
            if unseen is None:
                order.append(path.pop()[0])
            else:
                seen.add(unseen)
                path.append((unseen, iter(before[unseen])))
    rank = {index: place for place, index in enumerate([*order, last])}
    meets, changed = [-1] * last + [last], True
    while changed:
        changed = False
        for index in reversed(order):
            known = [last] if index in leaving else [it for it in body.successors[index] if meets[it] >= 0]
            meet = known[0]
            for other in known[1:]:
                while meet != other:
                    if rank[meet] < rank[other]:
                        meet = meets[meet]
                    else:
                        other = meets[other]
            changed |= meets[index] != meet
            meets[index] = meet
    return meets


def data_dependences(body: Body) -> list[list[int]]:
    """By reaching definitions, held as one bit for each statement that assigns a variable."""
    temporaries: dict[Value, list[int]] = defaultdict(list)
    variables: dict[Value, int] = defaultdict(int)
    bits: dict[int, int] = {}
    for index, (_, _, _, target, _) in enumerate(body.statements):
        if target and target.kind == "temporary":
            temporaries[target].append(index)
        elif target:
            bits[index] = 1 << len(bits)
            variables[target] |= bits[index]

    reaching, changed = [0] * len(body.statements), True
    while changed:
        changed = False
        for index, (statement, following, handler) in enumerate(zip(*body, strict=True)):
            after = reaching[index]
            if handler is not None:
                reaching[handler] |= after
            if index in bits and statement.target:
                after = after & ~variables[statement.target] | bits[index]
            for successor in following:
                merged = reaching[successor] | after
                changed |= successor <= index and merged != reaching[successor]
                reaching[successor] = merged

    definitions, data = list(bits), []
    for statement, visible in zip(body.statements, reaching, strict=True):
        sources = set[int]()
        for operand in statement.operands:
            sources.update(temporaries.get(operand, ()))
            found = visible & variables.get(operand, 0)
            for _ in range(min(found.bit_count(), MOST_DEFINITIONS)):
                latest = found.bit_length() - 1
                sources.add(definitions[latest])
                found ^= 1 << latest
        data.append(sorted(sources))
    return data
