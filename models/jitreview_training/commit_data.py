"""The features of labelled commits, as the ranker and the risk see them."""

import json
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import FileChange
from jitreview.inference.line_model import MODEL_FILE, SHIPPED
from jitreview.inference.models import SHIPPED_MODELS, Models
from jitreview.ranking.features import FEATURES, Table, change_table, file_facts
from jitreview.ranking.risk import MEASURES, measure
from jitreview.reading import Reading
from jitreview_training.labels import Row, changed_files

Flags = npt.NDArray[np.bool_]
Order = Callable[[Table], npt.ArrayLike]
TIE_BREAKS = 20


class Commits(NamedTuple):
    # One entry for each added line of code outside tests, commit after commit.
    table: Table
    buggy_lines: Flags
    # One entry for each commit.
    sizes: npt.NDArray[np.int64]
    buggy: Flags
    measures: Table

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def slices(self) -> list[slice]:
        ends = np.cumsum(self.sizes).tolist()
        return [slice(end - size, end) for end, size in zip(ends, self.sizes.tolist(), strict=True)]


def measure_order(commits: Commits, order: Order) -> npt.NDArray[np.float64]:
    """Top-1, top-5, reciprocal rank and average precision of each commit that has a buggy line."""
    chance, rows = np.random.default_rng(0), []
    for lines in commits.slices():
        buggy = commits.buggy_lines[lines]
        if buggy.any():
            scores = -np.asarray(order(commits.table[lines]))
            orders = (np.lexsort((chance.random(len(buggy)), scores)) for _ in range(TIE_BREAKS))
            ranks = np.array([np.flatnonzero(buggy[each]) + 1 for each in orders])
            first, precision = ranks[:, 0], (np.arange(1, ranks.shape[1] + 1) / ranks).mean(1)
            rows.append(np.mean([first == 1, first <= 5, 1 / first, precision], axis=1))
    return np.array(rows)


def commit_features(row: Row, changes: list[FileChange], models: Models | None) -> Commits:
    files = [ChangedFile(change) for change in changes]
    facts = [file_facts(file, Reading(file, models) if models else None) for file in files]
    table = change_table(facts)
    buggy = {(path, line) for path, lines in row["buggy_lines"].items() for line in lines}
    labels = np.array([(file.path, line) in buggy for file in files for line in file.added_lines], bool)
    measures = np.array([list(measure(facts, table).values())], np.float32)
    return Commits(table, labels, np.array([len(table)]), np.array([row["buggy"]]), measures)


def load_commits(
    rows: list[Row], clones: Path, cache: Path, *, read: bool, most_lines: int = 10**9
) -> Commits:
    """With `read`, the line model scores the lines. The result is kept in `cache`."""
    key = sha256(json.dumps([rows, FEATURES, list(MEASURES), most_lines]).encode())
    key.update((SHIPPED / MODEL_FILE).read_bytes() if read else b"")
    path = cache / f"commits-{key.hexdigest()[:16]}.npz"
    if not path.exists():
        models = SHIPPED_MODELS if read else None
        parts = [commit_features(*commit, models) for commit in changed_files(rows, clones, most_lines)]
        cache.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, **Commits.join(parts)._asdict())
    with np.load(path) as arrays:
        return Commits(**arrays)
