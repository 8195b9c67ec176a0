"""Trains the line model. Run it again to resume; run it through `torchrun` for several GPUs."""

import argparse
import os
import sys
import time
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, distributed, nn

from jitreview.inference.vocabulary import WINDOW, Vocabulary
from jitreview_training.batches import WINDOWS, Batch, Batches, Blame
from jitreview_training.blamed import BLAMED_FILE
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.network import Linear, LineNetwork, Shape

BATCHES_A_STEP = 2
# For words, glue and suspicion.
LOSS_WEIGHTS = (1.0, 0.7, 0.7)
# One batch in so many is labelled code, if the cache has any.
LABELLED_EVERY = 3
WARM_UP_STEPS = 60
SAVE_EVERY = 50
MEASURE_EVERY = 250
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


def make_optimisers(network: LineNetwork) -> list[torch.optim.Optimizer]:
    """Muon for the matrices inside the network, Adam for its tables, gains and output layer."""
    layers = [m for m in network.modules() if isinstance(m, Linear) and m is not network.glue_head]
    matrices = [layer.weight for layer in layers]
    rest = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    tables = [p for p in rest if p is not network.glue_head.weight]
    return [
        torch.optim.Muon(matrices, lr=2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(
            [{"params": tables, "lr": 1.5e-2}, {"params": [network.glue_head.weight], "lr": 2e-3}],
            betas=(0.9, 0.99),
            weight_decay=0.005,
            fused=True,
        ),
    ]


def pace(step: int, steps: int, cool_down: int) -> float:
    """Flat between a short warm-up and a final cool-down, so that `--steps` may change on resuming."""
    return min(1.0, (step + 1) / WARM_UP_STEPS, (steps - step) / cool_down)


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


def join_workers() -> tuple[int, int, torch.device]:
    """This worker's rank, the number of workers, and this worker's device."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        return 0, 1, device
    distributed.init_process_group(distributed.get_default_backend_for_device(device))
    return distributed.get_rank(), distributed.get_world_size(), device


def train(options: argparse.Namespace) -> None:
    rank, workers, device = join_workers()
    state = starting_point(options)
    network = state.network().to(device)
    optimisers = make_optimisers(network)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    peak_rates = [group["lr"] * options.rate for group in groups]
    for optimiser, saved in zip(optimisers, state.optimisers, strict=False):
        optimiser.load_state_dict(saved)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]

    batches, dev = Batches(options.cache / "train.npz", seed=0), Batches(options.cache / "dev.npz", seed=0)
    labelled = Batches(blamed, seed=0) if (blamed := options.cache / BLAMED_FILE).exists() else None
    losses_of = losses if options.eager else torch.compile(losses)
    weights = torch.tensor(LOSS_WEIGHTS, device=device)
    recent, since = [], time.monotonic()
    while state.step < options.steps:
        for group, rate in zip(groups, peak_rates, strict=True):
            group["lr"] = rate * pace(state.step, options.steps, options.cool_down)
        for _ in range(BATCHES_A_STEP):
            # Numbering by the words seen lets a warm start go on to code that it has not read yet.
            number = state.words_seen // (WINDOWS * WINDOW) + rank
            if labelled and number % LABELLED_EVERY == 0:
                nats = losses_of(network, *labelled.draw(number // LABELLED_EVERY, device))
            else:
                nats = losses_of(network, *batches.draw(number, device))
            torch.autograd.backward(nats @ weights)
            recent.append(nats.detach())
            state.words_seen += workers * WINDOWS * WINDOW
        if workers > 1:
            for parameter in network.parameters():
                distributed.all_reduce(parameter.grad)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        state.step += 1

        last = state.step == options.steps
        if rank == 0 and (last or state.step % SAVE_EVERY == 0):
            state.weights = network.state_dict()
            state.optimisers = [optimiser.state_dict() for optimiser in optimisers]
            state.save(options.checkpoint)
            speed = len(recent) * workers * WINDOWS * WINDOW / (time.monotonic() - since)
            note = "word {:.3f} glue {:.3f} suspicion {:+.4f}".format(*torch.stack(recent).mean(0))
            if last or state.step % MEASURE_EVERY == 0:
                note += ", dev word {:.3f} glue {:.3f}".format(*measure(network, dev, DEV_BATCHES))
            print(f"step {state.step}: {state.words_seen:,} words, {speed:.0f}/s, {note}", file=sys.stderr)
            recent, since = [], time.monotonic()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="the folder that `prepare` wrote")
    parser.add_argument("checkpoint", type=Path, help="file to resume from and to save to")
    parser.add_argument("--steps", type=int, required=True, help="the step at which this run ends")
    parser.add_argument("--cool-down", type=int, default=2000, help="last steps, over which the rate falls")
    parser.add_argument("--rate", type=float, default=1.0, help="factor on the learning rates")
    parser.add_argument("--warm-start", type=Path, help="begin from the exported model in this folder")
    parser.add_argument("--width", type=int, default=Shape.width, help="of a new model")
    parser.add_argument("--layers", type=int, default=Shape.reading_layers, help="of a new model")
    parser.add_argument("--eager", action="store_true", help="skip torch.compile, which needs a C++ compiler")
    train(parser.parse_args(arguments))


if __name__ == "__main__":
    main()
