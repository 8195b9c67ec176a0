"""`fix --rename`. In the sources, `NAME` marks what must be renamed, and `total` what must stay."""

# ruff: noqa: E501

import shutil
import subprocess

import pytest

PROJECT = {
    "shop/Priced.java": """package shop;
        /** See {@link #NAME()}, not {@link Order#total(int)}. */
        public interface Priced { int NAME(); }""",
    "shop/Order.java": """package shop;
        public class Order implements Priced, java.io.Serializable {
            protected Order next;
            int total;
            @Override public int NAME() { return total + total(1) + (next == null ? 0 : next.NAME()); }
            /** Like {@link #NAME()}. The total is in cents. */
            public int total(int extra) { return extra; }
            public Order next() { return next; }
            class Line { int share() { return NAME() / Order.this.NAME(); } }
        }""",
    "shop/Gift.java": """package shop;
        public class Gift extends Order { public int NAME() { return super.NAME() + next.next().NAME(); } }""",
    "shop/Kind.java": """package shop;
        enum Kind implements Priced { FREE { public int NAME() { return 0; } }; int more() { return FREE.NAME(); } }""",
    "bank/Order.java": "package bank;\npublic class Order { public int total() { return 1; } }",
    "bank/Till.java": """package bank;
        import java.util.*;
        import java.util.function.ToIntFunction;
        import shop.Priced;
        class Till {
            int sum(List<Priced> all, Map<String, shop.Order> byName, Order own, Object any, Priced[] some) {
                Priced lambda = () -> 1;
                var made = new shop.Gift();
                Priced anonymous = new Priced() { public int NAME() { return own.total(); } };
                ToIntFunction<Priced> reference = Priced::NAME;
                ToIntFunction<Order> other = Order::total;
                for (var each : all) each.NAME();
                all.forEach(each -> each.NAME());
                all.stream().filter(it -> it.NAME() > 0).mapToInt(it -> it.NAME());
                return lambda.NAME() + made.NAME() + ((Priced) any).NAME() + byName.get("a").NAME() + some[0].NAME();
            }
        }""",
}
OVERLOADS = {
    "a/Sums.java": """package a;
        public class Sums {
            public static int NAME(String text) { return total(1); }
            public static int total(int number) { return NAME("a"); }
        }""",
    "b/User.java": "package b;\nimport static a.Sums.*;\nclass User { int f(String s, int n) { return NAME(s) + total(n); } }",
}
IMPORTED = {
    "a/Sums.java": "package a;\npublic class Sums {\n public static int NAME(int... all) { return 0; } }",
    "b/User.java": "package b;\nimport static a.Sums.NAME;\nclass User { int n = NAME() + a.Sums.NAME(1, 2); }",
}
GENERIC = {
    "Sink.java": "interface Sink<T> { void NAME(T it); }",
    "Texts.java": "class Texts implements Sink<String> { @Override public void NAME(String it) { NAME(it); } }",
}


def named(files, name):
    return {path: text.replace("NAME", name) for path, text in files.items()}


def contents(repo):
    return {path: (repo.path / path).read_text() for path in repo.git("ls-files").split("\n")}


@pytest.mark.parametrize(
    ("files", "method"),
    [
        (PROJECT, "Priced.total"),
        (PROJECT, "Gift.total"),
        (OVERLOADS, "a/Sums.java:3"),
        (IMPORTED, "a.Sums.total"),
        (GENERIC, "Texts.total"),
    ],
)
def test_every_use_is_renamed_and_nothing_else(repo, tmp_path, files, method):
    repo.commit(named(files, "total"))
    repo.jitreview("fix", "--rename", method, "price")
    assert contents(repo) == named(files, "price")
    if shutil.which("javac"):
        subprocess.run(["javac", "-Xdoclint:reference", "-d", tmp_path, *files], cwd=repo.path, check=True)


PLAIN = "class A { int total() { return 0; } }"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"B.java": "class B extends A { int price() { return 1; } }"}, "B.java:1 has a method of that name"),
        ({"B.java": "class B extends A implements org.x.Billed {}"}, "inherits from Billed"),
        (
            {"B.java": "class B { int f() { return org.x.Beans.get().total(); } }"},
            "B.java:1 may or may not mean it",
        ),
        ({"B.java": "class B<T extends A> { int f(T it) { return it.total(); } }"}, "may or may not mean it"),
        ({"B.java": 'class B { Object m = A.class.getMethod("total"); }'}, "in a string"),
        ({"B.java": "class B { int f(A a) { return a.total() +; } }"}, "syntax error"),
        ({"B.kt": "fun f(a: A) = a.total()"}, "B.kt is not Java"),
        (
            {"B.java": "class B { int price() { return 0; } class C extends A { int n = price(); } }"},
            "another method",
        ),
        ({"A.java": "class A { @Bean int total() { return 0; } }"}, "@Bean at A.java:1"),
        ({"A.java": "class A { native int total(); }"}, "native code"),
        (
            {
                "B.java": "class B extends A { int total(int n) { return 0; } java.util.function.IntSupplier s = this::total; }"
            },
            "may also mean an overload",
        ),
    ],
)
def test_what_cannot_be_proven_is_refused_with_its_cause(repo, files, cause):
    repo.commit({"A.java": PLAIN} | files)
    done = repo.jitreview("fix", "--rename", "A.total", "price", check=False)
    assert (done.returncode, repo.git("status", "--short")) == (3, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["A.sum", "price"], 2, "no method A.sum"),
        (["A.java:9", "b"], 2, "no method"),
        (["A.total", "int"], 3, "not a new name"),
    ],
)
def test_a_wrong_argument_is_named(repo, arguments, status, cause):
    repo.commit({"A.java": PLAIN})
    done = repo.jitreview("fix", "--rename", *arguments, check=False)
    assert done.returncode == status and cause in done.stderr


def test_fix_renames_a_misleading_method_and_keeps_encodings_and_unstaged_edits(repo):
    box = "\ufeffclass Box {\r\n\tint size;\r\n\tboolean NAME() { return size > 0; }\r\n}\r\n"
    shelf = "// é\nclass Shelf { boolean f(Box box) { return box.NAME(); } }\n"

    def saved(name):
        return {
            "Box.java": box.replace("NAME", name).encode(),
            "Shelf.java": shelf.replace("NAME", name).encode("latin-1"),
        }

    repo.commit({"Shelf.java": "class Shelf {}"})
    repo.write(saved("isEmpty"))
    assert (
        "+class Shelf { boolean f(Box box) { return box.isNotEmpty(); } }"
        in repo.jitreview("fix", "--diff").stdout
    )
    assert (repo.path / "Box.java").read_bytes() == saved("isEmpty")["Box.java"]
    assert "fixed 1 finding" in repo.jitreview("fix").stdout
    assert {path: (repo.path / path).read_bytes() for path in saved("")} == saved("isNotEmpty")
    assert repo.git("diff", "--cached") == ""
