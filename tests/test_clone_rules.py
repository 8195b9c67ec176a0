"""`duplicate-code`, `missed-twin`, and `likely-slip` in a pasted copy."""

import time
from codecs import BOM_UTF8
from random import Random

import pytest

from copies import GUARDED, TOTAL, assert_as_marked, findings, holding, links, renamed
from jitreview.changes.change import staged
from jitreview.changes.git import Repository
from jitreview.checks import Context, run_check
from jitreview.index.project import Project
from jitreview.reading import Reading
from jitreview.settings import Settings
from jitreview_training import clone_edits
from repositories import ROOT

FIXTURE = (ROOT / "tests/fixtures/Duplicates.java").read_text(encoding="utf-8")
LOAD = FIXTURE[FIXTURE.index("    Settings load") : FIXTURE.index("    void sift")]


def checked(repo, rule):
    """The findings of one project check on what is staged, in this process and before any grouping."""
    with Repository(repo.path) as repository:
        change = staged(repository)
        project = Project(repository, change, change.files, Settings())
        return [
            it
            for file in map(project.changed, project.changes)
            for it in run_check(rule, file, Context(Reading(file), project))
        ]


def test_duplicate_code(repo):
    found = assert_as_marked(repo, "Duplicates.java", "duplicate-code")
    assert found["quote"]["message"] == (
        "`Duplicates.quote` repeats 12 statements of `Duplicates.total` (clone type 3). "
        'It has `"quote"` for `"total"`; it adds `audit.note(line);`.'
    )
    assert found["quote"]["related"] == [{"path": "Duplicates.java", "line": 2, "end_line": 18}]
    assert found["start"]["related"] == [{"path": "Duplicates.java", "line": 21, "end_line": 31}]


def test_missed_twin(repo):
    found = assert_as_marked(repo, "Twins.java", "missed-twin")
    assert found["lastMatch"]["message"] == (
        "`Twins.lastMatch` was edited, but its twin, `Other.lastHit`, still has "
        "`for (int n = 0; n <= rows.size(); n++) {` on line 71, which here became "
        "`for (int i = 0; i < entries.size(); i++) {`."
    )
    assert "lacks the new `if (channel.isClosed()) return;` before line 79" in found["send"]["message"]


def test_a_slip_in_a_pasted_copy(repo):
    found = assert_as_marked(repo, "Pastes.java", "likely-slip")
    assert "gauge.update(routine.size()," in found["nextRoutine"]["fix"]["replacement"]
    assert sorted(finding.fix.replacement.split()[0] for finding in checked(repo, "likely-slip")) == [
        b"gauge.update(routine.size(),",
        b"ledger.warn(target.owner(),",
        b"sheet.footer().add(bold);",
    ]


def test_fix_mends_a_paste_from_another_file(repo):
    right = holding("Quote", "    long sum;\n", renamed(TOTAL, sum="due"))
    repo.commit({"Order.java": holding("Order", TOTAL)})
    repo.write({"Quote.java": right.replace("due += price", "sum += price")})
    repo.jitreview("fix", "--only", "likely-slip")
    assert (repo.path / "Quote.java").read_text(encoding="utf-8") == right


@pytest.mark.parametrize(
    ("path", "placements"),
    [
        ("shop/src/main/java/com/example/Quote.java", ["inline"]),
        ("shop2/src/main/java/Quote.java", ["summary"]),
        ("examples/src/main/java/Quote.java", []),
        ("shop/src/main/java/org/shop/samples/Quote.java", []),
    ],
)
def test_a_copy_is_inline_only_where_it_could_call_the_original(repo, path, placements):
    repo.commit({"shop/src/main/java/Order.java": holding("Order", TOTAL)})
    repo.stage({path: holding("Quote", TOTAL)})
    assert [finding["placement"] for finding in findings(repo)] == placements


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("Quote.java", "redeem", "reserve"),
        ("Quote.java", "Coupon coupon", "Voucher coupon"),
        ("Quote.java", "counted++;", "counted += item.quantity();"),
        ("mac/Order.java", "sum", "due"),
    ],
    ids=["another call", "another parameter", "a replaced statement", "a namesake class"],
)
def test_a_variant_is_only_mentioned(repo, path, old, new):
    repo.commit({"Order.java": holding("Order", TOTAL)})
    repo.stage({path: holding("Quote", TOTAL.replace(old, new))})
    assert [finding["placement"] for finding in findings(repo)] == ["summary"]


def test_statements_that_differ_only_near_their_end_are_shown_from_there(repo):
    long = TOTAL.replace(
        "long price = item", "final long priceOfThisLineInTheSmallestUnitOfItsCurrency = item"
    )
    repo.commit({"Order.java": holding("Order", long)})
    repo.stage({"Quote.java": holding("Quote", long.replace("= item.unitPrice()", "= -item.unitPrice()"))})
    [finding] = findings(repo)
    assert "adds `...= -item.unitPrice()" in finding["message"]
    assert "lacks `...= item.unitPrice()" in finding["message"]


def test_a_shared_licence_header_and_imports_are_no_copy(repo):
    head = (
        "/*\n"
        + " * Licensed to you; use it well.\n" * 20
        + " */\n"
        + "".join(f"import a.B{n};\n" for n in range(20))
    )
    repo.commit({"Order.java": head + holding("Order", TOTAL)})
    repo.stage({"Loader.java": head + holding("Loader", LOAD)})
    assert findings(repo) == []


def test_a_group_gets_one_finding(repo):
    repo.commit({"Order.java": holding("Order", TOTAL)})
    repo.stage({f"{name}.java": holding(name, TOTAL) for name in ("Cart", "Quote", "Refund")})
    [found] = links(findings(repo))
    assert (found[1], sorted(found)) == (
        "Order.java",
        ["Cart.java", "Order.java", "Quote.java", "Refund.java"],
    )


def test_a_copied_class_gets_one_finding(repo):
    repo.commit({"Order.java": holding("Order", TOTAL, LOAD)})
    repo.stage({"Quote.java": holding("Quote", LOAD, renamed(TOTAL, sum="due"))})
    [found] = findings(repo)
    assert "The new class `Quote` is largely a copy of `Order`." in found["message"]
    assert "  see Order.java:" in repo.jitreview("check", "--only", "duplicate-code").stdout


def test_a_block_pasted_twice_in_one_method(repo):
    head, *body, last, _ = TOTAL.splitlines(keepends=True)
    block = "{\n" + "".join(body) + "}\n"
    repo.commit({"Order.java": holding("Order", head, block, last, "}\n")})
    repo.stage({"Order.java": holding("Order", head, block, block, last, "}\n")})
    [found] = checked(repo, "duplicate-code")
    assert "11 statements of another part of this method (clone type 1) word for word" in found.message


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"Cart.java": holding("Cart", LOAD), "New.java": holding("New", TOTAL)}, id="moved"),
        pytest.param({"Cart.java": holding("Cart", LOAD, TOTAL)}, id="moved in its file"),
        pytest.param(
            {"Cart.java": holding("Cart", renamed(TOTAL, sum="a", item="b", total="c"), LOAD)}, id="renamed"
        ),
        pytest.param({"Cart.java": holding("Cart", TOTAL.replace("    ", "\t"), LOAD)}, id="reformatted"),
        pytest.param({"src/test/java/Helper.java": holding("Helper", TOTAL)}, id="a test"),
        pytest.param(
            {"New.java": holding("New", "// jitreview: ignore[duplicate-code]\n", TOTAL)}, id="suppressed"
        ),
    ],
)
def test_duplication_that_the_change_does_not_add_is_quiet(repo, change):
    repo.commit({"Order.java": holding("Order", TOTAL), "Cart.java": holding("Cart", TOTAL, LOAD)})
    repo.stage(change)
    assert findings(repo) == []


def test_only_code_that_is_kept_by_hand_is_an_original(repo):
    original = holding("Order", TOTAL)
    repo.commit(
        {
            "A.java": "// @generated\n" + original,
            "vendor/B.java": original,
            "marked/C.java": original + "\n",
            "src/test/D.java": original,
            ".gitattributes": "marked/** linguist-generated\n",
        }
    )
    repo.stage({"Cart.java": holding("Cart", TOTAL)})
    assert checked(repo, "duplicate-code") == []
    repo.git("rm", "-q", ".gitattributes")
    assert [found.related[0].path for found in checked(repo, "duplicate-code")] == ["marked/C.java"]


def test_many_twins_are_a_convention(repo):
    repo.commit({f"T{n}.java": holding(f"T{n}", TOTAL) for n in range(5)})
    repo.stage({"T0.java": holding("T0", GUARDED)})
    assert checked(repo, "missed-twin") == []
    repo.git("rm", "-q", "T3.java", "T4.java")
    [found] = checked(repo, "missed-twin")
    assert [place.path for place in found.related] == ["T1.java", "T2.java"]


def test_a_twin_that_two_edits_miss_is_named_once(repo):
    repo.commit({f"{name}.java": holding(name, TOTAL) for name in "ABC"})
    repo.stage({f"{name}.java": holding(name, GUARDED) for name in "AB"})
    assert links(findings(repo)) == [("A.java", "C.java")]


def test_encodings_and_layout_change_no_finding(repo):
    forms = [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: BOM_UTF8 + text.replace("    ", "\t").encode(),
        lambda text: text.encode("latin-1"),
    ]
    reviews = []
    for form in forms:
        repo.commit({name: form(holding("Order", TOTAL)) for name in ("Order.java", "Invoice.java")})
        repo.stage(
            {"Order.java": form(holding("Order", GUARDED)), "Cart.java": form(holding("Cart", LOAD, LOAD))}
        )
        reviews.append(findings(repo))
        repo.git("reset", "-q", "--hard")
    assert {finding["rule"] for finding in reviews[0]} == {"duplicate-code", "missed-twin"}
    assert reviews[1:] == reviews[:-1]


def test_any_renamed_copy_with_a_statement_added_is_traced(repo):
    repo.commit({"Order.java": holding("Order", TOTAL), "Loader.java": holding("Loader", LOAD)})
    for seed in range(12):
        random = Random(seed)
        path, method = random.choice([("Order.java", TOTAL), ("Loader.java", LOAD)])
        copy = clone_edits.with_renamed_locals(method.strip().encode(), random)
        copy = clone_edits.with_statement_added(copy, [b"steps++;", b"audit.note(this, 1);"], random)
        repo.stage(
            {"Copy.java": holding("Copy", (clone_edits.reformatted(copy) if seed % 2 else copy).decode())}
        )
        assert [found.related[0].path for found in checked(repo, "duplicate-code")] == [path]
        assert checked(repo, "likely-slip") == []


def test_identical_methods_do_not_make_it_quadratic(repo):
    def seconds(files):
        methods = [renamed(TOTAL, total=f"total{n}") for n in range(10)]
        repo.stage({f"C{n}.java": holding(f"C{n}", *methods) for n in range(files)})
        began = time.process_time()
        assert len(checked(repo, "duplicate-code")) == 10 * files - 1
        return time.process_time() - began

    assert seconds(5) * 16 > seconds(30)
