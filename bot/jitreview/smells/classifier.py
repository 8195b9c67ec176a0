"""How likely a method or a class is to have a smell, given its metrics."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import jitreview_models

SMELLS_FILE = jitreview_models.FOLDER / "smells.json"
VERY_LONG = 50


class Classifier(NamedTuple):
    """A logistic regression over the logarithms of the metrics."""

    weights: dict[str, float]
    bias: float
    # The probability from which F1 is best.
    summary_probability: float
    # None if no threshold was measured to be precise enough.
    inline_probability: float | None
    # The weight and bias of length alone. The training data holds no very long method that is also
    # monotonous, and the full model would let one pass.
    by_length: Sequence[float] = ()

    def probability(self, metrics: Mapping[str, float]) -> float:
        score = self.bias + sum(weight * math.log1p(metrics[name]) for name, weight in self.weights.items())
        if self.by_length and metrics["code_lines"] > VERY_LONG:
            score = max(score, self.by_length[0] * math.log1p(metrics["code_lines"]) + self.by_length[1])
        return 1 / (1 + math.exp(-score))

    def is_precise(self, probability: float) -> bool:
        return self.inline_probability is not None and probability >= self.inline_probability


@cache
def shipped_classifier(rule: str) -> Classifier:
    return Classifier(**json.loads(SMELLS_FILE.read_bytes())[rule])
