"""Trains the line ranker on buggy commits, and writes it as ONNX."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import lightgbm
import numpy as np
import onnx

from jitreview.ranking.features import FEATURES
from jitreview.ranking.order import RANKER_FILE
from jitreview_training.arguments import add_clones
from jitreview_training.commit_data import Commits, load_commits
from jitreview_training.labels import read_rows, sample, teaches_the_transformer
from jitreview_training.trees import as_onnx

MOST_ADDED_LINES = 300
TREES = 250
_BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.05,
    "num_leaves": 16,
    "min_data_in_leaf": 400,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


def training_commits(public: Path, mined: Path, clones: Path, cache: Path, most_mined: int) -> Commits:
    unseen = [row for row in read_rows(mined, "train") if row["buggy"] and not teaches_the_transformer(row)]
    sources = [row for row in read_rows(public, "train") if row["buggy"]], sample(unseen, most_mined)
    return Commits.join(
        [load_commits(rows, clones, cache, read=True, most_lines=MOST_ADDED_LINES) for rows in sources]
    )


def fit(commits: Commits, without: Sequence[str] = (), trees: int = TREES) -> lightgbm.Booster:
    """The trees learn how a line differs from the rest of its commit, whose own share of bugs is given."""
    sizes = np.repeat(commits.sizes, commits.sizes)
    buggy = np.repeat([commits.buggy_lines[lines].sum() for lines in commits.slices()], commits.sizes)
    mixed = (buggy > 0) & (buggy < sizes)
    sizes, buggy, table = sizes[mixed], buggy[mixed], commits.table[mixed]
    table[:, [FEATURES.index(name) for name in without]] = 0
    # A large commit counts for more than a small one, but not in proportion.
    weights = sizes**-0.5
    data = lightgbm.Dataset(
        table,
        commits.buggy_lines[mixed],
        weight=weights / weights.mean(),
        init_score=np.log(buggy / (sizes - buggy)),
    )
    return lightgbm.train(_BOOSTING, data, trees)


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("public", type=Path, help="JIT-Defects4J, as JSON lines")
    parser.add_argument("mined", type=Path, help="the folder of commits that `mine` wrote")
    add_clones(parser)
    parser.add_argument("cache", type=Path, help="folder that keeps the features between runs")
    parser.add_argument("--most-mined", type=int, default=5000, help="mined commits to learn from")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--output", type=Path, default=RANKER_FILE)
    options = parser.parse_args(arguments)
    commits = training_commits(
        options.public, options.mined, options.clones, options.cache, options.most_mined
    )
    onnx.save(as_onnx(fit(commits)), options.output)


if __name__ == "__main__":
    main()
