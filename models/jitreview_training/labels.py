"""Labelled commits, from JIT-Defects4J or mined, and the features of their added lines."""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import of_commit
from jitreview.changes.git import Repository
from jitreview.changes.history import read_commit
from jitreview.errors import Failure
from jitreview.paths import is_test
from jitreview.ranking.features import FileFacts, change_table, file_facts
from jitreview.reading import Reading
from jitreview.settings import Settings
from jitreview.triage import triage

Row = dict[str, Any]


def read_rows(path: Path, *splits: str) -> list[Row]:
    """The rows of those splits, from a file of JSON lines or a folder of such files."""
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    rows = (json.loads(line) for file in files for line in file.read_bytes().splitlines())
    return [row for row in rows if row["split"] in splits]


def sample(rows: list[Row], most: int) -> list[Row]:
    return random.Random(0).sample(rows, min(most, len(rows)))


def in_repositories(rows: Iterable[Row], clones: Path) -> Iterator[tuple[Repository, Row]]:
    for name, group in groupby(sorted(rows, key=lambda row: row["repo"]), lambda row: row["repo"]):
        if not (clones / name).exists():
            print(f"{name} is not in {clones}; left out", file=sys.stderr)
            continue
        with Repository(clones / name) as repository:
            yield from ((repository, row) for row in group)


class LabelledCommit(NamedTuple):
    buggy: bool
    files: list[FileFacts]
    # For each added line of code outside tests, whether it is buggy.
    lines: npt.NDArray[np.bool_]

    def table(self) -> npt.NDArray[np.float32]:
        return change_table([file for file in self.files if not file.is_test])


def changed_files(
    rows: Iterable[Row], clones: Path, most_lines: int = sys.maxsize, *, tests: bool = False
) -> Iterator[tuple[Row, list[ChangedFile]]]:
    """What a review of each commit would read. Commits that add over `most_lines` are left out."""
    for repository, row in in_repositories(rows, clones):
        try:
            changes, _ = triage(of_commit(repository, read_commit(repository, row["commit"])), Settings())
        except Failure as failure:
            print(f"{row['repo']}: {failure}; left out", file=sys.stderr)
            continue
        changes = [change for change in changes if tests or not is_test(change.path)]
        if sum(len(hunk.added) for change in changes for hunk in change.hunks) <= most_lines:
            yield row, [ChangedFile(change) for change in changes]


def labelled_commits(
    rows: Iterable[Row], clones: Path, *, read: bool, most_lines: int = sys.maxsize
) -> Iterator[LabelledCommit]:
    """With `read`, the line model scores the lines."""
    for row, files in changed_files(rows, clones, most_lines):
        facts = [file_facts(file, Reading(file) if read else None) for file in files]
        buggy = {(path, line) for path, lines in row["buggy_lines"].items() for line in lines}
        labels = [(file.path, line) in buggy for file in files for line in file.added_lines]
        yield LabelledCommit(row["buggy"], facts, np.array(labels, bool))
