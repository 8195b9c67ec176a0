"""The eleven metric heuristics that Kovačević et al. compare, and their votes."""

import numpy as np
import numpy.typing as npt

from jitreview.java.class_metrics import ClassMetrics
from jitreview.java.metrics import MethodMetrics

Array = npt.NDArray[np.float64]


def heuristics(it: MethodMetrics | ClassMetrics) -> dict[str, bool]:
    if isinstance(it, MethodMetrics):
        return {
            "LM1": it.code_lines > 50,
            "LM2": it.code_lines > 30 and it.complexity > 4 and it.nesting > 3,
            "LM3": it.code_lines > 50 or it.complexity > 10,
        }
    members = it.methods + it.fields
    return {
        "GC1": it.foreign_data > 2 and it.complexity >= 47 and it.tight_cohesion < 0.33,
        "GC2": it.foreign_data > 5 and it.complexity >= 47 and it.tight_cohesion < 0.3,
        "GC3": it.methods > 15 or it.fields > 15,
        "GC4": it.code_lines > 750 or members > 20,
        "GC5": members > 20,
        "GC6": it.lack_of_cohesion >= 0.725 and it.complexity >= 34 and it.fields >= 8 and it.methods >= 14,
        "GC7": it.methods > 20 or it.fields > 9 or it.code_lines > 750,
        "GC8": it.code_lines > 100 or it.complexity > 20,
    }


def f1(labels: Array, flagged: Array) -> float:
    return float(2 * (labels * flagged).sum() / max(labels.sum() + flagged.sum(), 1))


def votes(verdicts: Array, known_verdicts: Array, known_labels: Array) -> dict[str, Array]:
    """`verdicts` has a column for each heuristic. Each weighs the softmax of its F1 on the known samples."""
    weights = np.exp([f1(known_labels, column) for column in known_verdicts.T])
    return {
        "ALL": verdicts.min(1),
        "ANY": verdicts.max(1),
        "weighted vote": (verdicts @ weights > weights.sum() / 2).astype(float),
    }
