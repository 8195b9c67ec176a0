"""Three-address statements, control flow and dependences."""

import random
import time

import pytest

from jitreview.java.dependence import dependences
from jitreview.java.file import JavaFile
from jitreview.java.flow import basic_blocks
from jitreview.java.lowering import Bodies
from jitreview.java.statements import KINDS
from test_java import LEDGER, SYNTAX


def bodies_of(source):
    file = JavaFile(source if isinstance(source, bytes) else source.encode())
    bodies = Bodies(file)
    return [bodies.of(member) for member in file.members]


def body_of(code, parameters=""):
    return bodies_of(f"class A {{ long sum; String name() {{}} Object f({parameters}) {{ {code} }} }}")[-1]


def listing(body):
    return [str(it) for it in body.statements if it.kind not in ("entry", "exit", "parameter")]


def calls(body, indexes):
    return {
        body.statements[index].name.decode() for index in indexes if body.statements[index].kind == "call"
    }


def call(body, name):
    return next(i for i, it in enumerate(body.statements) if (it.kind, it.name) == ("call", name.encode()))


def next_calls(body, name):
    """The calls that can be the first to run after a call, and `exit` if the method can end first."""
    found, seen, pending = set(), set(), list(body.successors[call(body, name)])
    while pending:
        if (index := pending.pop()) not in seen:
            seen.add(index)
            if body.statements[index].kind in ("call", "exit"):
                found.add(body.statements[index].name.decode() or "exit")
            else:
                pending += body.successors[index]
    return " ".join(sorted(found))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("sum += n * 2f;", ["float $1 = binary *(n, 2f)", "long sum = binary +(sum, $1)"]),
        ("var s = name() + 1;", ["String $1 = call name(this)", "String s = binary +($1, 1)"]),
        ("int sum = 1; this.sum = sum;", ["int sum = copy(1)", "long sum = copy(sum)"]),
        ("{ int sum; } sum++;", ["int sum = declare", "long sum = binary +(sum, 1)"]),
        ("xs[n++] = null;", ["int $1 = copy(n)", "int n = binary +($1, 1)", "put(xs, $1, null)"]),
        ("o.x = xs[0];", ["String $1 = element(xs, 0)", "store x(o, $1)"]),
        ("var a = new int[n][];", ["int[][] a = array(n)"]),
        ("Map< ? extends A, B > m = new HashMap<>();", ["Map<?extends A,B> m = new HashMap"]),
        ("Math.abs((long) -1);", ["long $1 = cast long(-1)", "call abs(Math, $1)"]),
        ("for (var x : xs) g(x);", ["loop for", "String x = next(xs)", "call g(this, x)"]),
        (
            "g(x -> n, A::new);",
            ["? $1 = lambda", "return(n)", "? $2 = reference new(A)", "call g(this, $1, $2)"],
        ),
        (
            "if (o instanceof P(int x, Q(A y))) return y;",
            ["boolean $1 = instanceof P(o)", "int x = bind(o)", "A y = bind(o)", "branch($1)", "return(y)"],
        ),
        (
            "n = switch (o) { case A a -> 1; case null, default -> { yield 2; } };",
            [
                *("switch(o)", "case", "A a = bind(o)", "? $1 = copy(1)"),
                *("case default(null)", "? $1 = copy(2)", "jump yield", "int n = copy($1)"),
            ],
        ),
    ],
)
def test_typed_statements(code, expected):
    assert listing(body_of(code, "int n, Object o, String... xs")) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("if (a() && !b() || c()) d(); else e();", {"a": "b c", "b": "c d", "c": "d e", "d": "exit"}),
        ("for (a(); b(); c()) { if (d()) continue; e(); } f();", {"b": "d f", "d": "c e", "c": "b"}),
        ("do { a(); } while (b()); c();", {"a": "b", "b": "a c"}),
        ("while (true) { if (a()) break; } b();", {"a": "a b"}),
        (
            "x: while (a()) while (b()) { if (c()) continue x; if (d()) break x; }",
            {"c": "a d", "d": "b exit"},
        ),
        ("switch (a()) { case 1: b(); case 2: c(); break; case 3: d(); } e();", {"a": "b c d e", "b": "c"}),
        ("switch (a()) { case 1 -> b(); default -> c(); } d();", {"a": "b c", "b": "d"}),
        ("try { if (a()) throw x; b(); } catch (E e) { c(); } d();", {"a": "b c", "b": "d", "c": "d"}),
        ("try { return a(); } finally { b(); }", {"a": "b", "b": "exit"}),
        ("while (a()) try { b(); break; } finally { c(); } d();", {"b": "c", "c": "d"}),
        ("a(); b(() -> { return c(); }); d();", {"a": "b c", "c": "b"}),
    ],
)
def test_control_flow(code, expected):
    body = body_of(code)
    assert {name: next_calls(body, name) for name in expected} == expected


def test_basic_blocks_of_a_branch_form_a_diamond():
    blocks = basic_blocks(body_of("a(); if (b()) { c(); d(); } else e(); f();"))
    assert [block.successors for block in blocks] == [[1, 2], [3], [3], []]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("int x = a(); x = b(); use(x);", "b"),
        ("int x = a(); if (p) x = b(); use(x);", "ab"),
        ("int x = a(); while (p) { use(x); x = b(); }", "ab"),
        ("int x = a(); try { x = b(); x = c(); } catch (E e) { use(x); }", "ab"),
        ("{ int x = a(); } x = b(); { int x = c(); } use(x);", "b"),
        ("int x = a(); new B() { void run() { use(x); } };", "a"),
    ],
)
def test_data_dependence(code, expected):
    body = body_of(code)
    assert calls(body, dependences(body).data[call(body, "use")]) == set(expected)


def test_control_dependence():
    body = body_of("a(); if (p) { b(); if (q) return; } c(); while (r) d();")
    control = dependences(body).control

    def deciders(name):
        return [str(body.statements[index]) for index in control[call(body, name)]]

    assert [deciders(name) for name in "abcd"] == [
        ["entry"],
        ["branch(p)"],
        ["branch(p)", "branch(q)"],
        ["branch(r)"],
    ]


def assert_well_formed(body):
    assert [body.statements[end].kind for end in (0, -1)] == ["entry", "exit"]
    assert {statement.kind for statement in body.statements} <= set(KINDS)
    assert all(body.successors[:-1])
    assert sum(len(block.statements) for block in basic_blocks(body)) == len(body.statements)
    for statement, sources in zip(body.statements, dependences(body).data, strict=True):
        assigned = {body.statements[source].target for source in sources}
        assert (
            {it for it in statement.operands if it.kind == "temporary"} <= assigned <= {*statement.operands}
        )


@pytest.mark.parametrize("source", [*SYNTAX.values(), LEDGER], ids=[*SYNTAX, "ledger"])
def test_all_syntax_is_lowered(source):
    for body in bodies_of(source):
        assert_well_formed(body)


def test_damaged_code_is_lowered():
    chance = random.Random(1)
    for _ in range(60):
        start = chance.randrange(len(LEDGER))
        for body in bodies_of(LEDGER[:start] + LEDGER[start + chance.randrange(30) :]):
            assert_well_formed(body)


def test_layout_changes_nothing():
    other = LEDGER.replace(b"    ", b"\t").replace(b"\n", b"\r\n")
    assert list(map(listing, bodies_of(other))) == list(map(listing, bodies_of(LEDGER)))


@pytest.mark.parametrize(
    "code",
    [
        "if (n > 1) a(); else " * 2000 + "b();",
        "if (n > 1) {" * 1500 + "}" * 1500,
        "return b" + ".add(n)" * 3000 + ";",
        "return " + " && ".join(["p"] * 3000) + ";",
        "if (p) n += 1;" * 2000,
    ],
    ids=["else if", "nested", "chain", "conditions", "assignments"],
)
def test_huge_methods_are_quick(code):
    started = time.process_time()
    body = body_of(code, "int n")
    assert len(dependences(body).control) == len(body.statements) > 3000
    assert time.process_time() - started < 2
