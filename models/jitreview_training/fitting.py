"""The training loop of both Transformers. It resumes, and shares its work among `torchrun`'s workers."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, distributed, nn

from jitreview_training.checkpoint import Checkpoint
from jitreview_training.layers import Linear

BATCHES_A_STEP = 2
WARM_UP_STEPS = 60
SAVE_EVERY = 50
MEASURE_EVERY = 250


class Lesson(NamedTuple):
    network: nn.Module
    # The losses of the batch with a given number, and each one's name and weight.
    losses: Callable[[int], Tensor]
    weights: dict[str, float]
    batch_size: int
    # Says how the network does on dev.
    measure: Callable[[], str]
    output_layers: Sequence[Linear] = ()


class Schedule(NamedTuple):
    steps: int
    cool_down: int
    rate: float = 1.0

    def pace(self, step: int) -> float:
        """Flat between a short warm-up and a final cool-down, so that `steps` may change on resuming."""
        return self.rate * min(1.0, (step + 1) / WARM_UP_STEPS, (self.steps - step) / self.cool_down)


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cache", type=Path, help="the folder with the prepared corpus")
    parser.add_argument("checkpoint", type=Path, help="file to resume from and to save to")
    parser.add_argument("--steps", type=int, required=True, help="the step at which this run ends")
    parser.add_argument("--cool-down", type=int, default=2000, help="last steps, over which the rate falls")
    parser.add_argument("--rate", type=float, default=1.0, help="factor on the learning rates")
    parser.add_argument("--warm-start", type=Path, help="begin from the exported model in this folder")


def join_workers() -> torch.device:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if distributed.is_torchelastic_launched():
        distributed.init_process_group(distributed.get_default_backend_for_device(device))
    return device


def _optimisers(lesson: Lesson) -> list[torch.optim.Optimizer]:
    """Muon for the matrices inside the network, Adam for its tables, gains and output layers."""
    layers = [module for module in lesson.network.modules() if isinstance(module, Linear)]
    matrices = [layer.weight for layer in layers if layer not in lesson.output_layers]
    tables = [p for p in lesson.network.parameters() if all(p is not layer.weight for layer in layers)]
    outputs = [{"params": [layer.weight], "lr": 2e-3} for layer in lesson.output_layers]
    return [
        torch.optim.Muon(matrices, lr=2e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(
            [{"params": tables, "lr": 1.5e-2}, *outputs], betas=(0.9, 0.99), weight_decay=0.005, fused=True
        ),
    ]


def fit(lesson: Lesson, state: Checkpoint, schedule: Schedule, path: Path) -> None:
    network, optimisers = lesson.network, _optimisers(lesson)
    is_shared = distributed.is_initialized()
    rank, workers = (distributed.get_rank(), distributed.get_world_size()) if is_shared else (0, 1)
    peak_rates = [group["lr"] for optimiser in optimisers for group in optimiser.param_groups]
    for optimiser, saved in zip(optimisers, state.optimisers, strict=False):
        optimiser.load_state_dict(saved)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]

    recent, since = [], time.monotonic()
    while state.step < schedule.steps:
        for group, rate in zip(groups, peak_rates, strict=True):
            group["lr"] = rate * schedule.pace(state.step)
        for _ in range(BATCHES_A_STEP):
            # Numbering by what was seen lets a warm start go on to code that it has not read yet.
            losses = lesson.losses(state.seen // lesson.batch_size + rank)
            torch.autograd.backward(losses @ losses.new_tensor([*lesson.weights.values()]))
            recent.append(losses.detach())
            state.seen += workers * lesson.batch_size
        for parameter in network.parameters() if is_shared else ():
            distributed.all_reduce(parameter.grad)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        state.step += 1

        last = state.step == schedule.steps
        if rank == 0 and (last or state.step % SAVE_EVERY == 0):
            state.weights = network.state_dict()
            state.optimisers = [optimiser.state_dict() for optimiser in optimisers]
            state.save(path)
            speed = len(recent) * workers * lesson.batch_size / (time.monotonic() - since)
            means = zip(lesson.weights, torch.stack(recent).mean(0).tolist(), strict=True)
            notes = [
                f"{state.seen:,} seen",
                f"{speed:.0f}/s",
                *(f"{name} {mean:.3f}" for name, mean in means),
            ]
            notes += [lesson.measure()] if last or state.step % MEASURE_EVERY == 0 else []
            print(f"step {state.step}: {', '.join(filter(None, notes))}", file=sys.stderr)
            recent, since = [], time.monotonic()
