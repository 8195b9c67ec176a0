"""Compares ways to detect the four smells on MLCQ, by cross-validation and on the paper's test split."""

import argparse
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import lightgbm
import numpy as np
from scipy.special import expit

from jitreview.smells.classifier import shipped_classifier
from jitreview_training.arguments import add_clones
from jitreview_training.smell_data import Sample, read_samples
from jitreview_training.smell_heuristics import Array, f1, heuristics, votes
from jitreview_training.smells import (
    Learner,
    Scorer,
    Table,
    calibrate,
    held_out_scores,
    learn_from_reviews,
    train,
)

PMD_RULES = {"long-method": "NcssCount", "god-class": "GodClass", "data-class": "DataClass"}
COMPONENTS = 64
RESAMPLINGS = 1000
_TREES = {"objective": "cross_entropy", "num_threads": 1, "verbose": -1, "feature_fraction": 0.4}
_TREES |= {"bagging_fraction": 0.7, "bagging_freq": 1}


def _trees(rounds: int, **settings: object) -> Learner:
    def learn(table: Table) -> Scorer:
        agreement = np.nanmean(table.reviews, 1)
        model = lightgbm.train(_TREES | settings, lightgbm.Dataset(table.features, agreement), rounds)
        return lambda rows: np.asarray(model.predict(rows, raw_score=True))

    return learn


def _splits(table: Table, is_test: Array) -> Iterator[tuple[Array, Array]]:
    """Which samples are known and which are asked about: each fold in turn, then the test split."""
    for fold in np.unique(table.folds):
        yield (1 - is_test) * (table.folds != fold), (1 - is_test) * (table.folds == fold)
    yield 1 - is_test, is_test


def judged(learn: Learner, table: Table, is_test: Array) -> Array:
    """Each verdict comes from a model, and a threshold, that never saw the sample."""
    flagged = np.zeros(len(is_test))
    for known, asked in _splits(table, is_test):
        rows = table.rows(known)
        scaling, threshold = calibrate(rows.labels, held_out_scores(learn, rows))
        scores = learn(rows)(table.features[asked > 0])
        flagged[asked > 0] = expit(scaling(scores[:, None])) >= threshold
    return flagged


def approaches(
    rule: str, samples: Sequence[Sample], vectors: dict[str, Array]
) -> Iterator[tuple[str, Array]]:
    table, is_test = Table.of(samples), np.array([it.is_test for it in samples], float)

    def with_features(*parts: Array, learn: Learner = learn_from_reviews) -> Array:
        return judged(learn, table._replace(features=np.column_stack(parts)), is_test)

    yield "line count", with_features(table.features[:, 0], learn=lambda _: lambda rows: rows[:, 0])
    rules = [heuristics(it.code.metrics) for it in samples]
    verdicts = np.array([list(it.values()) for it in rules], float)
    if rule in ("long-method", "god-class"):
        yield from zip(rules[0], verdicts.T, strict=True)
        voted: dict[str, Array] = {}
        for known, asked in _splits(table, is_test):
            for name, cast in votes(
                verdicts[asked > 0], verdicts[known > 0], table.labels[known > 0]
            ).items():
                voted.setdefault(name, np.zeros(len(samples)))[asked > 0] = cast
        yield from voted.items()
    yield "metrics", (flagged := with_features(table.features))
    yield "metrics, after the exemptions", flagged * (1 - table.exempt)
    boosting = _trees(120, num_leaves=4, learning_rate=0.05)
    yield "metrics, boosted trees", with_features(table.features, learn=boosting)
    forest = _trees(60, boosting="rf", num_leaves=16, min_data_in_leaf=8)
    yield "metrics, random forest", with_features(table.features, learn=forest)
    yield "metrics and votes", with_features(table.features, verdicts, verdicts.min(1), verdicts.max(1))
    if vectors:
        embedded = np.array([vectors[it.id] for it in samples])
        embedded -= embedded[is_test == 0].mean(0)
        known_vectors = embedded[is_test == 0]
        axes = np.linalg.eigh(known_vectors.T @ known_vectors)[1][:, -COMPONENTS:]
        yield "embeddings", with_features(embedded @ axes)
        yield "embeddings and metrics", with_features(embedded @ axes, table.features)


def flagged_by_pmd(pmd: Path, samples: dict[str, list[Sample]]) -> set[tuple[str, str]]:
    """Each rule with the id of a sample, at PMD's default thresholds."""
    codes = {it.id: it.code for group in samples.values() for it in group}
    with TemporaryDirectory() as scratch:
        for name, code in codes.items():
            Path(scratch, f"{name}.java").write_bytes(code.source)
        rules = ",".join(f"category/java/design.xml/{name}" for name in PMD_RULES.values())
        command = [str(pmd), "check", "-d", scratch, "-R", rules, "-f", "xml", "-t", "1", "--no-progress"]
        report = subprocess.run(command, capture_output=True, check=False).stdout
    ours = {theirs: rule for rule, theirs in PMD_RULES.items()}
    return {
        (ours[violation.attrib["rule"]], name)
        for file in ElementTree.fromstring(report).findall("{*}file")
        for violation in file
        if (name := Path(file.attrib["name"]).stem)
        if codes[name].name == violation.get("method", violation.get("class", "").rpartition("$")[2])
    }


def with_interval(labels: Array, flagged: Array, repositories: Sequence[str]) -> str:
    """F1, and its 95% interval from drawing whole repositories."""
    groups = np.unique(repositories, return_inverse=True)[1]
    right, both = (np.bincount(groups, weights) for weights in (labels * flagged, labels + flagged))
    draws = np.random.default_rng(0).integers(len(right), size=(RESAMPLINGS, len(right)))
    low, high = np.quantile(2 * right[draws].sum(1) / np.maximum(both[draws].sum(1), 1), (0.025, 0.975))
    return f"{f1(labels, flagged):.3f} ({low:.2f}-{high:.2f})"


def _tiers(rule: str, samples: Sequence[Sample]) -> Iterator[str]:
    """How often the shipped classifier is right, after the exemptions, and whether it knows how often."""
    table, is_test = Table.of(samples), np.array([it.is_test for it in samples], float)
    metrics, shipped = [it.code.metrics._asdict() for it in samples], shipped_classifier(rule)
    probabilities = np.zeros(len(samples))
    for known, asked in _splits(table, is_test):
        classifier = shipped if asked is is_test else train(rule, table.rows(known), list(metrics[0]))
        probabilities[asked > 0] = [classifier.probability(metrics[index]) for index in np.flatnonzero(asked)]
    for name, chosen in (("cross-validation", is_test == 0), ("test", is_test > 0)):
        labels, odds, exempt = table.labels[chosen], probabilities[chosen], table.exempt[chosen]
        cuts = sorted({shipped.summary_probability, 0.5, 0.8, 0.95})
        reached = [labels[(odds >= cut) & (exempt == 0)] for cut in cuts]
        counts = ", ".join(
            f"{it.sum():.0f}/{len(it)} from {cut:.2f}" for cut, it in zip(cuts, reached, strict=True)
        )
        error = abs(np.bincount((odds * 10).astype(int), odds - labels)).sum() / len(labels)
        smelly = f"{labels.sum():.0f} of {len(labels)} smell"
        yield f"{name}: {smelly}; right {counts}; calibration error {error:.3f}"


def report(samples: dict[str, list[Sample]], vectors: dict[str, Array], by_pmd: set[tuple[str, str]]) -> None:
    for rule, group in samples.items():
        print(f"\n| {rule} | F1, cross-validation | F1, test |\n|---|---|---|")
        labels, rows = Table.of(group).labels, list(approaches(rule, group, vectors))
        if by_pmd and rule in PMD_RULES:
            rows.insert(1, ("PMD", np.array([(rule, it.id) in by_pmd for it in group], float)))
        parts = [
            [index for index, it in enumerate(group) if it.is_test == wanted] for wanted in (False, True)
        ]
        for name, flagged in rows:
            cells = (
                with_interval(labels[it], flagged[it], [group[index].repo for index in it]) for it in parts
            )
            print(f"| {name} | {' | '.join(cells)} |")
        print("", *_tiers(rule, group), sep="\n")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="MLCQ as a CSV file")
    add_clones(parser)
    parser.add_argument("--pmd", type=Path, help="the command of PMD 7, to compare with it")
    parser.add_argument("--embeddings", action="store_true", help="compare with the line model's states too")
    options = parser.parse_args(arguments)
    samples, vectors = read_samples(options.labels, options.clones), {}
    if options.embeddings:
        from jitreview_training.smell_embeddings import embed

        codes = {it.id: it.code for group in samples.values() for it in group}
        embedded, words_seen = embed(list(codes.values()))
        vectors = dict(zip(codes, embedded, strict=True))
        print(f"The line model has seen {words_seen:,} words.")
    report(samples, vectors, flagged_by_pmd(options.pmd, samples) if options.pmd else set())


if __name__ == "__main__":
    main()
