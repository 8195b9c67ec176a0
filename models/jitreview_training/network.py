"""The line model: a Transformer that guesses each word and each glue from the code on both sides.

One causal stack reads a window forwards and backwards. A question about position i then attends to the
forward states before i and the backward states after it. No state that it sees has read the answer, so a
single pass answers every question, and gives the odds of every alternative too.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from jitreview.inference.vocabulary import SPELLING_LENGTH, WINDOW
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.layers import HEAD_WIDTH, HIDDEN, Layer, Linear, attend, norm, split_heads


@dataclass(frozen=True)
class Shape:
    pieces: int
    glues: int
    width: int = 256
    reading_layers: int = 4
    answering_layers: int = 2


def rotate(x: Tensor, turns: Tensor) -> Tensor:
    """Rotary positions. Heads are normalised first, which keeps a high learning rate stable."""
    x = norm(x)
    cosine, sine = turns.unsqueeze(-3).chunk(2, -1)
    first, second = x.chunk(2, -1)
    return (x * cosine + torch.cat([second, first], -1) * sine).to(x.dtype)


def shifted(x: Tensor) -> Tensor:
    """At each position, the state of the position before."""
    return functional.pad(x, (0, 0, 1, 0))[:, :-1]


class ReadingLayer(Layer):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.key = Linear(width, width)
        self.value = Linear(width, width)
        # A key that knows its predecessor finds "what followed this last time" in one layer, not two.
        self.key_shift = nn.Parameter(torch.linspace(0, 1, width))

    def forward(self, x: Tensor, turns: Tensor, mask: Tensor) -> Tensor:
        normed = norm(x)
        key = self.key(normed)
        key = key + (shifted(key) - key) * self.key_shift.to(key.dtype)
        attended = attend(
            rotate(split_heads(self.query(normed)), turns),
            rotate(split_heads(key), turns),
            split_heads(self.value(normed)),
            mask,
        )
        return self.absorb(x, attended)


class AnsweringLayer(Layer):
    def forward(self, x: Tensor, turns: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        query = rotate(split_heads(self.query(norm(x))), turns)
        return self.absorb(x, attend(query, keys, values, mask))


class LineNetwork(nn.Module):
    turns: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.width
        self.shape = shape
        self.piece_table = nn.Parameter(torch.randn(shape.pieces, width) * 0.5)
        self.slot_gains = nn.Parameter(1 + torch.randn(SPELLING_LENGTH, width) * 0.2)
        self.glue_table = nn.Parameter(torch.randn(shape.glues, width) * 0.7)
        self.directions = nn.Parameter(torch.randn(2, width) * 0.3)
        self.reading = nn.ModuleList(ReadingLayer(width) for _ in range(shape.reading_layers))
        self.neighbours = Linear(2 * width, width)
        self.key = Linear(width, width)
        self.value = Linear(width, width)
        self.answering = nn.ModuleList(AnsweringLayer(width) for _ in range(shape.answering_layers))
        self.word_head = Linear(width, width, 0.5)
        self.copy_query = Linear(width, 2 * HEAD_WIDTH, 0.5)
        self.copy_key = Linear(width, 2 * HEAD_WIDTH)
        self.glue_head = Linear(width, shape.glues, 0.1)
        self.suspicion_gains = nn.Parameter(torch.zeros(3 * width))

        speeds = 2000.0 ** -torch.linspace(0, 1.5, HEAD_WIDTH // 2)
        angles = torch.arange(WINDOW)[:, None] * speeds
        turns = torch.cat([angles.cos(), angles.cos(), -angles.sin(), angles.sin()], -1)
        self.register_buffer("turns", turns, persistent=False)

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        network = cls(Shape(**checkpoint.shape))
        network.load_state_dict(checkpoint.weights)
        return network

    def forward(
        self, spellings: Tensor, words: Tensor, glue: Tensor, word_questions: Tensor, glue_questions: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The probability of each candidate word, and of each glue, at the positions asked about; and each
        word's suspicion, the log-odds that a later fix changes its line, against the rest of its commit.

        `spellings` has a row for each candidate, and `words` indexes it. The rest is one row a window.
        """
        candidates = self._spell(spellings)
        word_vectors = functional.embedding(words, candidates)
        glue_vectors = functional.embedding(glue, self.glue_table)
        forwards, backwards = self._read(word_vectors + glue_vectors)

        # A question knows its two neighbours, and the half of its own position that it does not ask for.
        around = self.neighbours(torch.cat([shifted(forwards), shifted(backwards.flip(1)).flip(1)], -1))
        x = torch.cat(
            [_pick(around + glue_vectors, word_questions), _pick(around + word_vectors, glue_questions)], 1
        )
        asked = torch.cat([word_questions, glue_questions], 1)
        places = torch.arange(words.shape[1], device=words.device)
        visible = torch.cat([places < asked.unsqueeze(-1), places > asked.unsqueeze(-1)], -1)
        mask = torch.where(visible, 0.0, HIDDEN)

        memory = torch.cat([forwards, backwards], 1)
        keys = rotate(split_heads(self.key(memory)), self.turns[torch.cat([places, places])])
        values = split_heads(self.value(memory))
        for layer in self.answering:
            x = layer(x, self.turns[asked], keys, values, mask.unsqueeze(1))
        x = norm(x)

        count = word_questions.shape[1]
        word_odds = self._choose_word(x[:, :count], candidates, memory, mask[:, :count], words)
        seen = torch.cat(
            [x[:, :count], _pick(forwards, word_questions), _pick(backwards, word_questions)], -1
        )
        suspicion = (seen * self.suspicion_gains).sum(-1) / self.shape.width
        return word_odds, self.glue_head(x[:, count:]).float().softmax(-1), suspicion

    def states(self, spellings: Tensor, glue: Tensor) -> Tensor:
        """What each word of one window means in its place, read from both sides."""
        inputs = self._spell(spellings) + functional.embedding(glue, self.glue_table)
        return torch.cat(self._read(inputs[None]), -1)[0]

    def _spell(self, spellings: Tensor) -> Tensor:
        pieces = functional.embedding(spellings, self.piece_table) * (spellings > 0).unsqueeze(-1)
        return norm((pieces * self.slot_gains).sum(1))

    def _read(self, x: Tensor) -> tuple[Tensor, Tensor]:
        windows, length = x.shape[:2]
        x = (torch.stack([x, x.flip(1)], 2) + self.directions).movedim(2, 0).flatten(0, 1)
        places = torch.arange(length, device=x.device)
        mask = torch.where(places <= places.unsqueeze(-1), 0.0, HIDDEN)
        for layer in self.reading:
            x = layer(x, self.turns[:length], mask)
        x = norm(x)
        return x[:windows], x[windows:].flip(1)

    def _choose_word(
        self, x: Tensor, candidates: Tensor, memory: Tensor, mask: Tensor, words: Tensor
    ) -> Tensor:
        """A word is chosen by its spelling or copied from the window; one softmax weighs both ways."""
        scale = self.shape.width**-0.5
        spelled = (self.word_head(x) * scale) @ candidates.T
        copied = (self.copy_query(x) * scale) @ self.copy_key(memory).transpose(1, 2) + mask
        odds = torch.cat([spelled.float(), copied.float()], -1).softmax(-1)
        count = candidates.shape[0]
        sources = torch.cat([words, words], 1).unsqueeze(1).expand(-1, x.shape[1], -1)
        return odds[..., :count].scatter_add(-1, sources, odds[..., count:])


def _pick(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions.unsqueeze(-1).expand(-1, -1, states.shape[-1]))
