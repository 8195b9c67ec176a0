"""Learns to tell wrong names from those that stand in the corpus, and sets the thresholds on dev."""

import argparse
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from statistics import fmean

import lightgbm
import numpy as np
import onnx

from jitreview.java.file import JavaFile
from jitreview.names.claims import Claim
from jitreview.names.consistency import THRESHOLDS_FILE, TREES_FILE
from jitreview.names.contexts import Method
from jitreview.names.objections import doubted
from jitreview.names.vetoes import veto
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import Project, cloned_projects
from jitreview_training.labels import read_rows
from jitreview_training.name_cases import own_methods, renamed, swapped
from jitreview_training.name_data import TUNING_PROJECTS, project_files
from jitreview_training.trees import as_onnx

# Two thirds of the rule's budget of 0.5%, since projects differ.
SHARE_FLAGGED = 0.0033
# A plain contradiction may go inline, so next to none may stand in dev. It is evidence by itself, and
# may score this much lower than a weak one.
SHARE_PLAIN, PLAIN_ALLOWANCE = 0.0001, 4.0
# Real renames are few, and count for more than swaps.
RENAME_WEIGHT = 3.0
_BOOSTING = {"objective": "binary", "num_leaves": 16, "learning_rate": 0.06, "min_data_in_leaf": 30}
_REPEATABLE = {"use_missing": False, "deterministic": True, "num_threads": 1, "verbose": -1}


def doubts(methods: Iterable[Method]) -> list[tuple[list[float], bool]]:
    """The features of the names that reach the score, and whether the contradiction is plain."""
    cases = (doubted(claim) for claim in map(Claim, methods) if not veto(claim))
    return [(case[0].features, case[2]) for case in cases if case]


def sample_files(projects: Iterable[Project], each: int) -> list[JavaFile]:
    return [JavaFile(source) for it in projects for source in islice(project_files(it, set()), each)]


def thresholds_on(files: list[JavaFile], trees: lightgbm.Booster) -> tuple[float, float]:
    """The least score for a plain contradiction, and for a weak one."""
    standing = [method for file in files for method in own_methods(file)]
    features, is_plain = map(np.array, zip(*doubts(standing), strict=True))
    scores = np.asarray(trees.predict(features.astype(np.float32), raw_score=True))

    def passed_by(share: float, among: list[float]) -> float:
        ranked, allowed = sorted(among, reverse=True), int(share * len(standing))
        return ranked[allowed] if allowed < len(ranked) else min(scores)

    weak = passed_by(SHARE_FLAGGED, scores.tolist())
    return max(passed_by(SHARE_PLAIN, scores[is_plain].tolist()), weak - PLAIN_ALLOWANCE), weak


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    parser.add_argument("renames", type=Path, help="real renames, as JSON lines")
    add_clones(parser)
    parser.add_argument("--files", type=int, default=160, help="to read of each train project")
    options = parser.parse_args(arguments)

    projects = cloned_projects(options.corpus, options.clones)
    train, dev = ([project for project in projects if project.split == split] for split in ("train", "dev"))
    files = sample_files(train, options.files)
    strict = [row for row in read_rows(options.renames, "train") if row["strict"]]
    groups = [
        doubts(method for file in files for method in own_methods(file)[:12]),
        doubts(method for file in files for method in swapped(file)),
        doubts(renamed(strict, options.clones)),
    ]
    sizes = list(map(len, groups))
    table = np.array([features for group in groups for features, _ in group], np.float32)
    data = lightgbm.Dataset(
        table, np.repeat([0, 1, 1], sizes), weight=np.repeat([1, 1, RENAME_WEIGHT], sizes)
    )
    trees = lightgbm.train(_BOOSTING | _REPEATABLE, data, 250)
    onnx.save(as_onnx(trees), TREES_FILE)

    # Each project counts alike, however many methods it has.
    each = [thresholds_on(sample_files([it], 4 * options.files), trees) for it in dev[:TUNING_PROJECTS]]
    plain, weak = (round(fmean(column), 2) for column in zip(*each, strict=True))
    THRESHOLDS_FILE.write_text(json.dumps({"plain": plain, "weak": weak}) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
