"""`learn`, and reviews with what it stored."""

import io
import json
import random
import re

import numpy as np
import pytest

from jitreview.inference.learned import Learned
from jitreview.settings import LEARNED_FILE
from repositories import java

TWO_LINES = java("Cart", "total = price(count) * rate + fee(count);", "reset();")


def in_dialect(chance, name):
    """Code with a habit that only this project has."""
    statements = [
        "if (count == null) zorp.quux(count);",
        "blim = wug(count) - wug(blim);",
        "flarn(blim, !zorp);",
    ]
    return java(name, *(statement for _ in range(8) for statement in chance.sample(statements, 3)))


def git_data(repo):
    return {file: file.read_bytes() for file in (repo.path / ".git").rglob("*") if file.is_file()}


def test_it_learns_a_projects_habits_and_leaves_git_alone(repo):
    chance = random.Random(0)
    for number in range(10):
        repo.commit({f"C{number}{n}.java": in_dialect(chance, f"C{number}{n}") for n in range(5)})
    before, shipped = git_data(repo), repo.review("check", "HEAD")
    said = repo.jitreview("learn", "--steps", "4").stdout
    assert "on later commits; kept" in said and "ranker: it needs" in said
    assert git_data(repo) == before
    assert repo.git("status", "--short", "--untracked-files=all") == f"?? {LEARNED_FILE}"
    adapted = repo.review("check", "HEAD")
    assert adapted["skipped"] == [] and adapted["lines"] != shipped["lines"]


def test_it_learns_which_lines_go_wrong_in_this_project(repo):
    """Here it is always the logging that needs a fix, which the shipped ranker does not expect."""
    for number in range(40):
        work = [
            f"if (count > {number} && isOpen(count)) total = scale(total, count - 1);",
            "total += fee(count);",
        ]
        for call, message in (("info", "Add"), ("warn", "Fix a bug in the report")):
            repo.commit({f"C{number}.java": java(f"C{number}", *work, f"log.{call}(count);")}, message)
    assert re.search(
        r"ranker: MRR .* on 16 later commits; kept", repo.jitreview("learn", "--steps", "1").stdout
    )
    assert Learned.from_bytes((repo.path / LEARNED_FILE).read_bytes()).corrections["logs"] > 0


def test_with_too_little_history_nothing_is_written(repo):
    repo.commit({"Cart.java": TWO_LINES})
    assert "nothing was written" in repo.jitreview("learn").stdout
    assert repo.git("status", "--short") == ""


def format_1(corrections, number=1, **weights):
    """Spelled out, since what a release stored must open in every later one."""
    notes = json.dumps({"format": number, "corrections": corrections}).encode()
    np.savez(stored := io.BytesIO(), notes=np.frombuffer(notes, np.uint8), **weights)
    return stored.getvalue()


def test_a_committed_correction_reorders_the_lines_even_with_no_checkout(repo, tmp_path):
    repo.commit({"Cart.java": java("Cart")})
    head = repo.commit({"Cart.java": TWO_LINES})
    for weight, order in ((5.0, [3, 4]), (-5.0, [4, 3])):
        repo.commit({LEARNED_FILE: format_1({"tokens": weight, "retired feature": 1.0})})
        for reader in (repo, repo.clone(tmp_path / str(weight), "--bare")):
            assert [line["line"] for line in reader.review("check", head)["lines"]] == order


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (b"not an archive", "damaged"),
        (format_1({}, 2), "later release"),
        (format_1({"tokens": float("nan")}), "damaged"),
        (format_1({}, pickled=np.array([print], object)), "damaged"),
        (Learned({"slot_gains": np.zeros(3, np.float32)}, {}).as_bytes(), "does not fit"),
    ],
    ids=["text", "later format", "not a number", "pickle", "wrong shape"],
)
def test_a_bad_file_is_named_and_the_shipped_models_review(repo, stored, cause):
    repo.stage({"Cart.java": TWO_LINES})
    expected = repo.review()["lines"]
    repo.write({LEARNED_FILE: stored})
    review = repo.review()
    assert review["lines"] == expected
    assert [entry["path"] for entry in review["skipped"] if cause in entry["reason"]] == [LEARNED_FILE]
