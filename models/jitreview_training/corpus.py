"""Reads the Java of the corpus's projects at their pinned commits, without tests or duplicates."""

import argparse
import csv
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pygit2

from jitreview.java.words import Words, only_code, split_words
from jitreview.paths import is_test
from jitreview_training.arguments import add_clones, add_corpus

LARGEST_FILE = 300_000
FEWEST_WORDS = 24
SHINGLE_WORDS = 10
MOST_SEEN_SHARE = 0.7


@dataclass(frozen=True)
class Project:
    name: str
    commit: str
    split: str
    clone: Path


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def add_preparing_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("cache", type=Path, help="folder to write to")
    parser.add_argument("--exclude", type=Path, help="table of files to leave out: repo, path")
    parser.add_argument("--vocabulary", type=Path, help="keep this folder's vocabulary, for a warm start")


def excluded_files(table: Path | None) -> set[tuple[str, str]]:
    return {(row["repo"], row["path"]) for row in read_table(table)} if table else set()


def cloned_projects(table: Path, clones: Path) -> list[Project]:
    """The table's projects that have a clone, bare or not, at `<clones>/<owner>/<name>`."""
    listed = [Project(r["repo"], r["commit"], r["split"], clones / r["repo"]) for r in read_table(table)]
    cloned = [project for project in listed if project.clone.exists()]
    print(f"{len(cloned)} of {len(listed)} projects are in {clones}", file=sys.stderr)
    return cloned


def java_blobs(project: Project) -> Iterator[tuple[str, bytes]]:
    """The project's non-test Java files, shuffled so that a cap takes a fair sample."""
    repository = pygit2.Repository(str(project.clone))
    files = pygit2.Index()
    files.read_tree(repository.revparse_single(project.commit).peel(pygit2.Tree))
    entries = [(str(entry.path), entry.id) for entry in files]
    entries = [(path, blob_id) for path, blob_id in entries if path.endswith(".java") and not is_test(path)]
    random.Random(project.name).shuffle(entries)
    for path, blob_id in entries:
        # A partial clone lacks its largest blobs, which are too large to learn from anyway.
        blob = repository.get(blob_id)
        if isinstance(blob, pygit2.Blob) and blob.size <= LARGEST_FILE:
            yield path, blob.data


class DuplicateFilter:
    """Admits a file unless most of its runs of words stand in files admitted before it."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def admits(self, words: list[bytes]) -> bool:
        # Runs are chosen by content, not by position, so that an inserted line does not shift them all.
        starts = [i for i, word in enumerate(words[:-SHINGLE_WORDS]) if len(word) % 4 == 2]
        runs = {hash(tuple(words[start : start + SHINGLE_WORDS])) for start in starts}
        if len(runs & self._seen) >= MOST_SEEN_SHARE * len(runs):
            return False
        self._seen |= runs
        return True


def clean_files(
    project: Project, excluded: set[tuple[str, str]], duplicates: DuplicateFilter, most_words: int
) -> Iterator[Words]:
    for path, source in java_blobs(project):
        if most_words <= 0:
            return
        if (project.name, path) in excluded:
            continue
        words = split_words(only_code(source))
        if len(words.text) >= FEWEST_WORDS and duplicates.admits(words.text):
            most_words -= len(words.text)
            yield words
