"""Trains the line model. Run it again to resume; run it through `torchrun` for several GPUs."""

import argparse
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from jitreview.inference.vocabulary import WINDOW, Vocabulary
from jitreview_training.batches import WINDOWS, Batch, Batches, Blame
from jitreview_training.blamed import BLAMED_FILE
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.fitting import Lesson, Schedule, add_training_arguments, fit, join_workers
from jitreview_training.network import LineNetwork, Shape

LOSS_WEIGHTS = {"word": 1.0, "glue": 0.7, "suspicion": 0.7}
# One batch in so many is labelled code, if the cache has any.
LABELLED_EVERY = 3
DEV_BATCHES = 16


def losses(network: LineNetwork, batch: Batch, blame: Blame) -> Tensor:
    """Mean nats for a word and for a glue of clean code, and those that suspicion adds to the prior's."""
    with torch.autocast(batch.words.device.type, torch.bfloat16):
        word_odds, glue_odds, suspicion = network(*batch)

    def surprisal(odds: Tensor, actual: Tensor, asked: Tensor) -> Tensor:
        clean = 1 - blame.buggy.gather(1, asked)
        nats = -(odds.gather(-1, actual.gather(1, asked).unsqueeze(-1)).squeeze(-1) + 1e-12).log()
        return (nats * clean).sum() / clean.sum().clamp(min=1)

    def misjudged(log_odds: Tensor) -> Tensor:
        nats = nn.functional.softplus(log_odds) - blame.buggy * log_odds
        return (nats * blame.weight).sum() / blame.weight.sum().clamp(min=1e-6)

    return torch.stack(
        [
            surprisal(word_odds, batch.words, batch.word_questions),
            surprisal(glue_odds, batch.glue, batch.glue_questions),
            misjudged(blame.prior + suspicion) - misjudged(blame.prior),
        ]
    )


@torch.no_grad()
def measure(network: LineNetwork, dev: Batches, batches: int) -> list[float]:
    device = network.turns.device
    return torch.stack([losses(network, *dev.draw(n, device)) for n in range(batches)]).mean(0).tolist()


def line_lesson(network: LineNetwork, cache: Path, *, eager: bool) -> Lesson:
    """The cache need not have labelled code, nor code to measure on."""
    device, batches = network.turns.device, Batches(cache / "train.npz", seed=0)
    labelled, dev = (
        Batches(cache / name, seed=0) if (cache / name).exists() else None
        for name in (BLAMED_FILE, "dev.npz")
    )
    losses_of = losses if eager else torch.compile(losses)

    def of_batch(number: int) -> Tensor:
        if labelled and number % LABELLED_EVERY == 0:
            return losses_of(network, *labelled.draw(number // LABELLED_EVERY, device))
        return losses_of(network, *batches.draw(number, device))

    def on_dev() -> str:
        return "dev word {:.3f} glue {:.3f}".format(*measure(network, dev, DEV_BATCHES)) if dev else ""

    return Lesson(network, of_batch, LOSS_WEIGHTS, WINDOWS * WINDOW, on_dev, [network.glue_head])


def starting_point(options: argparse.Namespace) -> Checkpoint:
    if options.checkpoint.exists():
        return Checkpoint.load(options.checkpoint)
    if options.warm_start:
        from jitreview_training.export import import_weights

        return import_weights(options.warm_start)
    vocabulary = Vocabulary(options.cache)
    torch.manual_seed(0)
    shape = Shape(vocabulary.piece_count, len(vocabulary.glue), options.width, options.layers)
    return Checkpoint(asdict(shape), LineNetwork(shape).state_dict())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_training_arguments(parser)
    parser.add_argument("--width", type=int, default=Shape.width, help="of a new model")
    parser.add_argument("--layers", type=int, default=Shape.reading_layers, help="of a new model")
    parser.add_argument("--eager", action="store_true", help="skip torch.compile, which needs a C++ compiler")
    options = parser.parse_args(arguments)
    device, state = join_workers(), starting_point(options)
    lesson = line_lesson(LineNetwork.of(state).to(device), options.cache, eager=options.eager)
    fit(lesson, state, Schedule(options.steps, options.cool_down, options.rate), options.checkpoint)


if __name__ == "__main__":
    main()
