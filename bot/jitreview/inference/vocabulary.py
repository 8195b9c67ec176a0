"""Turns words and glue into the line model's numbers."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
from sentencepiece import SentencePieceProcessor

from jitreview.java.words import sub_words as sub_words

Ids = npt.NDArray[np.int64]

PIECES_FILE = "pieces.model"
LISTS_FILE = "vocabulary.json"
SPELLING_LENGTH = 8
RARE_GLUE = 0
# The model reads WINDOW words at once, and chooses among the words up to REACH beyond either end.
WINDOW = 256
REACH = 256

# Pieces are lower case so that `width`, `getWidth` and `WIDTH` share one. The shape keeps them apart.
_SHAPE = re.compile(rb"""(")|(')|([\d.])|(@)|([A-Z][^a-z]*$)|([A-Z])|([a-z])|()""")
SHAPES = _SHAPE.groups


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._pieces = SentencePieceProcessor(model_proto=(folder / PIECES_FILE).read_bytes())
        lists = json.loads((folder / LISTS_FILE).read_bytes())
        self.common_words: list[bytes] = [word.encode() for word in lists["common_words"]]
        self.glue: list[bytes] = [glue.encode() for glue in lists["glue"]]
        self.glue_index = {glue: index for index, glue in enumerate(self.glue)}
        self.piece_count: int = self._pieces.get_piece_size() + SHAPES

    def glue_ids(self, glue: Sequence[bytes]) -> Ids:
        return np.array([self.glue_index.get(text, RARE_GLUE) for text in glue], np.int64)

    def spell(self, words: Sequence[bytes]) -> Ids:
        """One row for each word: its shape, then its BPE pieces from last to first, then zeros."""
        spellings = np.zeros((len(words), SPELLING_LENGTH), np.int64)
        encoded = self._pieces.encode([sub_words(word) for word in words], num_threads=1)
        for row, word, pieces in zip(spellings, words, encoded, strict=True):
            shape = _SHAPE.match(word)
            assert shape and shape.lastindex
            # A long name loses its middle: the verb and the ending say the most.
            kept = [self.piece_count - shape.lastindex, *pieces[:0:-1][: SPELLING_LENGTH - 2], *pieces[:1]]
            row[: len(kept)] = kept
        return spellings
