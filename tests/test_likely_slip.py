"""The `likely-slip` rule with the shipped models, and `fix`."""

import random
import re
import shutil
import subprocess

import pytest

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import FileChange
from jitreview.changes.diff import Hunk
from jitreview.changes.git import Repository
from jitreview.checks.likely_slip import by_the_model
from jitreview.errors import Failure
from jitreview.fixing import Draft, Rewrite, write_all
from jitreview.reading import Reading
from jitreview.results import Fix
from jitreview.rules import RULES
from repositories import ROOT

MARKED = (ROOT / "tests/fixtures/LikelySlip.java").read_text()
SLIP = (ROOT / "examples/Range.java").read_text()
MENDED = SLIP.replace("lower != null && price >", "upper != null && price >")


def findings(repo, *arguments):
    return repo.review(*(arguments or ["check"]), "--only", "likely-slip")["findings"]


def test_the_marked_lines_and_no_others(repo):
    repo.stage({"Parcel.java": MARKED})
    found = {finding["line"]: finding["message"] for finding in findings(repo)}
    marks = {n: line.partition("// finding: ")[2] for n, line in enumerate(MARKED.split("\n"), 1)}
    marks = {number: mark for number, mark in marks.items() if mark}
    assert sorted(found) == sorted(marks)
    assert [n for n, mark in marks.items() if mark.lower() not in found[n].lower()] == []


def test_code_that_only_looks_like_a_slip_gets_no_comment_and_real_ones_beside_it_do(repo):
    source = (ROOT / "tests/fixtures/SlipLookalikes.java").read_text()
    repo.stage({"Depot.java": source, ".jitreview.toml": "max-comments = 99"})
    inline = {it["line"]: bool(it["fix"]) for it in findings(repo) if it["placement"] == "inline"}
    lines = enumerate(source.split("\n"), 1)
    assert inline == {number: "with a fix" in line for number, line in lines if "// inline" in line}


def test_a_slip_comes_inline_with_evidence_and_its_fix(repo):
    repo.stage({"Range.java": SLIP})
    (finding,) = findings(repo)
    assert (finding["line"], finding["symbol"], finding["placement"]) == (17, "Range.contains", "inline")
    assert finding["message"].endswith("but `upper` is used. Should `lower` be `upper`?")
    assert finding["fix"]["replacement"] == MENDED.split("\n")[16]


def test_an_old_slip_is_not_blamed_on_a_change_near_it_or_on_its_move(repo):
    repo.commit({"Range.java": SLIP})
    for edited in (SLIP.replace("return true;", "return price > 0;"), SLIP.replace("    ", "  ")):
        repo.stage({"Range.java": edited})
        assert findings(repo) == []


def test_in_tests_a_slip_is_only_mentioned_and_an_odd_comparison_is_let_be(repo):
    repo.stage({"src/test/Parcel.java": MARKED})
    found = findings(repo)
    assert {finding["placement"] for finding in found} == {"summary"}
    assert not any("both sides" in finding["message"] for finding in found)


def test_a_comment_suppresses_it(repo):
    repo.stage(
        {"Range.java": SLIP.replace("upper.longValue()) {", "upper.longValue()) { // jitreview: ignore")}
    )
    assert findings(repo) == []


def test_damaged_code_never_breaks_the_rule():
    chance, parts = random.Random(0), re.findall(rb"\w+|\s+|.", MARKED.encode())
    for _ in range(15):
        source = b"".join(chance.choice(parts) if chance.random() < 0.02 else part for part in parts)
        lines = source.split(b"\n")
        file = ChangedFile(FileChange("A.java", None, b"", source, [Hunk(range(1, 1), range(1, len(lines)))]))
        for finding in by_the_model(file, Reading(file)):
            assert finding.line in file.added_lines
            assert not finding.fix or finding.fix.original == lines[finding.fix.line - 1]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").replace(") {\n", ") { // é\n").encode("latin-1"),
    ],
    ids=["plain", "bom and crlf", "latin-1 and tabs"],
)
def test_fix_changes_only_the_slip(repo, save):
    repo.stage({"Range.java": save(SLIP)})
    repo.write({"Range.java": save(SLIP + "// not staged\n")})
    file, staged = repo.path / "Range.java", repo.git("write-tree")
    assert "would fix 1 finding" in repo.jitreview("fix", "--diff").stdout
    assert file.read_bytes() == save(SLIP + "// not staged\n")
    assert "fixed 1 finding" in repo.jitreview("fix").stdout
    assert file.read_bytes() == save(MENDED + "// not staged\n")
    assert (repo.git("write-tree"), set(repo.path.iterdir())) == (staged, {repo.path / ".git", file})


@pytest.mark.skipif(not shutil.which("javac"), reason="needs javac")
def test_the_fixed_fixture_compiles(repo, tmp_path):
    repo.commit({"Parcel.java": MARKED})
    before = len(findings(repo, "scan"))
    repo.jitreview("fix", "Parcel.java")
    assert len(findings(repo, "scan")) <= before - 4
    subprocess.run(["javac", "-d", tmp_path, "Parcel.java"], cwd=repo.path, check=True)


def test_fixes_are_written_to_all_files_or_to_none(tmp_path):
    file = tmp_path / "A.java"
    file.write_bytes(b"old")
    with pytest.raises(Failure, match="nothing was changed"):
        write_all([Rewrite(file, b"old", b"new"), Rewrite(tmp_path / "gone/B.java", b"old", b"new")])
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"old")


def test_a_file_that_changes_under_a_fix_is_left_as_it_is(repo):
    repo.write({"A.java": "old"})
    with Repository(repo.path) as repository:
        draft = Draft(repository)
    with pytest.raises(Failure, match="no longer what the review saw"):
        draft.apply("A.java", Fix(1, 1, b"other", b"new"))
    draft.apply("A.java", Fix(1, 1, b"old", b"new"))
    repo.write({"A.java": "edited meanwhile"})
    with pytest.raises(Failure, match="changed during the review"):
        draft.rewrites()


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_has_its_page(repo, rule):
    assert repo.jitreview("explain", rule).stdout.startswith(f"# {rule}\n")
