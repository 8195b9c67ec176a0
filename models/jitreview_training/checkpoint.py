"""Everything that a training run needs in order to go on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch

from jitreview_training.network import LineNetwork, Shape


@dataclass
class Checkpoint:
    shape: dict[str, int]
    weights: dict[str, torch.Tensor]
    words_seen: int = 0
    step: int = 0
    optimisers: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**torch.load(path, map_location="cpu", weights_only=True))

    def save(self, path: Path) -> None:
        # A kill in mid-write must leave the previous checkpoint whole.
        partial = path.with_suffix(".partial")
        torch.save(vars(self), partial)
        partial.replace(path)

    def network(self) -> LineNetwork:
        network = LineNetwork(Shape(**self.shape))
        network.load_state_dict(self.weights)
        return network
