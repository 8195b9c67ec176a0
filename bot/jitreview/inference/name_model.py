"""Asks the name model what it would call a method, and what it thinks of a given name."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

import jitreview_models
from jitreview.inference.name_vocabulary import END, LONGEST_NAME, PARTS_FILE, UNKNOWN, Numbering, numbered
from jitreview.inference.runtime import loaded_once, open_session
from jitreview.names.items import MASKED, Item
from jitreview.names.spelling import Parts

READER_FILE, SPELLER_FILE = "reader.onnx", "speller.onnx"
SHIPPED = jitreview_models.FOLDER / "names"
BEAM = 4


class Proposal(NamedTuple):
    parts: Parts
    nats: float


class Verdict(NamedTuple):
    """In nats, for each part of a name and for its end."""

    surprisal: list[float]
    # That of the model's own choice at the same step.
    least: list[float]


class NameModel:
    def __init__(self, folder: Path) -> None:
        self.reader, self.speller = (open_session(folder / name) for name in (READER_FILE, SPELLER_FILE))
        self.known = numbered((folder / PARTS_FILE).read_text(encoding="utf-8").split())
        self.parts = {number: part for part, number in self.known.items()}
        # The inputs that it was trained on.
        self.contexts: list[str] = json.loads(self.reader.get_modelmeta().custom_metadata_map["shape"])[
            "contexts"
        ]


@loaded_once
def shipped_name_model() -> NameModel:
    return NameModel(SHIPPED)


class Impression:
    """The model's reading of one method."""

    def __init__(self, model: NameModel, items: Iterable[Item]) -> None:
        self._model, self._numbering = model, Numbering(model.known)
        self._inputs = {"items": self._numbering.items(items).astype(np.int64)[None]}
        self._inputs["memory"] = model.reader.run(None, self._inputs)[0]

    def _nats(self, written: Sequence[Sequence[int]]) -> npt.NDArray[np.float32]:
        """Of every part, after each start of each name."""
        odds = self._model.speller.run(None, self._inputs | {"written": np.array(written, np.int64)})[0]
        nats: npt.NDArray[np.float32] = -np.log(odds + np.float32(1e-12))
        return nats

    def judge(self, name: Parts) -> Verdict:
        numbers = self._numbering.name(name)[: len(name) + 1]
        nats = self._nats([[END, *numbers[:-1]]])[0]
        return Verdict(nats[range(len(numbers)), numbers].tolist(), nats.min(1).tolist())

    def propose(self, most: int) -> list[Proposal]:
        """The likeliest names, best first, by beam search."""
        borrowed = {number: part for part, number in self._numbering.borrowed.items()}
        beam: list[tuple[float, list[int]]] = [(0.0, [END])]
        done: list[Proposal] = []
        for length in range(LONGEST_NAME + 1):
            nats = self._nats([written for _, written in beam])[:, -1]
            nats[:, [UNKNOWN, self._model.known[MASKED[0]]]] = np.inf
            grown = []
            for (so_far, written), row in zip(beam, nats, strict=True):
                parts = tuple(borrowed.get(number) or self._model.parts[number] for number in written[1:])
                done += [Proposal(parts, so_far + float(row[END]))] if length else []
                row[written] = np.inf
                for number in np.argpartition(row, BEAM)[:BEAM].tolist():
                    part = borrowed.get(number) or self._model.parts.get(number)
                    if part and (length or part.isalpha()):
                        grown.append((so_far + float(row[number]), [*written, number]))
            done = sorted(done, key=lambda proposal: proposal.nats)[:most]
            bound = done[-1].nats if len(done) == most else np.inf
            if not (beam := [entry for entry in sorted(grown)[:BEAM] if entry[0] < bound]):
                break
        return done
