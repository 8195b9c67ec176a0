"""The parts that both Transformers are made of."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEAD_WIDTH = 64
HIDDEN = -1e4


class Linear(nn.Module):
    """Keeps its weight as ONNX does, so that an export can be matched to it by name."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * gain * inputs**-0.5)

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weight


def norm(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])


def split_heads(x: Tensor) -> Tensor:
    return torch.unflatten(x, -1, (-1, HEAD_WIDTH)).transpose(1, 2)


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    # Spelled out because torch's fused attention trains several times slower on a CPU in bfloat16.
    scores: Tensor = (queries * HEAD_WIDTH**-0.5) @ keys.transpose(-1, -2)
    return (scores + mask).softmax(-1).to(values.dtype) @ values


class Layer(nn.Module):
    """What all kinds of layer share: a query, and what happens to the result of attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = Linear(width, width)
        self.merge = Linear(width, width, 0.1)
        self.expand = Linear(width, 4 * width)
        self.shrink = Linear(4 * width, width, 0.1)

    def absorb(self, x: Tensor, attended: Tensor) -> Tensor:
        x = x + self.merge(attended.transpose(1, 2).flatten(2))
        result: Tensor = x + self.shrink(functional.gelu(self.expand(norm(x))))
        return result
