"""Asks the line model what it expects at chosen places of a file, given the code on both sides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

import jitreview_models
from jitreview.inference.runtime import loaded_once, open_session
from jitreview.inference.vocabulary import REACH, WINDOW, Ids, Vocabulary

MODEL_FILE = "model.onnx"
SHIPPED = jitreview_models.FOLDER / "line"
# The fewest words of context on either side of a question, where the file has them.
MARGIN = 40
# How many of the model's choices are kept for each place.
CHOICES = 8

Odds = npt.NDArray[np.float32]


class Guess(NamedTuple):
    """What the model thinks of one word or one glue. All figures are in nats."""

    surprisal: float
    # How unsure the model was, whatever stands there.
    entropy: float
    # The likeliest things to stand there, best first, each with its log-odds against what does.
    choices: list[tuple[bytes, float]]


class Opinion(NamedTuple):
    word: Guess
    glue: Guess
    # The log-odds that a later fix changes this word's line, against the rest of its commit.
    suspicion: float


class LineModel:
    def __init__(self, folder: Path, weights: Mapping[str, object] = {}) -> None:
        self._session = open_session(folder / MODEL_FILE, weights)
        self.vocabulary = Vocabulary(folder)
        self._common_spellings = self.vocabulary.spell(self.vocabulary.common_words)
        self._cores = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))

    def read(self, words: Sequence[bytes], glue: Sequence[bytes], asked: Sequence[int]) -> dict[int, Opinion]:
        """The model's opinion of each position in `asked`, which is sorted."""
        groups = list(_groups(asked))
        answers = self._cores.map(lambda group: self._read_window(words, glue, group), groups)
        return dict(zip(asked, (opinion for answer in answers for opinion in answer), strict=True))

    def window_inputs(
        self, words: Sequence[bytes], glue: Sequence[bytes], asked: Sequence[int]
    ) -> tuple[list[bytes], dict[str, Ids]]:
        """The candidate words, and the network's inputs, for one window centred on `asked`."""
        start = max(0, min((asked[0] + asked[-1] + 1 - WINDOW) // 2, len(words) - WINDOW))
        stop = start + WINDOW
        common = self.vocabulary.common_words
        candidates = list(dict.fromkeys([*common, *words[max(0, start - REACH) : stop + REACH]]))
        index = {word: number for number, word in enumerate(candidates)}
        questions = np.array([asked], np.int64) - start
        return candidates, {
            "spellings": np.vstack(
                [self._common_spellings, self.vocabulary.spell(candidates[len(common) :])]
            ),
            "words": np.array([[index[word] for word in words[start:stop]]], np.int64),
            "glue": self.vocabulary.glue_ids(glue[start:stop])[None],
            "word_questions": questions,
            "glue_questions": questions,
        }

    def odds(self, inputs: dict[str, Ids]) -> list[Odds]:
        """For the words, for the glue, and the words' suspicion."""
        return [output[0] for output in self._session.run(None, inputs)]

    def _read_window(self, words: Sequence[bytes], glue: Sequence[bytes], asked: list[int]) -> list[Opinion]:
        candidates, inputs = self.window_inputs(words, glue, asked)
        word_odds, glue_odds, suspicion = self.odds(inputs)
        places = inputs["word_questions"][0]
        word_guesses = _guesses(word_odds, inputs["words"][0, places], candidates)
        glue_guesses = _guesses(glue_odds, inputs["glue"][0, places], self.vocabulary.glue)
        return list(map(Opinion, word_guesses, glue_guesses, suspicion.tolist()))


@loaded_once
def shipped_line_model() -> LineModel:
    return LineModel(SHIPPED)


def _groups(asked: Sequence[int]) -> Iterator[list[int]]:
    """As few runs of positions as fit a window each."""
    group: list[int] = []
    for position in asked:
        if group and position - group[0] >= WINDOW - 2 * MARGIN:
            yield group
            group = []
        group.append(position)
    if group:
        yield group


def _guesses(odds: Odds, actual: Ids, names: Sequence[bytes]) -> list[Guess]:
    logs = np.log(odds + np.float32(1e-12))
    rows = np.arange(len(odds))[:, None]
    own = logs[rows, actual[:, None]]
    best = np.argpartition(-odds, min(CHOICES, len(names) - 1), axis=1)[:, :CHOICES]
    best = best[rows, np.argsort(-odds[rows, best], axis=1)]
    columns = (-own[:, 0], -(odds * logs).sum(1), best, logs[rows, best] - own)
    return [
        Guess(
            surprisal, entropy, [(names[number], gain) for number, gain in zip(numbers, gains, strict=True)]
        )
        for surprisal, entropy, numbers, gains in zip(*(column.tolist() for column in columns), strict=True)
    ]
