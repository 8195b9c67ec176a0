"""Trains the clone model: a weight for each feature of each view, and the trees that combine the views."""

import argparse
import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import numpy.typing as npt
import torch

from jitreview.clones.combiner import Combiner, Tree, features, similarity
from jitreview.clones.views import BUCKETS, VIEWS, Views, views_of
from jitreview_training.clone_edits import alone
from jitreview_training.clone_pairs import LabelledPair

# The share of the dev projects' negatives, half of them hard, that may pass for clones.
FALSE_ALARMS = 0.01
STEPS = 150
# Pulls each learned weight towards the rarity of its feature.
PULL = 2e-5
Floats = npt.NDArray[np.float64]


class Example(NamedTuple):
    source: str
    type: int
    one: Views
    other: Views


def read_examples(file: Path, split: str) -> Iterator[Example]:
    for line in file.read_bytes().splitlines():
        pair = LabelledPair(**json.loads(line))
        parsed = [alone(text.encode("latin-1")) for text in (pair.one, pair.other) if pair.split == split]
        if len(views := [views_of(*method) for method in parsed if method]) == 2:
            one, other = views
            # An edit may have found nothing to change.
            plain = 1 if one.text == other.text else 2 if one.shape == other.shape else pair.type
            yield Example(pair.source, pair.type and plain, one, other)


def _rarity(examples: list[Example], view: int) -> Floats:
    seen = Counter(bucket for example in examples for bucket in example.one.bags[view])
    return np.array([math.log((len(examples) + 2) / (seen[bucket] + 1)) for bucket in range(BUCKETS)])


def _learned(examples: list[Example], view: int, start: Floats) -> Floats:
    """The weights under which the view's similarity best tells clones from the rest."""
    entries = [
        (row, bucket, min(one[bucket], other[bucket]), count)
        for row, (one, other) in enumerate((e.one.bags[view], e.other.bags[view]) for e in examples)
        for bucket, count in (one | other).items()
    ]
    rows, buckets, both, either = torch.tensor(np.array(entries)).T
    labels = torch.tensor([float(example.type > 0) for example in examples])
    shift, line = torch.zeros(BUCKETS, requires_grad=True), torch.tensor([10.0, -4.0], requires_grad=True)
    optimizer, initial = torch.optim.Adam([shift, line], 0.05), torch.tensor(start).float()
    for _ in range(STEPS):
        weights = (initial * shift.exp()).index_select(0, buckets)
        shared, total = (torch.zeros(len(labels)).index_add(0, rows, weights * n) for n in (both, either))
        logits = line[0] * shared / (total + 1e-6) + line[1]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels)
        optimizer.zero_grad()
        torch.autograd.backward(loss + PULL * shift.square().sum())
        optimizer.step()
    return np.array(start * shift.detach().exp().numpy())


def _as_bytes(weights: Floats) -> bytes:
    return np.clip(np.round(weights / np.quantile(weights, 0.999) * 255), 1, 255).astype(np.uint8).tobytes()


def operating_point(scores: list[float], examples: list[Example]) -> tuple[float, float]:
    """The least score that keeps to the false alarms, and the share of clones that reach it."""
    values, is_clone = np.array(scores), np.array([example.type > 0 for example in examples])
    threshold = min(float(np.quantile(values[~is_clone], 1 - FALSE_ALARMS)) + 1e-6, 1.0)
    return threshold, float((values[is_clone] >= threshold).mean())


def _embedding(train: list[Example], dev: list[Example], view: int) -> tuple[bytes, float]:
    """The weights that do best on dev, and the view's own threshold."""
    rarity = _rarity(train, view)
    choices = {"hashed": np.ones(BUCKETS), "rarity": rarity, "learned": _learned(train, view, rarity)}
    results = []
    for weights in map(_as_bytes, choices.values()):
        scores = [similarity(example.one.bags[view], example.other.bags[view], weights) for example in dev]
        results.append((weights, *operating_point(scores, dev)))
    print(f"{VIEWS[view]}:", *(f"{name} {it[2]:.3f}" for name, it in zip(choices, results, strict=True)))
    return max(results, key=lambda result: result[2])[:2]


def _trees(rows: Floats, labels: list[int], rounds: int, **settings: Any) -> list[Tree]:
    def compact(node: dict[str, Any]) -> Tree:
        if "leaf_value" in node:
            return round(node["leaf_value"], 4)
        sides = compact(node["left_child"]), compact(node["right_child"])
        return [node["split_feature"], round(node["threshold"], 5), *sides]

    settings |= {"num_leaves": 8, "learning_rate": 0.15, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, np.array(labels)), rounds)
    return [compact(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def fit(train: list[Example], dev: list[Example]) -> Combiner:
    print(f"Recall on dev at {FALSE_ALARMS:.0%} false alarms")
    weights, view_thresholds = zip(*(_embedding(train, dev, view) for view in range(len(VIEWS))), strict=True)
    rows = np.array([features(example.one, example.other, weights) for example in train])
    types = [example.type for example in train]
    # More alike in any view is never less of a clone.
    rising = [1] * len(VIEWS)
    clone_trees = _trees(
        rows[:, : len(VIEWS)],
        [kind > 0 for kind in types],
        60,
        objective="binary",
        monotone_constraints=rising,
    )
    by_round = _trees(
        rows[np.array(types) > 0],
        [kind - 1 for kind in types if kind],
        20,
        objective="multiclass",
        num_class=4,
    )
    type_trees = [by_round[kind::4] for kind in range(4)]
    combiner = Combiner(list(weights), clone_trees, 0.0, type_trees, list(view_thresholds))

    verdicts = [combiner.judge(example.one, example.other) for example in dev]
    threshold, recall = operating_point([verdict.probability for verdict in verdicts], dev)
    print(f"combined: {recall:.3f} at {threshold:.3f}")
    for kind in (1, 2, 3, 4):
        if own := [verdict for verdict, example in zip(verdicts, dev, strict=True) if example.type == kind]:
            found = [verdict.type for verdict in own if verdict.probability >= threshold]
            print(f"type {kind}: {len(own)} pairs, {len(found)} found, {found.count(kind)} given that type")
    return combiner._replace(threshold=threshold)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="the file that `clone_pairs` wrote")
    parser.add_argument("model", type=Path, help="the JSON file to write")
    options = parser.parse_args(arguments)
    train, dev = (list(read_examples(options.pairs, split)) for split in ("train", "dev"))
    for name, examples in (("train", train), ("dev", dev)):
        print(f"{name}:", dict(Counter(example.source for example in examples)))
    fit(train, dev).save(options.model)


if __name__ == "__main__":
    main()
