"""What `learn` stores for a project. It is numbers only, since it comes from the repository under review."""

import io
import json
import math
from typing import Any, NamedTuple, Self
from zipfile import ZipFile

import numpy as np
import numpy.typing as npt

from jitreview.errors import Failure

FORMAT = 1
LARGEST_BYTES = 64 * 2**20
_NOTES = "notes"


class Learned(NamedTuple):
    # Arrays that replace those of the same names in the shipped line model.
    weights: dict[str, npt.NDArray[Any]]
    # By feature, what it adds, on a logarithmic scale, to the ranker's log-odds.
    corrections: dict[str, float]

    def as_bytes(self) -> bytes:
        notes = json.dumps({"format": FORMAT, "corrections": self.corrections}).encode()
        arrays: dict[str, Any] = {_NOTES: np.frombuffer(notes, np.uint8), **self.weights}
        np.savez(stored := io.BytesIO(), **arrays)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        try:
            if sum(entry.file_size for entry in ZipFile(io.BytesIO(stored)).infolist()) > LARGEST_BYTES:
                raise Failure(f"it holds more than {LARGEST_BYTES // 2**20} MiB")
            arrays = dict(np.load(io.BytesIO(stored), allow_pickle=False))
            notes = json.loads(arrays.pop(_NOTES).tobytes())
            if notes["format"] != FORMAT:
                raise Failure("a later release of jitreview wrote it")
            corrections = {name: float(weight) for name, weight in notes["corrections"].items()}
            if not all(map(math.isfinite, corrections.values())) or not all(
                np.isfinite(it).all() for it in arrays.values()
            ):
                raise ValueError
        except Failure:
            raise
        except Exception as error:
            raise Failure("it is damaged; run `jitreview learn` again") from error
        return cls(arrays, corrections)
