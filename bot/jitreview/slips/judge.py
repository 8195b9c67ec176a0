"""Weighs suspects, and decides which are reported, where, and with which fix."""

import json
import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import jitreview_models
from jitreview.slips.case import Strength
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
        if suspect.strength == Strength.STRONG:
            return self.score(suspect) >= self.inline_score
        return suspect.strength == Strength.CONCLUSIVE

    def confidence(self, suspect: Suspect) -> float:
        """The share of such findings that are worth acting on, roughly."""
        lead = 1 / (1 + math.exp(self.inline_score - self.score(suspect)))
        if self.is_inline(suspect):
            return INLINE_PRECISION + (MOST_CONFIDENCE - INLINE_PRECISION) * lead
        return lead * INLINE_PRECISION / (2 if suspect.evidence else 4)

    def offered_edit(self, suspect: Suspect) -> Edit | None:
        return suspect.edit if suspect.edit and suspect.edit.doubt <= self.most_doubt else None

    def choose(self, suspects: Iterable[Suspect]) -> list[Suspect]:
        """The suspects to report: one for each line, and one for each cause."""
        chosen, taken = [], set[object]()
        for suspect in sorted(suspects, key=lambda it: (self.is_inline(it), self.score(it)), reverse=True):
            # Of two lines that each break the other's pattern, one at most is wrong.
            causes = {
                suspect.line,
                *(it for found in suspect.evidence.values() for it in (found, *found.lines)),
            }
            is_reported = self.is_inline(suspect) or self.score(suspect) >= self.summary_score
            if is_reported and taken.isdisjoint(causes):
                chosen.append(suspect)
                taken |= causes
        return chosen


@cache
def shipped_judge() -> Judge:
    return Judge(**json.loads(SLIPS_FILE.read_bytes()))
