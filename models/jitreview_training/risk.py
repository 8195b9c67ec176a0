"""Fits the commit risk to buggy and clean commits."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from jitreview.ranking.risk import MEASURES, RISK_FILE
from jitreview_training.commit_data import Commits, load_commits
from jitreview_training.labels import read_rows, sample
from jitreview_training.logistic import fit_logistic
from jitreview_training.ranker import add_data_arguments


def fit(sources: list[Commits]) -> dict[str, Any]:
    """Each source finds its own share of all bugs, so each gets its own bias. The first one's is kept."""
    commits = Commits.join(sources)
    usual = np.median(commits.measures[commits.sizes > 0], axis=0)
    source = np.repeat(np.eye(len(sources)), [len(each.sizes) for each in sources], axis=0)
    columns = np.hstack([np.log1p(commits.measures) - np.log1p(usual), source])
    weights = fit_logistic(columns, commits.buggy, not_negative=range(len(MEASURES))).round(3).tolist()
    return {
        "weights": dict(zip(MEASURES, weights, strict=False)),
        "usual": dict(zip(MEASURES, usual.round().tolist(), strict=True)),
        "bias": weights[len(MEASURES)],
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--output", type=Path, default=RISK_FILE)
    options = parser.parse_args(arguments)
    samples = [
        sample(read_rows(labels, "train"), options.most_mined) for labels in (options.public, options.mined)
    ]
    model = fit([load_commits(rows, options.clones, options.cache, read=False) for rows in samples])
    options.output.write_text(json.dumps(model, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
