"""Orders the added lines of a change with boosted trees, most suspicious first."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

import jitreview_models
from jitreview.changed_file import ChangedFile
from jitreview.inference.runtime import open_session
from jitreview.ranking.features import FEATURES, FileFacts, Table, change_table, file_facts
from jitreview.ranking.risk import assess, measure
from jitreview.reading import Reading
from jitreview.results import RankedLine, Risk

RANKER_FILE = jitreview_models.FOLDER / "ranker.onnx"
# The ranker knows only code outside tests, and a fault in a test does less harm.
TEST_DISCOUNT = 0.2
# Bugs come in runs, so once a member's best line is clean its next is less likely to be at fault.
SPREAD = 0.4


class UnrankedFile(NamedTuple):
    facts: FileFacts
    # One for each row of the facts, not scored yet; None where the ranking is suppressed.
    lines: list[RankedLine | None]


def prepare_lines(file: ChangedFile, reading: Reading, suppressed: set[int]) -> UnrankedFile:
    def describe(line: int) -> RankedLine:
        surprise = reading.surprise(line)
        excerpt = file.new.excerpt(line, surprise.span if surprise else None)
        return RankedLine(file.path, line, 0.0, excerpt, surprise.expected.decode() if surprise else None)

    lines = [None if line in suppressed else describe(line) for line in file.added_lines]
    return UnrankedFile(file_facts(file, reading), lines)


@cache
def _ranker() -> Any:
    return open_session(RANKER_FILE)


def ranker_log_odds(table: Table) -> npt.NDArray[np.float64]:
    return np.asarray(_ranker().run(None, {"features": table})[0][:, 0], np.float64)


def compressed(table: Table) -> Table:
    """The features on the scale that a project's corrections apply to."""
    return np.asarray(np.arcsinh(table))


def score_lines(table: Table, corrections: Mapping[str, float] = {}) -> list[float]:
    """How much each line of one change deserves a look, from 0 to 1."""
    if not len(table):
        return []
    corrected = ranker_log_odds(table) + compressed(table) @ [corrections.get(name, 0) for name in FEATURES]
    log_odds = spread(table, corrected.clip(-30, 30))
    scores: list[float] = (1 / (1 + np.exp(-log_odds))).tolist()
    return scores


def spread(table: Table, log_odds: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    """Lowers each line by the number of better ones in its member."""
    members = np.cumsum(table[:, FEATURES.index("opens_member")])
    order = np.lexsort((-log_odds, members))
    better = np.empty(len(order))
    better[order] = np.arange(len(order)) - np.searchsorted(members, members)
    return log_odds - SPREAD * np.log1p(better)


def rank(files: Sequence[UnrankedFile], corrections: Mapping[str, float]) -> tuple[list[RankedLine], Risk]:
    """Tests are ranked among themselves, so that they change nothing for the other lines."""
    ranked, risks = [], []
    for in_tests, discount in ((False, 1.0), (True, TEST_DISCOUNT)):
        facts = [file.facts for file in files if file.facts.is_test == in_tests]
        lines = [line for file in files if file.facts.is_test == in_tests for line in file.lines]
        table = change_table(facts)
        scored = zip(lines, score_lines(table, corrections), strict=True)
        ranked += [line._replace(score=discount * score) for line, score in scored if line]
        if not in_tests:
            risks.append(assess(measure(facts, table)))
    return sorted(ranked, key=lambda line: -line.score), risks[0]
