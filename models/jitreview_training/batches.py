"""Draws training batches from a prepared corpus."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from jitreview.inference.vocabulary import REACH, WINDOW

WINDOWS = 8
CANDIDATES = 1536
# Glue is far easier to guess than words, so half of it is enough to ask about.
GLUE_QUESTIONS = WINDOW // 2


class Batch(NamedTuple):
    """The arguments of `LineNetwork.forward`."""

    spellings: Tensor
    words: Tensor
    glue: Tensor
    word_questions: Tensor
    glue_questions: Tensor


class Blame(NamedTuple):
    """What history says of each word's line. All zero for code without labels."""

    buggy: Tensor
    # The line's weight, shared among its words; zero unless the commit added the line.
    weight: Tensor
    # The log-odds that any added line of that commit is buggy.
    prior: Tensor


class Batches:
    """Batch `n` is always the same, so a resumed run goes on exactly where it stopped."""

    def __init__(self, path: Path, seed: int) -> None:
        with np.load(path) as arrays:
            self._words, self._glue, self._spellings = arrays["words"], arrays["glue"], arrays["spellings"]
            self._blame = arrays.get("blame")
        self._seed = seed
        self._windows = len(self._words) // WINDOW - 1
        self._epoch = -1
        self._starts = np.empty(0, np.int64)

    def _start(self, window: int) -> int:
        epoch, place = divmod(window, self._windows)
        if epoch != self._epoch:
            random = np.random.default_rng([self._seed, epoch])
            self._starts = random.permutation(self._windows) * WINDOW
            # Labelled code comes as whole windows, each from another file.
            self._starts += random.integers(WINDOW) if self._blame is None else 0
            self._epoch = epoch
        return int(self._starts[place])

    def draw(self, number: int, device: torch.device) -> tuple[Batch, Blame]:
        random = np.random.default_rng([self._seed, number, 1])
        starts = np.array([self._start(number * WINDOWS + window) for window in range(WINDOWS)])
        places = starts[:, None] + np.arange(WINDOW)
        inside, words = np.unique(self._words[places], return_inverse=True)

        # As in a review, the words just outside a window compete with those in it. Words from anywhere
        # fill the rest, since a compiled network wants one size.
        near = self._words.take(starts[:, None] + np.arange(-REACH, WINDOW + REACH), mode="clip")
        near = random.permutation(np.setdiff1d(near, inside))
        anywhere = np.setdiff1d(random.choice(self._words, 4 * CANDIDATES), np.concatenate([inside, near]))
        candidates = np.concatenate([inside, near, random.permutation(anywhere)])[
            : max(CANDIDATES, len(inside))
        ]

        everywhere = np.tile(np.arange(WINDOW), (WINDOWS, 1))
        arrays = (
            self._spellings[candidates],
            words.reshape(places.shape),
            self._glue[places],
            everywhere,
            random.permuted(everywhere, axis=1)[:, :GLUE_QUESTIONS],
        )
        blame = (
            np.zeros((len(Blame._fields), *places.shape)) if self._blame is None else self._blame[:, places]
        )
        return (
            Batch(*(torch.tensor(array, dtype=torch.int64, device=device).contiguous() for array in arrays)),
            Blame(*(torch.tensor(array, dtype=torch.float32, device=device).contiguous() for array in blame)),
        )
