"""Writes a checkpoint of the name model as the files that jitreview ships, and reads them back."""

import shutil
from pathlib import Path

import torch
from torch import Tensor
from torch.export import Dim

from jitreview.inference.name_model import READER_FILE, SPELLER_FILE
from jitreview.inference.name_vocabulary import FIRST_SLOT, LONGEST_NAME, PARTS_FILE, SLOTS
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.layers import Linear
from jitreview_training.name_network import NameNetwork, NameShape
from jitreview_training.onnx_files import export_arguments, read_checkpoint, save_as_int8, trace


class Reader(NameNetwork):
    def forward(self, items: Tensor) -> Tensor:
        return self.read(items, items[0, :, FIRST_SLOT:], torch.arange(items.shape[1]).unsqueeze(0))


class Speller(NameNetwork):
    """Spells several names for one method at once."""

    # The table of parts again, turned so that it can be quantised as a matrix.
    turned: Linear

    def forward(self, items: Tensor, memory: Tensor, written: Tensor) -> Tensor:
        names = written.shape[0]
        return self.spell(items.expand(names, -1, -1), memory.expand(names, -1, -1), written)

    def score_parts(self, x: Tensor) -> Tensor:
        scores: Tensor = self.turned(x)
        return scores


def export(checkpoint: Checkpoint, vocabulary: Path, folder: Path) -> None:
    reader, speller = Reader.of(checkpoint), Speller.of(checkpoint)
    speller.turned = Linear(speller.shape.width, speller.shape.parts)
    speller.turned.weight.data = speller.part_table.data.T.clone()
    items, count = torch.ones((1, 30, FIRST_SLOT + SLOTS), dtype=torch.int64), {1: Dim("count")}
    save_as_int8(trace(reader, {"items": (items, count)}, ["memory"]), checkpoint, folder / READER_FILE)
    inputs = {
        "items": (items, count),
        "memory": (reader(items).detach(), count),
        "written": (
            torch.ones((3, 4), dtype=torch.int64),
            {0: Dim("names"), 1: Dim("length", max=LONGEST_NAME + 1)},
        ),
    }
    save_as_int8(trace(speller, inputs, ["odds"]), checkpoint, folder / SPELLER_FILE)
    if vocabulary.resolve() != folder.resolve():
        shutil.copyfile(vocabulary / PARTS_FILE, folder / PARTS_FILE)


def import_weights(folder: Path) -> Checkpoint:
    files = [folder / READER_FILE, folder / SPELLER_FILE]
    return read_checkpoint(files, lambda shape: NameNetwork(NameShape(**shape)))


def main(arguments: list[str] | None = None) -> None:
    export(*export_arguments(__doc__, arguments))


if __name__ == "__main__":
    main()
