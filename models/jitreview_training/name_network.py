"""The name model: a Transformer reads a method's items, and a decoder spells its name part by part.

Each part is either chosen from the vocabulary or copied from a slot of an item; one softmax weighs both.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from jitreview.inference.name_vocabulary import (
    BORROWED,
    DETAIL,
    END,
    FIRST_SLOT,
    LONGEST_NAME,
    PADDING,
    PLACE,
    PLACES,
    ROLE,
    SLOTS,
    UNKNOWN,
)
from jitreview.names.items import DETAILS, Role
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.layers import HEAD_WIDTH, HIDDEN, Layer, Linear, attend, norm, split_heads
from jitreview_training.name_data import PAIR_BUCKETS, pair_bucket

ROLES = len(Role) + 1
# What the decoder weighs for a slot, besides the item and the part: each slot's number, whether the part
# before it was just written, whether the two before it were, and whether its own part was written already.
_SIGNS = SLOTS + 3


@dataclass(frozen=True)
class NameShape:
    parts: int
    contexts: tuple[str, ...]
    width: int = 192
    reading_layers: int = 3
    spelling_layers: int = 2


def _table(rows: int, width: int, size: float) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, width) * size)


class SelfAttention(Layer):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.key = Linear(width, width)
        self.value = Linear(width, width)

    def heads(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        query, key, value = (split_heads(layer(norm(x))) for layer in (self.query, self.key, self.value))
        return norm(query).to(value.dtype), norm(key).to(value.dtype), value


class ItemLayer(SelfAttention):
    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.absorb(x, attend(*self.heads(x), mask))


class SpellingLayer(SelfAttention):
    """Attends at once to the items and to the parts written so far."""

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.heads(x)
        return self.absorb(x, attend(query, torch.cat([keys, key], 2), torch.cat([values, value], 2), mask))


class NameNetwork(nn.Module):
    pair_rarity: Tensor

    def __init__(self, shape: NameShape) -> None:
        super().__init__()
        width, self.shape = shape.width, shape
        self.part_table = _table(shape.parts, width, 0.5)
        self.slot_gains = nn.Parameter(1 + torch.randn(SLOTS, width) * 0.3)
        self.roles = _table(ROLES, width, 0.5)
        self.detail_table = _table(DETAILS, width, 0.3)
        self.places = _table(PLACES, width, 0.2)
        self.reading = nn.ModuleList(ItemLayer(width) for _ in range(shape.reading_layers))
        self.remember = Linear(width, 2 * width + HEAD_WIDTH)

        self.steps = _table(LONGEST_NAME + 1, width, 0.3)
        self.spelling = nn.ModuleList(SpellingLayer(width) for _ in range(shape.spelling_layers))
        self.choose = Linear(width, width, 0.5)
        self.point = Linear(width, HEAD_WIDTH + _SIGNS, 0.5)
        self.copy_gains = nn.Parameter(torch.tensor([0.5, 0.0]))
        # DeepName's weights for each context: how readily it is copied from, and how much that falls for
        # a part that seldom follows the previous one in names.
        self.copy_weights = nn.Parameter(torch.zeros(ROLES, 2))
        self.register_buffer("pair_rarity", torch.ones(PAIR_BUCKETS))

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        network = cls(NameShape(**checkpoint.shape))
        network.load_state_dict(checkpoint.weights)
        return network

    def read(self, items: Tensor, spellings: Tensor, words: Tensor) -> Tensor:
        """`spellings` has the distinct slots of the items, and `words` indexes it."""
        parts = functional.embedding(spellings, self.part_table) * (spellings > END).unsqueeze(-1)
        x = functional.embedding(words, norm((parts * self.slot_gains).sum(1)))
        for column, table in ((ROLE, self.roles), (DETAIL, self.detail_table), (PLACE, self.places)):
            x = x + functional.embedding(items[..., column], table)
        mask = _hidden(items[..., ROLE] == PADDING)[:, None, None]
        for layer in self.reading:
            x = layer(x, mask)
        memory: Tensor = self.remember(norm(x))
        return memory

    def spell(self, items: Tensor, memory: Tensor, written: Tensor) -> Tensor:
        """The probability of every part after each start of `written`, which begins with END."""
        width, length = self.shape.width, written.shape[1]
        keys, values, pointed = torch.split(memory, [width, width, HEAD_WIDTH], -1)
        slots = items[..., FIRST_SLOT:]
        # For each written part, the slots that hold it.
        holds = (slots.unsqueeze(1) == written[:, :, None, None]) & (written > UNKNOWN)[:, :, None, None]
        holds = holds.float()
        sources = holds.amax(-1)
        x = functional.embedding(written, self.part_table) + self.steps[:length]
        x = x + (sources / sources.sum(-1, keepdim=True).clamp(min=1)).to(values.dtype) @ values

        steps = torch.arange(length, device=x.device)
        absent = _hidden(items[..., ROLE] == PADDING).unsqueeze(1).expand(-1, length, -1)
        later = _hidden(steps > steps.unsqueeze(-1)).expand(x.shape[0], -1, -1)
        mask = torch.cat([absent, later], -1).unsqueeze(1)
        for layer in self.spelling:
            x = layer(x, norm(split_heads(keys)).to(values.dtype), split_heads(values), mask)
        x = norm(x)

        chosen = self.score_parts(self.choose(x) * width**-0.5).float()
        flat = slots.flatten(1).unsqueeze(1).expand(-1, length, -1)
        copied = self._copy_scores(x, items, pointed, holds, written).flatten(2)
        # Indexing the gains would let an export fold them away, and a warm start needs them by name.
        terms = functional.pad(chosen.gather(-1, flat).unsqueeze(-1), (0, 1), value=1.0)
        copied = copied + (terms * self.copy_gains).sum(-1)
        numbers = torch.arange(self.shape.parts, device=x.device)
        chosen = chosen + _hidden((numbers >= BORROWED.start) & (numbers < BORROWED.stop))
        odds = torch.cat([chosen, copied + _hidden(flat == PADDING)], -1).softmax(-1)
        return odds[..., : self.shape.parts].scatter_add(-1, flat, odds[..., self.shape.parts :])

    def score_parts(self, x: Tensor) -> Tensor:
        return x @ self.part_table.T

    def _copy_scores(
        self, x: Tensor, items: Tensor, pointed: Tensor, holds: Tensor, written: Tensor
    ) -> Tensor:
        query, signs = self.point(x).split([HEAD_WIDTH, _SIGNS], -1)
        signs = signs.float().unsqueeze(2)
        follows = functional.pad(holds, (1, 0))[..., :-1]
        follows_two = follows * functional.pad(follows, (1, 0, 0, 0, 1, 0))[:, :-1, :, :-1]
        readiness, aversion = functional.embedding(items[..., ROLE], self.copy_weights)[:, None].chunk(2, -1)
        rarity = self.pair_rarity[pair_bucket(written[:, :, None, None], items[:, None, :, FIRST_SLOT:])]
        scores: Tensor = (query * HEAD_WIDTH**-0.5 @ pointed.transpose(1, 2)).float().unsqueeze(-1)
        for sign, holding in enumerate((follows, follows_two, holds.cumsum(1).clamp(max=1)), SLOTS):
            scores = scores + 2 * signs[..., sign : sign + 1] * holding
        scores += signs[..., :SLOTS] + readiness - aversion * rarity
        return scores


def _hidden(where: Tensor) -> Tensor:
    return torch.where(where, HIDDEN, 0.0)
