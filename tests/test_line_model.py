"""The shipped line model."""

import numpy as np
import pytest

import jitreview_models
from jitreview.inference.line_model import MARGIN, SHIPPED, LineModel, shipped_line_model
from jitreview.inference.runtime import loaded_once
from jitreview.inference.vocabulary import WINDOW, sub_words
from jitreview.java.file import JavaFile
from jitreview.workers import in_threads
from repositories import ROOT

LEDGER = (ROOT / "tests/fixtures/Ledger.java").read_bytes()


def test_threads_that_ask_at_once_share_one_model():
    load = loaded_once(lambda: LineModel(SHIPPED))
    assert len(set(map(id, list(in_threads(lambda _: load(), range(3)))))) == 1


def test_sub_words():
    assert [sub_words(word) for word in (b"getHTTPPort2", b"MAX_SIZE", b'"a, b"')] == [
        "get http port 2",
        "max size",
        "a , b",
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        (b"this.owner = owner", b"this.owner = entries", b"owner"),
        (b"label == null || label", b"label == null && label", b"||"),
        (b"return found;", b"return limit;", b"found"),
    ],
)
def test_a_planted_slip_is_the_most_surprising_thing_near_it(right, wrong, expected):
    start = LEDGER.index(right)
    file = JavaFile(LEDGER.replace(right, wrong))
    opinions = shipped_line_model().read(*file.words[:2], file.words_in(range(start, start + len(wrong))))
    choice, nats = max(
        (guess.choices[0] for both in opinions.values() for guess in both[:2]), key=lambda c: c[1]
    )
    assert choice == expected
    assert nats > 2


def test_the_code_after_a_place_counts():
    def expected(last_use):
        words = JavaFile(b"class A { void f(int a, int b) { int x = a + b; run(%b); } }" % last_use).words
        at = words.text.index(b"x")
        return shipped_line_model().read(words.text, words.glue, [at])[at].word.choices[0][0]

    assert (expected(b"total"), expected(b"amount")) == (b"total", b"amount")


def test_a_long_file_is_read_in_few_windows_with_context_on_both_sides(monkeypatch):
    model, words = shipped_line_model(), JavaFile(LEDGER * 8).words
    questions, odds = [], model.odds
    monkeypatch.setattr(
        model, "odds", lambda inputs: questions.append(inputs["word_questions"]) or odds(inputs)
    )
    asked = range(WINDOW, len(words.text) - WINDOW)
    assert list(model.read(words.text, words.glue, asked)) == list(asked)
    assert len(questions) == np.ceil(len(asked) / (WINDOW - 2 * MARGIN))
    assert all(MARGIN <= places.min() <= places.max() < WINDOW - MARGIN for places in questions)


@pytest.mark.parametrize("source", [b"x", b"class A {}", b"}" * 300])
def test_tiny_and_odd_inputs_get_finite_answers(source):
    words = JavaFile(source).words
    opinions = shipped_line_model().read(words.text, words.glue, range(len(words.text)))
    assert all(np.isfinite(guess.surprisal) for both in opinions.values() for guess in both[:2])


def test_the_shipped_models_are_small_and_name_no_machine():
    files = [file for file in jitreview_models.FOLDER.rglob("*.*") if file.suffix != ".pyc"]
    assert sum(file.stat().st_size for file in files) < 25e6
    assert not any(b"site-packages" in file.read_bytes() for file in files)
