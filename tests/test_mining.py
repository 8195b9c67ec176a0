"""Mining a history that the tests make, and learning from what was mined."""

import json
import random

import numpy as np
import onnx
import pydriller
import pytest

from jitreview.inference.line_model import SHIPPED
from jitreview.inference.runtime import open_session
from jitreview.inference.vocabulary import LISTS_FILE, PIECES_FILE, WINDOW
from jitreview.java.words import tokens
from jitreview.ranking.features import FEATURES
from jitreview.ranking.risk import MEASURES
from jitreview.slips.judge import Judge
from jitreview_training import blamed, mine, ranker, risk, slips, szz
from jitreview_training.commit_data import Commits, load_commits
from repositories import ROOT, java

LEDGER = (ROOT / "tests/fixtures/Ledger.java").read_text(encoding="utf-8")
LEDGER += java("Long", *(f"step{number}(count);" for number in range(40)))


def blame_of_last(repo):
    return sorted(list(szz.replay(repo.path, "HEAD", 100))[-1].blamed)


def test_a_fix_blames_the_line_as_first_written_through_moves_renames_and_reformatting(repo):
    steps = [f"step{number}();" for number in range(12)]
    repo.commit({"Cart.java": java("Cart", *steps)})
    buggy = repo.commit({"Cart.java": java("Cart", "add(count + 1);", *steps)})
    repo.commit({"Cart.java": java("Cart", *steps, "// Why", "  add( count+1 );")})
    repo.git("mv", "Cart.java", "Basket.java")
    repo.commit()
    repo.commit({"Basket.java": java("Cart", *steps, "// Because", "add(count - 1);")}, "Fix the count")
    assert blame_of_last(repo) == [(buggy, "Cart.java", 3)]


@pytest.mark.parametrize("seed", range(3))
def test_the_replay_agrees_with_pydriller_where_nothing_moves(repo, seed):
    chance, lines, numbers = random.Random(seed), [], iter(range(1000))
    for message in [*["Change"] * 6, "Fix a crash"]:
        for _ in range(4):
            at = chance.randint(0, max(0, len(lines) - 1))
            lines[at : at + (message != "Change" or chance.random() < 0.3)] = [f"step{next(numbers)}();"]
        fix = repo.commit({"Cart.java": java("Cart", *lines)}, message)
    git = pydriller.Git(str(repo.path))
    assert {origin.commit for origin in blame_of_last(repo)} == git.get_commits_last_modified_lines(
        git.get_commit(fix)
    )["Cart.java"]


@pytest.mark.parametrize(
    ("message", "is_fix"),
    [
        ("Fix NPE in Cart", True),
        ("Fix typo", False),
        ("Add a prefix", False),
        ("Merge pull request #1\n\nFixes a leak", True),
    ],
)
def test_what_counts_as_a_fix(message, is_fix):
    assert szz.says_fix(message) == is_fix


@pytest.mark.parametrize(
    ("fixed", "kind"),
    [
        (b"if (a < f(b, d))", "identifier"),
        (b"if (a <= f(b, c))", "operator"),
        (b"if (a < f(c, b))", "swap"),
        (b"if (!a < f(b, c))", "negation"),
        (b"if (x <= f(b, c))", None),
    ],
)
def test_kinds_of_slip(fixed, kind):
    assert mine.slip_kind(tokens(b"if (a < f(b, c))"), tokens(fixed)) == kind


def test_from_a_history_to_windows_features_and_a_judge(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(mine, "SECONDS_TO_SURFACE", 0)
    monkeypatch.setattr(blamed, "teaches_the_transformer", lambda row: True)
    slipped = LEDGER.replace("label == null || label", "label == null && label")
    line = slipped[: slipped.index("label == null &&")].count("\n") + 1
    repo.commit({"README.md": ""})
    repo.commit({"Ledger.java": slipped, "Other.java": slipped})
    head = repo.commit({"Ledger.java": LEDGER, "Other.java": LEDGER}, "Fix a crash")
    (tmp_path / "copy").symlink_to(repo.path)
    (tmp_path / "corpus.tsv").write_text(f"repo\tcommit\tsplit\nproject\t{head}\ttrain\ncopy\t{head}\tdev\n")
    mined = tmp_path / "mined"
    mine.main([str(tmp_path / "corpus.tsv"), str(tmp_path), str(mined)])
    rows = [json.loads(row) for row in (mined / "commits/project.jsonl").read_text().splitlines()]
    assert [row["buggy_lines"] for row in rows] == [{"Ledger.java": [line], "Other.java": [line]}, {}]

    commits = load_commits(rows, tmp_path, tmp_path / "cache", read=True)
    assert commits.buggy.tolist() == [True, False]
    assert commits.table[commits.buggy_lines, FEATURES.index("nulls")].tolist() == [1, 1]

    for name in (LISTS_FILE, PIECES_FILE):
        (tmp_path / "cache" / name).write_bytes((SHIPPED / name).read_bytes())
    blamed.main([str(mined / "commits"), str(tmp_path), str(tmp_path / "cache")])
    buggy, weight, prior = np.load(tmp_path / "cache" / blamed.BLAMED_FILE)["blame"]
    assert (len(buggy), (weight > 0).mean() > 0.8, prior.max() < -3) == (WINDOW, True, True)

    slips.main([str(mined), str(tmp_path), "--output", str(tmp_path / "slips.json")])
    judge = Judge(**json.loads((tmp_path / "slips.json").read_bytes()))
    assert judge.weights["null_dereferenced"] > judge.weights["swap"]


def invented_commits(seed):
    """Lines with a call are buggy, and so are commits with many calls."""
    chance = np.random.default_rng(seed)
    table = chance.integers(0, 4, (8000, len(FEATURES))).astype(np.float32)
    measures = chance.integers(0, 50, (800, len(MEASURES))).astype(np.float32)
    buggy = measures[:, list(MEASURES).index("calls")] > chance.integers(20, 60, 800)
    return Commits(table, table[:, FEATURES.index("calls")] == 3, np.full(800, 10), buggy, measures)


def test_the_ranker_learns_and_its_export_agrees_with_lightgbm(tmp_path):
    trees, unseen = ranker.fit(invented_commits(0), trees=30), invented_commits(1)
    onnx.save(ranker.as_onnx(trees), tmp_path / "ranker.onnx")
    scores = open_session(tmp_path / "ranker.onnx").run(None, {"features": unseen.table})[0][:, 0]
    np.testing.assert_allclose(scores, trees.predict(unseen.table, raw_score=True), atol=1e-5)
    assert scores[unseen.buggy_lines].min() > scores[~unseen.buggy_lines].max()


def test_the_risk_learns_no_negative_weight():
    weights = risk.fit([invented_commits(0)])["weights"]
    assert weights["calls"] > 1 > max(weight for name, weight in weights.items() if name != "calls")
    assert min(weights.values()) >= 0
