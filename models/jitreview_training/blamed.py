"""Cuts windows of code from mined buggy commits, with the lines that later fixes changed marked."""

import argparse
import math
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jitreview.changes.change import FileChange
from jitreview.inference.vocabulary import WINDOW, Vocabulary
from jitreview.java.words import Words, only_code, split_words
from jitreview.ranking.features import Table
from jitreview_training.arguments import add_clones
from jitreview_training.labels import Row, changed_files, read_rows, sample, teaches_the_transformer
from jitreview_training.prepare import Stream

BLAMED_FILE = "blamed.npz"
MOST_ADDED_LINES = 300
# A window with fewer added words tells little about which of them go wrong.
FEWEST_ADDED_WORDS = 12


def windows(row: Row, changes: list[FileChange]) -> Iterator[tuple[Words, Table]]:
    """One window around an added word drawn at random, with the three rows of `batches.Blame`."""
    files = []
    for change in changes:
        words = split_words(only_code(change.new))
        lines = (
            np.searchsorted(np.flatnonzero(np.frombuffer(change.new, np.uint8) == ord("\n")), words.starts)
            + 1
        )
        added = np.isin(lines, [line for hunk in change.hunks for line in hunk.added])
        added &= np.array([word != b"}" for word in words.text], bool)
        buggy = added & np.isin(lines, row["buggy_lines"].get(change.path, []))
        files.append((words, lines, added, buggy))
    added_lines = sum(len(set(lines[added])) for _, lines, added, _ in files)
    buggy_lines = sum(len(set(lines[buggy])) for _, lines, _, buggy in files)
    places = [(file, at) for file in files if len(file[1]) >= WINDOW for at in np.flatnonzero(file[2])]
    if not places or not 0 < buggy_lines < added_lines:
        return
    # The draw ignores the labels, or the middle of a window would give them away.
    (words, lines, added, buggy), middle = random.Random(row["commit"]).choice(places)
    start = max(0, min(int(middle) - WINDOW // 2, len(lines) - WINDOW))
    window = slice(start, start + WINDOW)
    if added[window].sum() >= FEWEST_ADDED_WORDS:
        weight = added / np.bincount(lines)[lines] / math.sqrt(added_lines)
        prior = np.full(len(lines), math.log(buggy_lines / (added_lines - buggy_lines)))
        blame = np.stack([buggy, weight, prior]).astype(np.float32)[:, window].copy()
        yield Words(words.text[window], words.glue[window], [], []), blame


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commits", type=Path, help="the folder of commits that `mine` wrote")
    add_clones(parser)
    parser.add_argument("cache", type=Path, help="the folder that `prepare` wrote")
    parser.add_argument("--most-commits", type=int, default=25_000)
    options = parser.parse_args(arguments)

    rows = [
        row for row in read_rows(options.commits, "train") if row["buggy"] and teaches_the_transformer(row)
    ]
    commits = changed_files(sample(rows, options.most_commits), options.clones, MOST_ADDED_LINES)
    words, blame = zip(*(window for commit in commits for window in windows(*commit)), strict=True)
    stream = Stream()
    stream.add_project(words)
    stream.save(options.cache / BLAMED_FILE, Vocabulary(options.cache), blame=np.hstack(blame))


if __name__ == "__main__":
    main()
