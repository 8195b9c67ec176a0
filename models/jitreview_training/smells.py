"""Trains the four smell classifiers on MLCQ, without the paper's test split, and sets their thresholds."""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from jitreview.smells.classifier import SMELLS_FILE, Classifier
from jitreview_training.arguments import add_clones
from jitreview_training.logistic import fit_logistic
from jitreview_training.smell_data import Sample, read_samples
from jitreview_training.smell_heuristics import Array

RIDGE = 40.0
INLINE_PRECISION = 0.8
# MLCQ counts a minor smell as a smell, and a comment has to be worth more than that.
LEAST_INLINE_PROBABILITY = 0.95

Scorer = Callable[[Array], Array]


class Table(NamedTuple):
    features: Array
    labels: Array
    folds: Array
    exempt: Array
    # A column for each reviewer: 1 for a smell, 0 for none, NaN if they did not see the sample.
    reviews: Array

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        labels, folds, exempt = np.array([(it.is_smelly, it.fold, it.is_exempt) for it in samples], float).T
        reviewers = sorted({reviewer for it in samples for reviewer in it.reviews})
        reviews = np.array([[it.reviews.get(name, np.nan) for name in reviewers] for it in samples], float)
        return cls(
            np.log1p(np.array([it.code.metrics for it in samples], float)), labels, folds, exempt, reviews
        )

    def rows(self, chosen: Array) -> "Table":
        return Table(*(column[chosen.astype(bool)] for column in self))


Learner = Callable[[Table], "Scorer | Linear"]


class Linear(NamedTuple):
    weights: Array
    bias: float

    def __call__(self, features: Array, /) -> Array:
        return features @ self.weights + self.bias


def logistic(features: Array, targets: Array, ridge: float = RIDGE) -> Linear:
    """With a ridge on the standardised features, and next to none on the bias."""
    mean, scale = features.mean(0), (features.std(0) + 1e-6) * ridge**0.5
    fitted = fit_logistic(np.column_stack([(features - mean) / scale, np.full(len(features), 10)]), targets)
    weights = fitted[:-1] / scale
    return Linear(weights, float(10 * fitted[-1] - weights @ mean))


def learn_from_reviews(table: Table) -> Linear:
    """Some reviewers see smells everywhere. A bias for each keeps that out of the weights."""
    samples, reviewers = np.nonzero(~np.isnan(table.reviews))
    inputs = np.column_stack([table.features[samples], np.eye(table.reviews.shape[1])[reviewers]])
    weights, bias = logistic(inputs, table.reviews[samples, reviewers])
    count = table.features.shape[1]
    return Linear(weights[:count], bias + float(weights[count:][reviewers].mean()))


def held_out_scores(learn: Learner, table: Table) -> Array:
    """Each sample's score from a model that saw no sample of its repository."""
    scores = np.zeros(len(table.labels))
    for fold in np.unique(table.folds):
        held = table.folds == fold
        scores[held] = learn(table.rows(~held))(table.features[held])
    return scores


def _cuts(labels: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Each distinct score from the highest down, with how many samples reach it and how many smell."""
    order = np.argsort(-scores)
    last = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    return scores[order][last], (last + 1).astype(np.float64), np.cumsum(labels[order])[last]


def calibrate(labels: Array, scores: Array) -> tuple[Linear, float]:
    """Platt's scaling from scores to the odds of a majority, and the probability from which F1 is best."""
    scaling = logistic(scores[:, None], labels, ridge=0.01)
    _, flagged, right = _cuts(labels, scores)
    # For calibrated probabilities that is half the best F1, which is steadier than the cut that reached it.
    return scaling, float((right / (flagged + labels.sum())).max())


def precise_threshold(labels: Array, scores: Array) -> float | None:
    """The lowest at which even the low end of the 95% Wilson interval of precision is good enough."""
    cuts, flagged, right = _cuts(labels, scores)
    z = 1.96
    low = (right + z**2 / 2 - z * np.sqrt(right * (1 - right / flagged) + z**2 / 4)) / (flagged + z**2)
    precise = cuts[low >= INLINE_PRECISION]
    return float(precise[-1]) if len(precise) else None


def train(rule: str, table: Table, names: Sequence[str]) -> Classifier:
    scores, model = held_out_scores(learn_from_reviews, table), learn_from_reviews(table)
    scaling, summary = calibrate(table.labels, scores)
    slope, reported = float(scaling.weights[0]), table.exempt == 0
    inline = precise_threshold(table.labels[reported], expit(scaling(scores[reported, None])))
    length = logistic(table.features[:, [names.index("code_lines")]], table.labels, ridge=1)
    return Classifier(
        {name: round(slope * weight, 4) for name, weight in zip(names, model.weights.tolist(), strict=True)},
        round(slope * model.bias + scaling.bias, 4),
        round(summary, 4),
        None if inline is None else round(max(inline, LEAST_INLINE_PROBABILITY), 4),
        (round(float(length.weights[0]), 4), round(length.bias, 4)) if rule == "long-method" else (),
    )


def train_all(samples: dict[str, list[Sample]]) -> dict[str, Classifier]:
    return {
        rule: train(rule, Table.of([it for it in group if not it.is_test]), group[0].code.metrics._fields)
        for rule, group in samples.items()
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="MLCQ as a CSV file")
    add_clones(parser)
    parser.add_argument("--output", type=Path, default=SMELLS_FILE)
    options = parser.parse_args(arguments)
    classifiers = train_all(read_samples(options.labels, options.clones))
    options.output.write_text(
        json.dumps({rule: it._asdict() for rule, it in classifiers.items()}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
