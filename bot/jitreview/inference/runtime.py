"""The only import of onnxruntime, which reports to its maker unless it is told not to first."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as onnxruntime

from jitreview.errors import Failure

Model = TypeVar("Model")

# Some Windows builds ignore the variable.
onnxruntime.disable_telemetry_events()


def loaded_once(load: Callable[[], Model]) -> Callable[[], Model]:
    """With `cache` alone, each of the threads that ask at the same time would load a copy."""
    lock, cached = Lock(), cache(load)

    def model() -> Model:
        with lock:
            return cached()

    return model


def open_session(path: Path, weights: Mapping[str, Any] = {}) -> onnxruntime.InferenceSession:
    """`weights` replace the model's own."""
    options = onnxruntime.SessionOptions()
    # Windows of code run side by side, which uses the cores better than splitting small matrices.
    options.intra_op_num_threads = 1
    # Constants were folded at export, and further fusing costs more to do than it saves.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    try:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
        for name, value in zip(weights, values, strict=True):
            options.add_initializer(name, value)
        session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise Failure(f"cannot load the model {path}; reinstall jitreview") from error
    # The session only borrows them.
    session.borrowed = values
    return session
