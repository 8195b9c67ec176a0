"""The groups of fields and methods in a class that could stand alone."""

from collections import Counter, defaultdict
from typing import NamedTuple

from jitreview.java.class_metrics import OBJECT_METHODS, accessed_field, state_of
from jitreview.java.declarations import modifiers
from jitreview.java.file import JavaFile
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.metrics import Accesses, accesses_of

# Two fields belong together if this share of the methods that use either uses both.
LEAST_LIKENESS = 0.5
LEAST_METHODS = 3


class Group(NamedTuple):
    fields: list[bytes]
    methods: list[Member]


def groups_of(bodies: Bodies, member: Member) -> list[Group]:
    """Largest first. None holds most of the class, since moving that would split nothing."""
    state = state_of(bodies, member)
    methods = [
        method
        for method in bodies.outline.members.get(member.symbol, ())
        if method.kind == "method" and method.name not in OBJECT_METHODS
    ]
    accesses = [accesses_of(bodies.of(method)) for method in methods]
    uses = [it.own_fields.keys() & state for it in accesses]
    users: dict[bytes, set[int]] = defaultdict(set)
    for number, used in enumerate(uses):
        for field in sorted(used):
            users[field].add(number)

    def work(group: Group) -> int:
        return sum(not accessed_field(bodies.of(method)) for method in group.methods)

    def fits(group: Group) -> bool:
        return work(group) >= LEAST_METHODS and len(group.methods) <= 0.7 * len(methods)

    groups = list(filter(fits, _around_fields(methods, uses, users)))
    if not groups:
        for family in _families(bodies.outline.file, methods, accesses):
            fields = {field for number in family for field in uses[number] if users[field] <= family}
            groups.append(Group(sorted(fields), [methods[number] for number in sorted(family)]))
    return sorted(filter(fits, groups), key=lambda group: -work(group) * max(len(group.fields), 1))


def _around_fields(
    methods: list[Member], uses: list[set[bytes]], users: dict[bytes, set[int]]
) -> list[Group]:
    # A field that most methods use, such as a lock or a logger, says nothing of what belongs together.
    telling = [field for field in users if len(users[field]) <= 0.6 * len(methods)]
    leaders: dict[bytes, bytes] = {}
    for field in sorted(telling, key=lambda field: (-len(users[field]), field)):
        shared = Counter(
            other for number in users[field] for other in uses[number] if leaders.get(other) == other
        )
        likeness = {other: both / len(users[field] | users[other]) for other, both in sorted(shared.items())}
        closest = max(likeness, key=likeness.__getitem__, default=field)
        leaders[field] = closest if likeness.get(closest, 0) >= LEAST_LIKENESS else field

    groups = {leader: Group([], []) for leader in leaders.values()}
    for field, leader in leaders.items():
        groups[leader].fields.append(field)
    for method, used in zip(methods, uses, strict=True):
        ballots = Counter(leaders[field] for field in sorted(used) if field in leaders)
        for leader, count in ballots.most_common(1):
            if 2 * count > ballots.total():
                groups[leader].methods.append(method)
    return list(groups.values())


def _families(file: JavaFile, methods: list[Member], accesses: list[Accesses]) -> list[set[int]]:
    """Each method with the private helpers that only it calls, and theirs in turn."""
    callers: dict[str, set[str]] = defaultdict(set)
    for method, used in zip(methods, accesses, strict=True):
        for name in used.own_methods:
            callers[name.decode(errors="replace")].add(method.name)
    masters = {}
    for method in methods:
        others = callers[method.name] - {method.name}
        if len(others) == 1 and b"private" in modifiers(file, method):
            masters[method.name] = others.pop()
    families: dict[str, set[int]] = defaultdict(set)
    for number, method in enumerate(methods):
        head, seen = method.name, set()
        while head in masters and head not in seen:
            seen.add(head)
            head = masters[head]
        families[head].add(number)
    return list(families.values())
