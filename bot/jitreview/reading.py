"""The line model's reading of a file's added lines."""

from collections.abc import Iterator
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.inference.line_model import Opinion
from jitreview.inference.models import SHIPPED_MODELS, Models
from jitreview.inference.vocabulary import RARE_GLUE
from jitreview.java.file import JavaFile
from jitreview.java.words import glue_tokens, is_text_literal

# Something else must be this many nats likelier before a token is called surprising.
LEAST_SURPRISE = 0.7
_MATTERS_OF_FORM = (b"}", b"public", b"protected", b"private", b"static", b"final")


class Surprise(NamedTuple):
    nats: float
    span: range
    expected: bytes


class Reading:
    def __init__(self, file: ChangedFile, models: Models = SHIPPED_MODELS) -> None:
        self.models = models
        self._file = new = file.new
        self.positions = {line: new.words_in(new.span_of(line)) for line in file.added_lines}
        self._opinions: dict[int, Opinion] | None = None

    @property
    def opinions(self) -> dict[int, Opinion]:
        """By the position of the word. The model is loaded only if this is asked for."""
        # Python 3.11's `cached_property` would make all files wait for one another.
        if self._opinions is None:
            words, asked = self._file.words, self._questions()
            self._opinions = self.models.line().read(words.text, words.glue, asked) if asked else {}
        return self._opinions

    def _questions(self) -> list[int]:
        asked = {position for positions in self.positions.values() for position in positions}
        # An operator that begins a line is the glue of the last word on the line before.
        asked.update(
            positions.start - 1
            for line, positions in self.positions.items()
            if positions.start and self._file.code_of(line)[:1] in b"!&|+-*/%<>=?:"
        )
        return sorted(asked)

    def surprise(self, line: int) -> Surprise | None:
        """The token of a line for which the model would most like something else."""
        span = self._file.span_of(line)
        return max(
            (surprise for surprise in self._surprises(self.positions[line]) if surprise.span.start in span),
            key=lambda surprise: surprise.nats,
            default=None,
        )

    def _surprises(self, positions: range) -> Iterator[Surprise]:
        file, rare = self._file, self.models.line().vocabulary.glue[RARE_GLUE]
        for position in range(positions.start - 1, positions.stop):
            if position not in self.opinions:
                continue
            word, glue, _ = self.opinions[position]
            expected, nats = word.choices[0]
            actual = file.words.text[position]
            if nats >= LEAST_SURPRISE and _telling(expected, actual) and not file.declares(position):
                yield Surprise(nats, file.word_span(position), expected)
            expected, nats = glue.choices[0]
            if nats >= LEAST_SURPRISE and expected not in (rare, b"") and file.words.glue[position]:
                yield Surprise(nats, *glue_difference(file, position, expected))


def _telling(*words: bytes) -> bool:
    """Nobody can foresee a text, and a name beyond ASCII would read differently in each encoding."""
    return all(
        word.isascii() and word not in _MATTERS_OF_FORM and not is_text_literal(word) for word in words
    )


def glue_difference(file: JavaFile, position: int, other: bytes) -> tuple[range, bytes]:
    """Where a word's glue differs from `other`, and what `other` has there. Neither is empty."""
    span = file.glue_span(position)
    mine, theirs = glue_tokens(file.code[span.start : span.stop]), glue_tokens(other)
    for end in (0, -1):
        while len(mine) > 1 and len(theirs) > 1 and mine[end][0] == theirs[end][0]:
            del mine[end], theirs[end]
    return span[mine[0].start() : mine[-1].end()], b"".join(token[0] for token in theirs)
