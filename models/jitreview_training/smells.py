"""Trains the four smell classifiers on MLCQ, without the paper's test split, and sets their thresholds."""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from jitreview.smells.classifier import SMELLS_FILE, Classifier
from jitreview_training.smell_data import Sample, read_samples
from jitreview_training.smell_heuristics import Array

RIDGE = 10.0
INLINE_PRECISION = 0.8

Scorer = Callable[[Array], Array]
# From features and targets between 0 and 1, to a function that gives log-odds.
Learner = Callable[[Array, Array], Scorer]


class Table(NamedTuple):
    features: Array
    labels: Array
    agreement: Array
    folds: Array

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        columns = np.array([(it.is_smelly, it.agreement, it.fold) for it in samples], float).T
        return cls(np.log1p(np.array([it.code.metrics for it in samples], float)), *columns)

    def rows(self, chosen: Array) -> "Table":
        return Table(*(column[chosen.astype(bool)] for column in self))


class Linear(NamedTuple):
    weights: Array
    bias: float

    def __call__(self, features: Array) -> Array:
        return features @ self.weights + self.bias


def sigmoid(scores: Array) -> Array:
    return (1 + np.tanh(scores / 2)) / 2


def logistic(features: Array, targets: Array, ridge: float = RIDGE) -> Linear:
    """By Newton's method, with a ridge on the standardised features."""
    mean, spread = features.mean(0), features.std(0) + 1e-6
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    penalty, weights = np.append(np.full(len(mean), ridge), 0), np.zeros(len(mean) + 1)
    for _ in range(50):
        fitted = sigmoid(inputs @ weights)
        curvature = inputs.T * (fitted * (1 - fitted)) @ inputs + np.diag(penalty)
        step = np.linalg.solve(curvature, inputs.T @ (targets - fitted) - penalty * weights)
        weights += step
        if abs(step).max() < 1e-6:
            break
    return Linear(weights[:-1] / spread, float(weights[-1] - weights[:-1] @ (mean / spread)))


def held_out_scores(learn: Learner, table: Table) -> Array:
    """Each sample's score from a model that saw no sample of its repository."""
    scores = np.zeros(len(table.labels))
    for fold in np.unique(table.folds):
        held = table.folds == fold
        # A sample that two of five reviews flagged teaches more than its label of 0 does.
        scores[held] = learn(table.features[~held], table.agreement[~held])(table.features[held])
    return scores


def _cuts(labels: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Each distinct score from the highest down, with how many samples reach it and how many smell."""
    order = np.argsort(-scores)
    last = np.flatnonzero(np.append(np.diff(scores[order]), 1))
    return scores[order][last], last + 1.0, np.cumsum(labels[order])[last]


def best_threshold(labels: Array, scores: Array) -> float:
    cuts, flagged, right = _cuts(labels, scores)
    return float(cuts[np.argmax(right / (flagged + labels.sum()))])


def precise_threshold(labels: Array, scores: Array) -> float | None:
    """The lowest at which even the low end of the 95% Wilson interval of precision is good enough."""
    cuts, flagged, right = _cuts(labels, scores)
    z = 1.96
    low = (right + z**2 / 2 - z * np.sqrt(right * (1 - right / flagged) + z**2 / 4)) / (flagged + z**2)
    precise = cuts[low >= INLINE_PRECISION]
    return float(precise[-1]) if len(precise) else None


def train(table: Table, names: Sequence[str]) -> Classifier:
    scores = held_out_scores(logistic, table)
    # Platt's scaling, from the share of reviews to the probability of a majority.
    calibrated = logistic(scores[:, None], table.labels, ridge=0.01)
    probabilities, slope = sigmoid(calibrated(scores[:, None])), float(calibrated.weights[0])
    model, inline = logistic(table.features, table.agreement), precise_threshold(table.labels, probabilities)
    summary = best_threshold(table.labels, probabilities)
    return Classifier(
        {name: round(slope * weight, 4) for name, weight in zip(names, model.weights.tolist(), strict=True)},
        round(slope * model.bias + calibrated.bias, 4),
        round(summary, 4),
        None if inline is None else round(max(inline, summary), 4),
    )


def train_all(samples: dict[str, list[Sample]]) -> dict[str, Classifier]:
    return {
        rule: train(Table.of([it for it in group if not it.is_test]), group[0].code.metrics._fields)
        for rule, group in samples.items()
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="MLCQ as a CSV file")
    parser.add_argument("clones", type=Path, help="a folder of clones, as OWNER/NAME")
    parser.add_argument("--output", type=Path, default=SMELLS_FILE)
    options = parser.parse_args(arguments)
    classifiers = train_all(read_samples(options.labels, options.clones))
    options.output.write_text(
        json.dumps({rule: it._asdict() for rule, it in classifiers.items()}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
