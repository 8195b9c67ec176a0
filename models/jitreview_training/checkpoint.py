"""Everything that a training run needs in order to go on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch


@dataclass
class Checkpoint:
    # The arguments that make the network.
    shape: dict[str, Any]
    weights: dict[str, torch.Tensor]
    # Words for the line model, methods for the name model.
    seen: int = 0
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
