"""Adapts the line model and the ranker to a project's past, and keeps what does better on later commits."""

import logging
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import numpy_helper

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import FileChange, of_commit, whole_files
from jitreview.changes.git import Repository
from jitreview.changes.history import read_commit
from jitreview.inference.learned import Learned
from jitreview.inference.line_model import MODEL_FILE, SHIPPED, LineModel
from jitreview.inference.models import SHIPPED_MODELS, Models
from jitreview.inference.vocabulary import WINDOW, Vocabulary
from jitreview.java.words import only_code, split_words
from jitreview.paths import is_test
from jitreview.progress import with_progress
from jitreview.ranking.features import FEATURES
from jitreview.ranking.order import compressed, ranker_log_odds, score_lines
from jitreview.reading import Reading
from jitreview.settings import Settings
from jitreview.triage import triage
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.commit_data import Commits, commit_features, measure_order
from jitreview_training.export import export, import_weights
from jitreview_training.fitting import Schedule, fit, join_workers
from jitreview_training.labels import Row
from jitreview_training.logistic import fit_logistic
from jitreview_training.mine import mine
from jitreview_training.network import LineNetwork
from jitreview_training.prepare import Stream
from jitreview_training.train import line_lesson

# The earlier commits teach, and the rest measure.
TEACHING_SHARE = 0.6
MOST_ADDED_LINES = 300
MOST_MEASURED, MOST_BUGGY = 60, 150
FEWEST_WORDS = 8 * WINDOW
FEWEST_BUGGY = 15
# Low, and the corrections are held near zero, since one project is little data.
RATE, CORRECTION_SCALE = 0.25, 0.05


class Adaptation:
    def __init__(self, repository: Repository, settings: Settings, say: Callable[[str], None]) -> None:
        self._repository, self._settings, self._say = repository, settings, say

    def learn(self, most_commits: int, steps: int) -> Learned:
        """Empty if nothing did better."""
        repository = self._repository
        with TemporaryDirectory() as folder:
            scratch = Path(folder)
            # Mining works on a clone of its own, which borrows the objects and can write nothing back.
            repository.run(
                "clone", "--quiet", "--bare", "--shared", str(repository.work_tree), str(scratch / "clone")
            )
            rows, _ = mine(scratch / "clone", repository.commit_id("HEAD"), most_commits, settling_seconds=0)
            cut = int(len(rows) * TEACHING_SHARE)
            if not cut:
                self._say("too few commits change Java")
                return Learned({}, {})
            models, weights = self._adapt_line_model(rows[cut - 1], rows[cut:], scratch, steps)
        return Learned(weights, self._adapt_ranker(rows[:cut], rows[cut:], models))

    def _changes(self, rows: Sequence[Row], most: int) -> list[tuple[Row, list[FileChange]]]:
        found = []
        for row in reversed(rows):
            change = of_commit(self._repository, read_commit(self._repository, row["commit"]))
            files = [file for file in triage(change, self._settings)[0] if not is_test(file.path)]
            if 0 < sum(file.lines_added() for file in files) <= MOST_ADDED_LINES:
                found.append((row, files))
            if len(found) == most:
                break
        return found

    def _adapt_line_model(
        self, last: Row, later: Sequence[Row], scratch: Path, steps: int
    ) -> tuple[Models, dict[str, np.ndarray]]:
        files, _ = triage(whole_files(self._repository, [], last["commit"]), self._settings)
        stream = Stream()
        stream.add_project(split_words(only_code(file.new)) for file in files if not is_test(file.path))
        measured = [ChangedFile(file) for _, files in self._changes(later, MOST_MEASURED) for file in files]
        if len(stream.word_ids) < FEWEST_WORDS or not any(file.added_lines for file in measured):
            self._say("line model: too little Java to learn from, or to measure on")
            return SHIPPED_MODELS, {}
        stream.save(scratch / "train.npz", Vocabulary(SHIPPED))
        state = import_weights(SHIPPED)
        lesson = line_lesson(LineNetwork.of(state).to(join_workers()), scratch, eager=True)
        fit(lesson, state, Schedule(steps, max(1, steps // 2), RATE), scratch / "state.pt")
        _export_quietly(state, scratch)
        shipped, tuned = (_arrays(folder / MODEL_FILE) for folder in (SHIPPED, scratch))
        weights = {
            name: array
            for name, array in tuned.items()
            if name in shipped and not np.array_equal(array, shipped[name])
        }
        model = LineModel(SHIPPED, weights)
        adapted = Models(lambda: model)
        before, after = (_surprisal(measured, models) for models in (SHIPPED_MODELS, adapted))
        self._report(
            "line model", f"{before:.3f} to {after:.3f} nats a word on later commits", after < before
        )
        return (adapted, weights) if after < before else (SHIPPED_MODELS, {})

    def _adapt_ranker(self, earlier: Sequence[Row], later: Sequence[Row], models: Models) -> dict[str, float]:
        parts = [
            self._changes([row for row in rows if row["buggy"]], MOST_BUGGY) for rows in (earlier, later)
        ]
        if min(map(len, parts)) < FEWEST_BUGGY:
            self._say(
                f"ranker: it needs {FEWEST_BUGGY} earlier and {FEWEST_BUGGY} later commits that a fix mended"
            )
            return {}
        taught, measured = (
            Commits.join([commit_features(*it, models) for it in with_progress(part, len(part), "commit")])
            for part in parts
        )
        corrections = _corrections(taught)
        before, after = (
            measure_order(measured, lambda table, added=added: score_lines(table, added))[:, 2].mean()  # type: ignore[misc]
            for added in ({}, corrections)
        )
        self._report(
            "ranker", f"MRR {before:.3f} to {after:.3f} on {len(parts[1])} later commits", after > before
        )
        return corrections if after > before else {}

    def _report(self, part: str, figures: str, is_kept: bool) -> None:
        self._say(f"{part}: {figures}; {'kept' if is_kept else 'no better, so not kept'}")


def _export_quietly(state: Checkpoint, folder: Path) -> None:
    """The exporter's advice is for those who make models."""
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"):
        export(state, SHIPPED, folder)


def _arrays(path: Path) -> dict[str, np.ndarray]:
    return {array.name: numpy_helper.to_array(array) for array in onnx.load(path).graph.initializer}


def _surprisal(files: Sequence[ChangedFile], models: Models) -> float:
    opinions = [opinion for file in files for opinion in Reading(file, models).opinions.values()]
    return sum(opinion.word.surprisal + opinion.glue.surprisal for opinion in opinions) / len(opinions)


def _corrections(commits: Commits) -> dict[str, float]:
    """Each line is set against the mean of its commit, as it is when lines are ranked."""
    columns = np.column_stack([compressed(commits.table) * CORRECTION_SCALE, ranker_log_odds(commits.table)])
    for lines in (lines for lines in commits.slices() if lines.stop > lines.start):
        columns[lines] -= columns[lines].mean(0)
    shares = [
        (commits.buggy_lines[lines].sum() + 0.5) / (lines.stop - lines.start + 1)
        for lines in commits.slices()
    ]
    prior = np.repeat(np.log(shares) - np.log1p(np.negative(shares)), commits.sizes)
    start = np.array([0.0] * len(FEATURES) + [1.0, 1.0])
    weights = fit_logistic(np.column_stack([columns, prior]), commits.buggy_lines, start=start)
    return dict(zip(FEATURES, (weights * CORRECTION_SCALE).round(4).tolist(), strict=False))
