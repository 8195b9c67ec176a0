"""Reads label files, public or mined, and the commits that they name."""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from jitreview.changes.change import FileChange, of_commit
from jitreview.changes.git import Repository
from jitreview.changes.history import read_commit
from jitreview.errors import Failure
from jitreview.paths import is_test
from jitreview.settings import Settings
from jitreview.triage import triage

Row = dict[str, Any]


def read_rows(path: Path, *splits: str) -> list[Row]:
    """The rows of those splits, from a file of JSON lines or a folder of such files."""
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    rows = (json.loads(line) for file in files for line in file.read_bytes().splitlines())
    return [row for row in rows if row["split"] in splits]


def teaches_the_transformer(row: Row) -> bool:
    """The other commits teach the ranker, which must see suspicion as it is on unseen code."""
    return int(row["commit"][:8], 16) % 3 > 0


def sample(rows: list[Any], most: int) -> list[Any]:
    return random.Random(0).sample(rows, min(most, len(rows)))


def in_repositories(rows: Iterable[Row], clones: Path) -> Iterator[tuple[Repository, Row]]:
    for name, group in groupby(sorted(rows, key=lambda row: row["repo"]), lambda row: row["repo"]):
        if not (clones / name).exists():
            print(f"{name} is not in {clones}; left out", file=sys.stderr)
            continue
        with Repository(clones / name) as repository:
            yield from ((repository, row) for row in group)


def changed_files(
    rows: Iterable[Row], clones: Path, most_lines: int = sys.maxsize, *, tests: bool = False
) -> Iterator[tuple[Row, list[FileChange]]]:
    """What a review of each commit would read. Commits that add over `most_lines` are left out."""
    for repository, row in in_repositories(rows, clones):
        try:
            changes, _ = triage(of_commit(repository, read_commit(repository, row["commit"])), Settings())
        except Failure as failure:
            print(f"{row['repo']}: {failure}; left out", file=sys.stderr)
            continue
        changes = [change for change in changes if tests or not is_test(change.path)]
        if sum(change.lines_added() for change in changes) <= most_lines:
            yield row, changes
