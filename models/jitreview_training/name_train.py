"""Trains the name model. Run it again to resume; run it through `torchrun` for several GPUs."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

from jitreview.inference.name_vocabulary import BORROWED, END, FIRST_SLOT, PADDING, PARTS_FILE, ROLE, UNKNOWN
from jitreview.names.contexts import CONTEXTS, ROLES_OF
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.fitting import Lesson, Schedule, add_training_arguments, fit, join_workers
from jitreview_training.name_network import NameNetwork, NameShape

METHODS = 64
# Methods are sorted by size within runs of so many batches, so that little of a batch is padding.
SORTED_BATCHES = 64


class MethodBatches:
    """Batch `n` is always the same, so a resumed run goes on exactly where it stopped."""

    def __init__(self, path: Path, contexts: Sequence[str], device: torch.device) -> None:
        with np.load(path) as arrays:
            items, sizes, self._names = arrays["items"], arrays["sizes"], arrays["names"]
            # The project that a name comes from does not count, as it will not in a review.
            self.pair_rarity = 1 / np.sqrt(np.maximum(arrays["projects_with_pair"], 1))
        shown = np.isin(items[:, ROLE], [role for context in contexts for role in ROLES_OF[context]])
        self._items, self._device = items[shown], device
        self._sizes = np.add.reduceat(shown, np.cumsum(sizes) - sizes, dtype=np.int64)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._epoch, self._batches = -1, list[npt.NDArray[np.int64]]()

    def __len__(self) -> int:
        return max(1, len(self._sizes) // METHODS)

    def draw(self, number: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The arguments of `NameNetwork.read`, and the names."""
        epoch, place = divmod(number, len(self))
        if epoch != self._epoch:
            chance = np.random.default_rng(epoch)
            order = chance.permutation(len(self._sizes))[: len(self) * METHODS]
            runs = np.arange(len(order)) // (SORTED_BATCHES * METHODS)
            batches = order[np.lexsort((self._sizes[order], runs))].reshape(len(self), -1)
            self._epoch, self._batches = epoch, list(chance.permutation(batches))
        methods = self._batches[place]
        sizes, names = self._sizes[methods, None], self._names[methods]
        columns = np.arange(sizes.max())
        items = self._items.take(self._starts[methods, None] + columns, 0, mode="clip")
        items = items * (columns < sizes)[..., None]
        slots = np.ascontiguousarray(items[..., FIRST_SLOT:]).reshape(items[..., 0].size, -1)
        rows = slots.view(f"V{slots[0].nbytes}")[:, 0]
        _, first, words = np.unique(rows, return_index=True, return_inverse=True)
        # A part that only a context which is switched off could lend cannot be spelled.
        lent = (names[:, :, None] == slots.reshape(len(methods), 1, -1)).any(-1)
        names = np.where(lent | (names < BORROWED.start) | (names >= BORROWED.stop), names, UNKNOWN)
        arrays = items, slots[first], words.reshape(items.shape[:2]), names[:, names.any(0)]
        one, two, three, four = (torch.tensor(it, dtype=torch.int64, device=self._device) for it in arrays)
        return one, two, three, four


def _autocast(like: Tensor) -> torch.autocast:
    return torch.autocast(like.device.type, torch.bfloat16)


def loss(network: NameNetwork, items: Tensor, spellings: Tensor, words: Tensor, names: Tensor) -> Tensor:
    """Mean nats for a name."""
    written = torch.cat([torch.full_like(names[:, :1], END), names[:, :-1]], 1)
    with _autocast(items):
        odds = network.spell(items, network.read(items, spellings, words), written)
    nats = -(odds.gather(-1, names.unsqueeze(-1)).squeeze(-1) + 1e-12).log()
    return (nats * (names != PADDING)).sum(1).mean(0, keepdim=True)


@torch.no_grad()
def measure(network: NameNetwork, dev: MethodBatches) -> str:
    """Nats for a name, and the F1 of its parts when the likeliest is taken at each step."""
    right = guessed = actual = 0
    nats = 0.0
    for number in range(len(dev)):
        items, spellings, words, names = dev.draw(number)
        nats += loss(network, items, spellings, words, names).item() / len(dev)
        written = torch.full_like(names[:, :1], END)
        with _autocast(items):
            memory = network.read(items, spellings, words)
            for _ in range(names.shape[1] - 1):
                best = network.spell(items, memory, written)[:, -1, END:]
                best[:, UNKNOWN - END] = 0
                written = torch.cat([written, best.argmax(-1, keepdim=True) + END], 1)
        for guess, name in zip(written[:, 1:].tolist(), names.tolist(), strict=True):
            mine, theirs = (Counter(parts[: [*parts, END].index(END)]) for parts in (guess, name))
            right, guessed, actual = (
                right + (mine & theirs).total(),
                guessed + mine.total(),
                actual + theirs.total(),
            )
    return f"dev name {nats:.3f} F1 {2 * right / (guessed + actual):.3f}"


def starting_point(options: argparse.Namespace) -> Checkpoint:
    if options.checkpoint.exists():
        return Checkpoint.load(options.checkpoint)
    if options.warm_start:
        from jitreview_training.name_export import import_weights

        return import_weights(options.warm_start)
    torch.manual_seed(0)
    parts = BORROWED.stop + len((options.cache / PARTS_FILE).read_bytes().split())
    shape = NameShape(parts, tuple(options.contexts), options.width, options.layers)
    return Checkpoint(asdict(shape), NameNetwork(shape).state_dict())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_training_arguments(parser)
    parser.add_argument(
        "--contexts", nargs="+", choices=CONTEXTS, default=list(CONTEXTS), help="of a new model"
    )
    parser.add_argument("--width", type=int, default=NameShape.width, help="of a new model")
    parser.add_argument("--layers", type=int, default=NameShape.reading_layers, help="of a new model")
    options = parser.parse_args(arguments)

    device, state = join_workers(), starting_point(options)
    network = NameNetwork.of(state).to(device)
    train, dev = (
        MethodBatches(options.cache / f"{split}.npz", network.shape.contexts, device)
        for split in ("train", "dev")
    )
    network.pair_rarity.copy_(torch.tensor(train.pair_rarity))
    lesson = Lesson(
        network,
        lambda number: loss(network, *train.draw(number)),
        {"name": 1.0},
        METHODS,
        lambda: measure(network, dev),
    )
    fit(lesson, state, Schedule(options.steps, options.cool_down, options.rate), options.checkpoint)


if __name__ == "__main__":
    main()
