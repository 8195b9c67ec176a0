"""`--deep`: a pretrained model weighs the best few edits again, on their line and the lines after it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

import jitreview_models
from jitreview.changed_file import ChangedFile
from jitreview.slips.case import Strength
from jitreview.slips.edits import edited
from jitreview.slips.judge import Judge
from jitreview.slips.suspects import Suspect

if TYPE_CHECKING:
    from jitreview.inference.deep_model import DeepModel

DEEP_FILE = jitreview_models.FOLDER / "deep.json"
HINT = "second_opinion"
LINES_BEFORE, LINES_AFTER = 30, 3
# At most so many edits of a file are weighed, and one more for each so many added lines.
FEWEST_WEIGHED, LINES_AN_EDIT = 4, 40
MOST_NATS = 10.0


class Calibration(NamedTuple):
    # The least score of the shipped judge at which an edit is weighed again.
    least_score: float
    weight: float
    summary_score: float


@cache
def calibration_of(name: str) -> Calibration:
    """A model that was not measured gets the figures of the first that was."""
    known = json.loads(DEEP_FILE.read_bytes())
    return Calibration(**known.get(PurePath(name).name, next(iter(known.values()))))


def with_calibration(judge: Judge, calibration: Calibration) -> Judge:
    return judge._replace(
        weights=judge.weights | {HINT: calibration.weight},
        summary_score=calibration.summary_score,
        inline_score=judge.inline_score - judge.summary_score + calibration.summary_score,
    )


def weigh_again(
    file: ChangedFile, suspects: Iterable[Suspect], judge: Judge, model: "DeepModel", least_score: float
) -> list[Suspect]:
    """The suspects that could still be reported. Those that were weighed have one more hint."""
    ranked = sorted(suspects, key=judge.score, reverse=True)
    best = [it for it in ranked if it.edit and judge.score(it) >= least_score]
    by_line = defaultdict(list)
    for suspect in best[: FEWEST_WEIGHED + len(file.added_lines) // LINES_AN_EDIT]:
        by_line[suspect.line].append(suspect)
    weighed = [it for line, group in by_line.items() for it in _weighed(file, line, group, model)]
    return weighed + [it for it in ranked if it.strength == Strength.CONCLUSIVE]


def _weighed(file: ChangedFile, line: int, suspects: Sequence[Suspect], model: "DeepModel") -> list[Suspect]:
    new = file.new
    edits = [suspect.edit for suspect in suspects if suspect.edit]
    last = max(new.line_of(edit.replacements[-1].span.start) for edit in edits)
    last = min(last + LINES_AFTER, new.line_of(len(new.code)))
    start, scored = (
        new.span_of(max(1, line - LINES_BEFORE)).start,
        range(new.span_of(line).start, new.span_of(last).stop),
    )
    versions = [new.code[scored.start : scored.stop], *(edited(new.code, scored, edit) for edit in edits)]
    mine, *theirs = model.surprisals(
        _plain(new.code[start : scored.start]).lstrip(), list(map(_plain, versions))
    )
    gains = (max(-MOST_NATS, min(MOST_NATS, mine - nats)) for nats in theirs)
    return [it._replace(hints=it.hints | {HINT: gain}) for it, gain in zip(suspects, gains, strict=True)]


def _plain(code: bytes) -> str:
    """Without comments, indentation or letters beyond ASCII, so that no way of saving changes a score."""
    return "".join(f"\n{line.strip()}" for line in code.decode("ascii", "ignore").split("\n") if line.strip())
