"""Logistic regression in which chosen weights cannot go below zero."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from scipy.special import expit

Numbers = npt.NDArray[np.float64]


def fit_logistic(
    columns: Numbers, labels: npt.NDArray[Any], not_negative: Iterable[int] = (), start: Numbers | None = None
) -> Numbers:
    """A weight on which the data says little stays near its `start`."""
    first = np.zeros(columns.shape[1]) if start is None else start

    def loss(weights: Numbers) -> tuple[float, Numbers]:
        log_odds, moved = columns @ weights, weights - first
        nats = (np.logaddexp(0, log_odds) - labels * log_odds).sum() + moved @ moved / 2
        return nats, columns.T @ (expit(log_odds) - labels) + moved

    floored = set(not_negative)
    bounds = [(0 if column in floored else None, None) for column in range(columns.shape[1])]
    weights: Numbers = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds).x
    return weights
