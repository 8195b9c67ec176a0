"""Weighs suspects, and decides which are reported, where, and with which fix."""

import json
import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import jitreview_models
from jitreview.slips.edits import Edit
from jitreview.slips.suspects import Suspect

SLIPS_FILE = jitreview_models.FOLDER / "slips.json"
# The share of findings worth acting on that the inline threshold stands for.
INLINE_PRECISION = 0.8
MOST_CONFIDENCE = 0.99


class Judge(NamedTuple):
    """A linear score over a suspect's features, and what each tier asks of it."""

    weights: dict[str, float]
    summary_score: float
    inline_score: float
    # An edit that the model doubts more than this, in nats, is too much of a guess to be offered.
    most_doubt: float

    def score(self, suspect: Suspect) -> float:
        return sum(self.weights[name] * value for name, value in suspect.features().items())

    def is_inline(self, suspect: Suspect) -> bool:
        return bool(suspect.evidence) and self.score(suspect) >= self.inline_score

    def confidence(self, suspect: Suspect) -> float:
        odds = INLINE_PRECISION / (1 - INLINE_PRECISION) * math.exp(self.score(suspect) - self.inline_score)
        return min(odds / (1 + odds), MOST_CONFIDENCE if suspect.evidence else INLINE_PRECISION / 2)

    def offered_edit(self, suspect: Suspect) -> Edit | None:
        return suspect.edit if suspect.edit and suspect.edit.doubt <= self.most_doubt else None

    def choose(self, suspects: Iterable[Suspect]) -> list[Suspect]:
        """The suspects to report: one for each line, and one for each cause."""
        chosen, taken = [], set[object]()
        for suspect in sorted(suspects, key=lambda it: (self.is_inline(it), self.score(it)), reverse=True):
            causes = {suspect.line, *suspect.evidence.values()}
            if self.score(suspect) >= self.summary_score and taken.isdisjoint(causes):
                chosen.append(suspect)
                taken |= causes
        return chosen


@cache
def shipped_judge() -> Judge:
    return Judge(**json.loads(SLIPS_FILE.read_bytes()))
