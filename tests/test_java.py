"""Words, members and syntax errors."""

import random

import javalang
import pytest

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import FileChange
from jitreview.changes.diff import Hunk
from jitreview.java.file import JavaFile
from jitreview.java.words import only_code, split_words
from repositories import ROOT

LEDGER = (ROOT / "tests/fixtures/Ledger.java").read_bytes()


def in_method(statement):
    return f"class A {{ Object f(Object o, int n) {{ {statement} }} }}"


SYNTAX = {
    "switch expression": in_method("return switch (n) { case 1, 2 -> 2; default -> { yield 3; } };"),
    "text block": in_method('return """\n  a "b" // c\n  \\""" /* d\n  """;'),
    "record": "record P<T>(T x, int... y) implements Q { P { check(x); } }",
    "sealed": "sealed interface S permits A, B {} non-sealed class A implements S {}",
    "guard": in_method(
        "return switch (o) { case String s when s.isEmpty() -> 1; case null, default -> 2; };"
    ),
    "record pattern": in_method("return o instanceof P(int x, _) && o instanceof final int i;"),
    "qualified record pattern": in_method("return o instanceof S.P(int x, a.b.S.Q(var y));"),
    "qualified case": in_method("return switch (o) { case S.P(final int x) -> x; default -> 0; };"),
    "final case": in_method("return switch (o) { case final String s -> 1; default -> 0; };"),
    "several patterns": in_method("return switch (o) { case X _, Y _, Z(_) -> 1; default -> 0; };"),
    "annotated varargs": "class A { void f(String @a.Nullable @Size(max = 2) ... xs) {} }",
    "module import": "import module java.base;\nclass A {}",
    "statements before super": "class A { A(int n) { f(n); super(); } A() { int n = 1; this(n); } }",
    "escape in a name": "class A { int caf\\u00e9 = 1; char c = '\\u0041'; }",
    "names beyond ASCII": "class Größe { int 名前 = 'é'; }",
    "compact source file": 'String greeting = "hi";\nvoid main() { IO.println(greeting); }',
    "module": "open module a.b { requires transitive c.d; exports e to f; }",
    "annotated package": "@Deprecated @Uses(A.class)\npackage a.b;\nimport c.Uses;\n",
    "old Mac line ends": "class A { // one\r int a;\r}\r\x1a",
    "long concatenation": in_method("return " + " + ".join(['"a"'] * 3000) + ";"),
    "empty": "",
}


@pytest.mark.parametrize("source", SYNTAX.values(), ids=SYNTAX)
def test_valid_java_parses_whole(source):
    file = JavaFile(source.encode())
    assert (file.broken, file.root.has_error) == ([], False)


def test_words_and_their_glue():
    source = b'import a.B;\n@Ann if (!a.b() /* no */\n  && n<=1.5e-3) { s = "x//y" + \'"\'; }'
    words = split_words(only_code(source))
    assert list(zip(words.text, words.glue, strict=True)) == [
        (b"@Ann", b""),
        (b"if", b"(!"),
        (b"a", b"."),
        (b"b", b"()&&"),
        (b"n", b"<="),
        (b"1.5e-3", b"){"),
        (b"s", b"="),
        (b'"x//y"', b"+"),
        (b"'\"'", b";"),
        (b"}", b""),
    ]
    assert [source[start:end] for start, end in zip(words.starts, words.ends, strict=True)] == words.text


def test_only_lines_of_code_count():
    source = """package a;
        import static b.C.*;
        /** Doc
         words. */
        class A { // why

            int important = f(
                1
            );
            /* a */ String packaged = "/*";
        }"""
    file = JavaFile(source.encode())
    assert [line for line in range(1, 13) if file.is_code(line)] == [5, 7, 8, 10]


def test_members_agree_with_another_parser():
    kinds = (
        javalang.tree.MethodDeclaration,
        javalang.tree.ConstructorDeclaration,
        javalang.tree.TypeDeclaration,
    )
    expected = [
        ".".join(part.name for part in (*path, node) if isinstance(part, kinds))
        for path, node in javalang.parse.parse(LEDGER.decode())
        if isinstance(node, kinds)
    ]
    found = [
        member.symbol for member in JavaFile(LEDGER).members if member.kind not in ("field", "initializer")
    ]
    assert len(found) > 10
    assert found == expected


def sound_methods(file):
    return {
        member.symbol
        for member in file.members
        if member.kind == "method" and not any(set(member.span) & set(span) for span in file.broken)
    }


def test_a_lost_token_costs_only_the_method_that_held_it():
    whole = JavaFile(LEDGER)
    methods = [member for member in whole.members if member.kind == "method"]
    cuts = [(member, at) for member in methods for at in member.span if whole.code[at] in b'{}();"']
    assert len(cuts) > 100
    for member, at in cuts:
        file = JavaFile(LEDGER[:at] + b" " + LEDGER[at + 1 :])
        assert sound_methods(whole) - sound_methods(file) == {member.symbol}, whole.line_of(at)


def test_an_error_in_code_without_indentation_costs_one_member():
    file = JavaFile(b"class A {\nvoid a() {\nint x = ;\n}\nvoid b() {\nrun();\n}\n}\n")
    assert sound_methods(file) == {"A.b"}


def test_a_lost_last_brace_costs_no_method():
    assert sound_methods(JavaFile(LEDGER.rstrip()[:-1])) == sound_methods(JavaFile(LEDGER))


def test_a_syntax_error_is_named_and_the_rest_is_reviewed(repo):
    repo.stage({"A.java": "class A {\n  void a() {\n    if (x) {\n  }\n\n  void b() {\n    run();\n  }\n}\n"})
    review = repo.review()
    assert sorted(line["line"] for line in review["lines"]) == [1, 6, 7]
    assert review["skipped"] == [{"path": "A.java", "reason": "syntax error: lines 2-4 not reviewed"}]


def test_an_old_syntax_error_elsewhere_goes_unmentioned(repo):
    source = "class A {\n  void a() {\n    int = ;\n  }\n\n  void b() {\n    run();\n  }\n}\n"
    repo.commit({"A.java": source})
    repo.stage({"A.java": source.replace("run", "walk")})
    review = repo.review()
    assert ([line["line"] for line in review["lines"]], review["skipped"]) == ([7], [])


def test_mangled_files_keep_every_line_accounted_for():
    chance = random.Random(3)
    for _ in range(150):
        source = bytearray(LEDGER)
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(source))
            source[at : at + chance.randint(0, 40)] = chance.choice(
                [b"", b"{", b"}", b'"', b"/*", b"\xff", b"("]
            )
        lines = range(1, source.count(b"\n") + 2)
        file = ChangedFile(FileChange("A.java", "A.java", LEDGER, bytes(source), [Hunk(range(1, 9), lines)]))
        lost = {line for line in lines if file.new.is_code(line)} - set(file.added_lines)
        assert not lost or file.unparsed()
        assert all(old or new for old, new in file.touched_members())


def touched(repo, old, new):
    repo.commit({"Cart.java": old})
    repo.stage({"Cart.java": new})
    return [
        (
            entry["symbol"],
            *(side and (side["line"], side["end_line"]) for side in (entry["old"], entry["new"])),
        )
        for entry in repo.review()["touched"]
    ]


def test_touched_members_come_in_their_old_and_new_form(repo):
    old = """class Cart {
        void add(int n) { keep(n); }
        void add(String s) {
            keep(s);
            drop(s);
        }
        int size() { return items.size(); }
        void gone() { leave(); }
        class Line { int same() { return 1; } }
    }"""
    new = """class Cart {
        void fresh() { start(); }
        void add(int n) { keep(n); }
        void add(String s) {
            keep(s);
        }
        int count() { return items.size(); }
        class Line { int same() { return 1; } }
    }"""
    assert touched(repo, old, new) == [
        ("Cart", (1, 10), (1, 9)),
        ("Cart.fresh", None, (2, 2)),
        ("Cart.add", (3, 6), (4, 6)),
        ("Cart.count", (7, 7), (7, 7)),
        ("Cart.gone", (8, 8), None),
    ]


def test_a_method_keeps_its_old_form_when_its_class_and_parameters_change(repo):
    old = "class Cart {\n  Cart() { a(); }\n  void add(int n) { b(); }\n}\n"
    new = "class Cart {\n  Cart(int n) { a(n); }\n  void add(long n) { c(); }\n}\n"
    assert touched(repo, old, new)[1:] == [("Cart.Cart", (2, 2), (2, 2)), ("Cart.add", (3, 3), (3, 3))]
