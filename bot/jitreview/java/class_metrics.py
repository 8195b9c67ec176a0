"""The metrics of a class. docs/metrics.md defines each one."""

from collections import defaultdict
from typing import NamedTuple

from jitreview.java.declarations import form_of, modifiers, supertypes
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.metrics import accesses_of, complexity_of, count_text
from jitreview.java.statements import Body

OBJECT_METHODS = ("equals", "hashCode", "toString", "clone")
_INTERFACES = ("interface", "annotation")


class ClassMetrics(NamedTuple):
    lines: int
    code_lines: int
    words: int
    distinct_words: int
    characters: int
    semicolons: int
    strings: int
    ifs: int
    creations: int
    methods: int
    fields: int
    constants: int
    public_fields: int
    constructors: int
    nested_classes: int
    getters: int
    setters: int
    working_methods: int
    static_methods: int
    private_methods: int
    overrides: int
    complexity: int
    most_complexity: int
    working_operations: int
    callees: int
    coupling: int
    foreign_data: int
    tight_cohesion: float
    lack_of_cohesion: float
    accessor_share: float
    exposed_share: float
    is_interface: int
    is_enum: int
    is_abstract: int
    extends: int
    implements: int


def accessed_field(body: Body) -> tuple[str, bytes] | None:
    """`get` or `set` with the field, for a method that does nothing else."""
    steps = [statement for statement in body.statements[1:-1] if statement.kind != "parameter"]
    shape = [(step.kind, *(value.kind for value in step.operands)) for step in steps[:3]]
    if shape == [("return", "field")]:
        return "get", steps[0].operands[0].text
    if shape in ([("copy", "parameter")], [("copy", "parameter"), ("return", "this")]):
        target = steps[0].target
        return ("set", target.text) if target and target.kind == "field" else None
    return None


def state_of(bodies: Bodies, member: Member) -> set[bytes]:
    """The fields of a class that are not constants."""
    file = bodies.outline.file
    return {
        name
        for name, field in bodies.outline.fields(member.symbol).items()
        if form_of(member) not in _INTERFACES and not field.is_enum_constant
        if not (field.member and {b"static", b"final"} <= modifiers(file, field.member))
    }


def _cohesion(uses: list[set[bytes]], fields: int) -> tuple[float, float]:
    """TCC and LCOM5, given the fields that each method uses."""
    if len(uses) < 2 or not fields:
        return 0.0, 0.0
    users: dict[bytes, int] = defaultdict(int)
    for number, used in enumerate(uses):
        for field in used:
            users[field] |= 1 << number
    pairs = 0
    for used in filter(None, uses):
        partners = 0
        for field in used:
            partners |= users[field]
        pairs += partners.bit_count() - 1
    methods = len(uses)
    return pairs / (methods * (methods - 1)), (methods - sum(map(len, uses)) / fields) / (methods - 1)


def measure_class(bodies: Bodies, member: Member) -> ClassMetrics:
    file, members = bodies.outline.file, bodies.outline.members.get(member.symbol, [])
    declared = bodies.outline.fields(member.symbol)
    state = state_of(bodies, member)
    owners = [declared[name].member for name in state]
    public = {name for name, it in zip(state, owners, strict=True) if it and b"public" in modifiers(file, it)}

    methods = [it for it in members if it.kind == "method"]
    constructors = [it for it in members if it.kind == "constructor"]
    code = [bodies.of(it) for it in (*methods, *constructors)]
    accesses, complexities = list(map(accesses_of, code)), list(map(complexity_of, code))
    roles = [accessed_field(body) for body in code[: len(methods)]]
    verbs = [role[0] for role in roles if role]
    working = [
        body
        for method, role, body in zip(methods, roles, code, strict=False)
        if not role and method.name not in OBJECT_METHODS
    ]
    method_flags = [modifiers(file, method) for method in methods]
    uses = [it.own_fields.keys() & state for it in accesses[: len(methods)]]
    tight, lack = _cohesion(uses, len(state))
    words = file.words_in(member.span)
    names = set(file.words.text[words.start : words.stop])
    return ClassMetrics(
        **count_text(file, member.span),
        methods=len(code),
        fields=len(declared),
        constants=len(declared) - len(state),
        public_fields=len(public),
        constructors=len(constructors),
        nested_classes=sum(it.kind == "class" for it in members),
        getters=verbs.count("get"),
        setters=verbs.count("set"),
        working_methods=len(working),
        static_methods=sum(b"static" in it for it in method_flags),
        private_methods=sum(b"private" in it for it in method_flags),
        overrides=sum(b"@Override" in it for it in method_flags),
        complexity=sum(complexities),
        most_complexity=max(complexities, default=0),
        working_operations=sum(it.kind != "parameter" for body in working for it in body.statements[1:-1]),
        callees=len({it.name for body in code for it in body.statements if it.kind in ("call", "new")}),
        coupling=sum(name[:1].isupper() and not name.isupper() for name in names),
        foreign_data=len({name for it in accesses for _, name in it.foreign_data}),
        tight_cohesion=tight,
        lack_of_cohesion=lack,
        accessor_share=len(verbs) / max(len(methods), 1),
        exposed_share=len(state & (public | {role[1] for role in roles if role})) / max(len(state), 1),
        is_interface=int(form_of(member) in _INTERFACES),
        is_enum=int(form_of(member) == "enum"),
        is_abstract=int(b"abstract" in modifiers(file, member)),
        extends=len(supertypes(file, member, "extends")),
        implements=len(supertypes(file, member, "implements")),
    )
