"""The order of lines and the risk, with the shipped models."""

import numpy as np

from jitreview.ranking.features import FEATURES
from jitreview.ranking.order import spread
from jitreview.ranking.risk import MEASURES, assess
from repositories import ROOT, java

LEDGER = (ROOT / "tests/fixtures/Ledger.java").read_text(encoding="utf-8")
INTRICATE = "if (count > 0 && items.get(count - 1).weight() <= limit / count) { total += weigh(count); }"


def order(review):
    return [(line["path"], line["line"]) for line in review["lines"]]


def test_logic_comes_before_logging_however_long(repo):
    repo.commit({"Cart.java": java("Cart")})
    logging = (
        'log.debug("Filled " + name + " with " + count + " of " + limit + " for " + owner + " at " + place);'
    )
    repo.stage({"Cart.java": java("Cart", logging, INTRICATE, "return;")})
    assert order(repo.review())[0] == ("Cart.java", 4)


def test_tests_come_last_and_leave_the_rest_as_it_was(repo):
    repo.stage({"Cart.java": java("Cart", INTRICATE)})
    alone = repo.review()
    repo.stage({"src/test/CartTest.java": java("CartTest", INTRICATE)})
    both = repo.review()
    assert both["lines"][0] == alone["lines"][0]
    assert [line for line in both["lines"] if line["path"] == "Cart.java"] == alone["lines"]
    assert both["risk"] == alone["risk"]


def test_neither_date_nor_author_counts(repo):
    base = repo.commit({"README.md": ""})
    reviews = []
    for author, year in (("Ann <a@example.com>", 2005), ("Bob <b@example.com>", 2025)):
        repo.git("reset", "--hard", base)
        repo.stage({"Ledger.java": LEDGER})
        repo.git("commit", "-m", "Add", f"--author={author}", f"--date={year}-01-01T00:00:00")
        reviews.append(repo.review("check", "HEAD") | {"head": None})
    assert reviews[0] == reviews[1]


def test_a_members_second_line_is_lowered_but_keeps_its_place_in_the_member():
    table = np.zeros((5, len(FEATURES)), np.float32)
    table[[0, 3], FEATURES.index("opens_member")] = 1
    scores = spread(table, np.array([0.9, 1.0, 0.0, -1.0, 0.8]))
    assert np.argsort(-scores).tolist() == [1, 4, 0, 2, 3]


def test_more_of_anything_never_lowers_the_risk_and_the_reason_names_it():
    usual = dict.fromkeys(MEASURES, 3.0)
    for name in MEASURES:
        assert assess(usual | {name: 500}).probability >= assess(usual).probability
    assert assess(usual | {"branches": 500}).reasons[0] == "touches a method with 500 branching points"
