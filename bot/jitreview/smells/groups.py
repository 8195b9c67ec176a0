"""The groups of fields and methods in a class that could stand alone."""

from collections import Counter, defaultdict
from typing import NamedTuple

from jitreview.java.class_metrics import OBJECT_METHODS, accessed_field, state_of
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.metrics import accesses_of

# Two fields belong together if this share of the methods that use either uses both.
LEAST_LIKENESS = 0.5
LEAST_METHODS = 3


class Group(NamedTuple):
    """The most used field comes first; methods are in source order."""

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
    uses = [accesses_of(bodies.of(method)).own_fields.keys() & state for method in methods]
    users: dict[bytes, set[int]] = defaultdict(set)
    for number, used in enumerate(uses):
        for field in used:
            users[field].add(number)
    # A field that most methods use, such as a lock or a logger, says nothing of what belongs together.
    telling = sorted(
        (field for field in users if len(users[field]) <= 0.6 * len(methods)),
        key=lambda field: (-len(users[field]), field),
    )
    leaders: dict[bytes, bytes] = {}
    for field in telling:
        shared = Counter(
            leaders[other] for number in users[field] for other in uses[number] if leaders.get(other) == other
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

    def work(group: Group) -> int:
        return sum(not accessed_field(bodies.of(method)) for method in group.methods)

    fitting = [
        it for it in groups.values() if work(it) >= LEAST_METHODS and len(it.methods) <= 0.7 * len(methods)
    ]
    return sorted(fitting, key=lambda group: -work(group) * len(group.fields))
