"""The name model, the `misleading-name` rule and `names`, with the shipped weights."""

import random
import re

import pytest

from jitreview.java.file import JavaFile
from jitreview.names.contexts import CONTEXTS, named_methods
from jitreview.names.suggesting import suggest
from repositories import ROOT

MARKED = (ROOT / "tests/fixtures/MisleadingName.java").read_text()
SOUND = "class Box {\n    private int size;\n\n    boolean isEmpty() {\n        return size == 0;\n    }\n}\n"
TURNED = SOUND.replace("size == 0", "size > 0")


def findings(repo, *arguments):
    return repo.review(*(arguments or ["check"]), "--only", "misleading-name")["findings"]


@pytest.mark.parametrize(
    "save",
    [str.encode, lambda text: text.replace("    ", "\t").replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["plain", "bom, crlf and tabs"],
)
def test_the_marked_lines_and_no_others(repo, save):
    repo.stage({"Basket.java": save(MARKED), ".jitreview.toml": "max-comments = 9"})
    found = {finding["line"]: finding for finding in findings(repo)}
    marks = {n: line.partition("// finding: ")[2] for n, line in enumerate(MARKED.split("\n"), 1)}
    marks = {number: mark for number, mark in marks.items() if mark}
    assert sorted(found) == sorted(marks)
    assert [n for n, mark in marks.items() if mark not in found[n]["message"]] == []
    assert [it["symbol"] for it in found.values() if it["placement"] != "inline"] == ["Basket.listOpenOrders"]


def test_an_edit_that_turns_the_body_against_its_name_is_reported_on_the_edited_line(repo):
    repo.commit({"Box.java": SOUND})
    repo.stage({"Box.java": TURNED})
    assert [(it["line"], it["symbol"], it["rename"]) for it in findings(repo)] == [
        (5, "Box.isEmpty", "isNotEmpty")
    ]


@pytest.mark.parametrize(
    ("method", "inline"),
    [
        ("void addListener(Listener it) { listeners.remove(it); }", 1),
        ("void addListener(Listener it) { listeners.remove(it); listeners.put(it, it); }", 0),
        ("void releaseLock() { writeUnlock(); }", 0),
        ("Address stubEnd() { return dataBegin(); }", 0),
    ],
)
def test_the_opposite_gets_a_comment_only_if_it_is_all_that_the_method_does(repo, method, inline):
    repo.stage({"Shop.java": f"class Shop {{\n    {method}\n}}\n"})
    found = repo.review("check", "--only", "misleading-name")["findings"]
    assert [it["placement"] for it in found].count("inline") == inline


def test_a_name_that_misled_before_is_not_blamed_on_an_edit(repo):
    repo.commit({"Box.java": TURNED})
    repo.stage({"Box.java": TURNED.replace("size > 0", "size != 0")})
    assert findings(repo) == []


def test_a_slip_that_explains_the_name_is_the_only_finding(repo):
    fields = "    private int width;\n    private int height;\n"
    repo.stage(
        {"Box.java": f"class Box {{\n{fields}    int getHeight() {{\n        return width;\n    }}\n}}\n"}
    )
    assert [finding["rule"] for finding in findings(repo)] == ["misleading-name"]
    assert [finding["rule"] for finding in repo.review()["findings"]] == ["likely-slip"]


def test_tests_and_names_from_a_supertype_are_let_be(repo):
    inheriting = TURNED.replace("class Box", "class Box extends Holder")
    repo.commit({"Holder.java": "abstract class Holder {\n    abstract boolean isEmpty();\n}\n"})
    repo.stage({"Box.java": inheriting, "src/test/Box.java": TURNED})
    assert findings(repo) == []


def test_only_a_rename_that_can_break_no_caller_comes_as_a_suggestion(repo):
    user = "class Shelf {\n    boolean isBare(Box box) {\n        return box.isEmpty();\n    }\n}\n"
    repo.stage(
        {"Box.java": TURNED, "Shelf.java": user, "a/Box.java": TURNED.replace("boolean", "private boolean")}
    )
    shared, private = sorted(findings(repo), key=lambda finding: finding["path"])
    assert private["fix"]["replacement"] == "    private boolean isNotEmpty() {"
    assert (shared["fix"], shared["related"]) == (None, [{"path": "Shelf.java", "line": 2, "end_line": 4}])
    assert "`jitreview fix --rename Box.isEmpty isNotEmpty`" in shared["message"]


def test_text_beyond_ascii_before_the_name_leaves_the_suggestion_exact(repo):
    text = TURNED.replace("boolean", "/* 空の箱 📦 */ private boolean")
    repo.stage({"Box.java": text})
    assert findings(repo)[0]["fix"]["replacement"] == text.split("\n")[3].replace("isEmpty", "isNotEmpty")


def test_names_lists_every_method_with_a_body_in_a_clone_with_no_checkout(repo, tmp_path):
    repo.commit({"Basket.java": MARKED, "Sized.java": "interface Sized {\n    int size();\n}\n"})
    listed = repo.clone(tmp_path / "bare", "--bare").review("names", "--rev", "HEAD", ".")["methods"]
    methods = {method["name"]: method for method in listed}
    assert list(methods) == re.findall(r"(\w+)\(.*\) \{", MARKED)
    assert {it["line"] for it in listed if it["flagged"]} == {it["line"] for it in findings(repo, "scan")}
    assert [name for name in methods if methods[name]["overrides"]] == ["setMaxPrice", "toString"]
    assert methods["getLimit"]["suggestions"][0]["name"] == "setLimit"
    for method in listed:
        odds = [suggestion["probability"] for suggestion in method["suggestions"]]
        assert 1 <= len(odds) <= 3 and odds == sorted(odds, reverse=True) and sum(odds) <= 1.001


def test_nothing_that_the_model_sees_or_says_depends_on_the_name():
    chance = random.Random(0)
    template = """class Tree {
        private Tree left; private int depth;
        /** Does NAME, as {@link #NAME(int)} and NAME() do. */
        int NAME() { log("NAME failed"); return left == null ? NAME(0) : 1 + left.NAME(); }
        int NAME(int start) { return start + depth; }
        void print(Stream<Tree> all) { show(this.NAME()); all.map(Tree::NAME); }
    }"""
    words = ["get", "depth", "left", "tree", "print", "zebra", "count"]
    seen = set()
    for _ in range(8):
        name = chance.choice(words) + "".join(word.title() for word in chance.sample(words, 2))
        method = next(named_methods(JavaFile(template.replace("NAME", name).encode())))
        seen.add((*(item for context in CONTEXTS.values() for item in context(method)), *suggest(method)))
    assert len(seen) == 1


def test_damaged_code_never_breaks_the_rule(repo):
    chance, parts = random.Random(0), re.findall(r"\w+|\s+|.", MARKED)
    damaged = (
        "".join(chance.choice(parts) if chance.random() < 0.02 else it for it in parts) for _ in range(20)
    )
    repo.stage({f"Basket{number}.java": text for number, text in enumerate(damaged)})
    assert [it for it in repo.review("names", ".")["skipped"] if "internal error" in it["reason"]] == []
