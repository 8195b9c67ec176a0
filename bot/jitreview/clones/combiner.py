"""Decides from the four views whether two pieces of code are clones, and of which type."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jitreview_models
from jitreview.clones.views import VIEWS, Views

CLONES_FILE = jitreview_models.FOLDER / "clones.json"
# A leaf's value, or [feature, limit, the tree for values up to the limit, the tree for those above].
Tree = Any


class Verdict(NamedTuple):
    probability: float
    # 1: the same code; 2: but for names and literals; 3: but for some statements; 4: mostly rewritten.
    # None if the two are not clones.
    type: int | None


def similarity(one: Counter[int], other: Counter[int], weights: bytes) -> float:
    """The weighted Jaccard index."""
    either = sum(weights[bucket] * count for bucket, count in (one | other).items())
    return sum(weights[bucket] * count for bucket, count in (one & other).items()) / either if either else 1.0


def features(one: Views, other: Views, weights: Sequence[bytes]) -> list[float]:
    """The similarity in each view, then what only tells the types apart."""
    return [*map(similarity, one.bags, other.bags, weights), one.text == other.text, one.shape == other.shape]


def _total(trees: list[Tree], row: Sequence[float]) -> float:
    total = 0.0
    for tree in trees:
        while isinstance(tree, list):
            tree = tree[2] if row[tree[0]] <= tree[1] else tree[3]
        total += tree
    return total


class Combiner(NamedTuple):
    # For each view, the weight of each bucket.
    weights: list[bytes]
    clone_trees: list[Tree]
    threshold: float
    # For each type, the trees of its score.
    type_trees: list[list[Tree]]
    # For each view, the similarity at which it alone would raise as many false alarms as the combiner.
    view_thresholds: list[float]

    def judge(self, one: Views, other: Views) -> Verdict:
        return self.decide(features(one, other, self.weights))

    def decide(self, row: Sequence[float]) -> Verdict:
        probability = 1 / (1 + math.exp(-_total(self.clone_trees, row)))
        if probability < self.threshold:
            return Verdict(probability, None)
        scores = [_total(trees, row) for trees in self.type_trees]
        return Verdict(probability, 1 + scores.index(max(scores)))

    def save(self, file: Path) -> None:
        weights = {view: table.hex() for view, table in zip(VIEWS, self.weights, strict=True)}
        file.write_bytes(json.dumps(self._asdict() | {"weights": weights}, separators=(",", ":")).encode())


@cache
def load_combiner(file: Path = CLONES_FILE) -> Combiner:
    saved = json.loads(file.read_bytes())
    return Combiner(**saved | {"weights": [bytes.fromhex(saved["weights"][view]) for view in VIEWS]})
