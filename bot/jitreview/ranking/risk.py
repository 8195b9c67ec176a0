"""The chance that a change will need a fix, and why.

A logistic model over the logarithms of a few counts. No weight is negative, so each count that stands
above the usual is truly a reason.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import jitreview_models
from jitreview.ranking.features import FEATURES, FileFacts, Table
from jitreview.results import Risk
from jitreview.wording import count

RISK_FILE = jitreview_models.FOLDER / "risk.json"
# Each count, as the start and the noun of its reason.
MEASURES = {
    "distinct_lines": ("adds", "line", " of new, unrepeated code"),
    "calls": ("adds", "call", ""),
    "branches": ("touches a method with", "branching point", ""),
    "removed_lines": ("replaces or removes", "line", ""),
    "files": ("spreads over", "file", " outside tests"),
    "file_lines": ("edits a file of", "line", ""),
}
# A count that raises the log-odds by less is not worth naming.
LEAST_REASON = 0.15
MOST_REASONS = 3


def measure(files: Sequence[FileFacts], table: Table) -> dict[str, float]:
    """`files` are those outside tests, and `table` is theirs."""
    column = dict(zip(FEATURES, table[table[:, FEATURES.index("moved")] == 0].T, strict=True))
    return {
        "distinct_lines": float((1 / column["shape_repeats"]).sum()),
        "calls": float(column["calls"].sum()),
        "branches": float(column["member_branches"].max(initial=0)),
        "removed_lines": sum(len(file.removed) for file in files),
        "files": sum(bool(file.added or file.removed) for file in files),
        "file_lines": float(column["file_lines"].max(initial=0)),
    }


@cache
def _model() -> Any:
    return json.loads(RISK_FILE.read_bytes())


def assess(counts: dict[str, float]) -> Risk:
    model = _model()
    pushes = {
        name: weight * (math.log1p(counts[name]) - math.log1p(model["usual"][name]))
        for name, weight in model["weights"].items()
    }
    strongest = sorted(pushes, key=lambda name: -pushes[name])[:MOST_REASONS]
    reasons = [_reason(name, counts[name]) for name in strongest if pushes[name] >= LEAST_REASON]
    if not reasons:
        reasons = [
            "no larger or more intricate than a usual change"
            if counts["files"]
            else "changes no code outside tests"
        ]
    return Risk(1 / (1 + math.exp(-model["bias"] - sum(pushes.values()))), tuple(reasons))


def _reason(name: str, amount: float) -> str:
    verb, noun, rest = MEASURES[name]
    return f"{verb} {count(round(amount), noun)}{rest}"
