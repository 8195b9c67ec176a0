"""Writes a checkpoint of the line model as the files that jitreview ships, and reads them back."""

import shutil
from pathlib import Path

import torch
from torch.export import Dim

from jitreview.inference.line_model import MODEL_FILE
from jitreview.inference.vocabulary import LISTS_FILE, PIECES_FILE, SPELLING_LENGTH, WINDOW
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.network import LineNetwork, Shape
from jitreview_training.onnx_files import export_arguments, read_checkpoint, save_as_int8, trace


def export(checkpoint: Checkpoint, vocabulary: Path, folder: Path) -> None:
    def zeros(*size: int) -> torch.Tensor:
        return torch.zeros(size, dtype=torch.int64)

    length = Dim("length", max=WINDOW)
    inputs = {
        "spellings": (zeros(40, SPELLING_LENGTH), {0: Dim("candidates")}),
        "words": (zeros(1, 30), {1: length}),
        "glue": (zeros(1, 30), {1: length}),
        "word_questions": (zeros(1, 20), {1: Dim("asked")}),
        "glue_questions": (zeros(1, 10), {1: Dim("glued")}),
    }
    model = trace(LineNetwork.of(checkpoint), inputs, ["word_odds", "glue_odds", "suspicion"])
    save_as_int8(model, checkpoint, folder / MODEL_FILE)
    if vocabulary.resolve() != folder.resolve():
        for name in (PIECES_FILE, LISTS_FILE):
            shutil.copyfile(vocabulary / name, folder / name)


def import_weights(folder: Path) -> Checkpoint:
    return read_checkpoint([folder / MODEL_FILE], lambda shape: LineNetwork(Shape(**shape)))


def main(arguments: list[str] | None = None) -> None:
    export(*export_arguments(__doc__, arguments))


if __name__ == "__main__":
    main()
