"""What the index keeps of a method so that its copies can be found without reading it."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import pairwise
from struct import pack, unpack
from typing import NamedTuple, Self
from zlib import crc32

from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.steps import Step, body_words, steps_of

# A smaller method is too likely to equal another by chance.
FEWEST_STEPS = 4
FEWEST_WORDS = 24
# A step of this many words is rare enough to be a key by itself.
LONG_STEP = 8
SHAPES_IN_A_KEY = 4


class Sketch(NamedTuple):
    """For each step, two of its hashes and its number of words. Renaming variables changes none."""

    named: tuple[int, ...]
    shapes: tuple[int, ...]
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, steps: Sequence[Step]) -> Self:
        return cls(*zip(*((step.named, step.shape, len(step.words)) for step in steps), strict=True))

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        numbers, steps = unpack(f"<{len(packed) // 4}I", packed), len(packed) // 12
        return cls(numbers[:steps], numbers[steps : 2 * steps], numbers[2 * steps :])

    def to_bytes(self) -> bytes:
        return _packed([*self.named, *self.shapes, *self.sizes])

    @property
    def id(self) -> int:
        return int.from_bytes(blake2b(self.to_bytes(), digest_size=6).digest())

    def keys(self) -> set[int]:
        """A copy of a few steps in a row shares a key with its original, wherever it is pasted."""
        shapes = _packed(self.shapes)
        return {
            *(named for named, size in zip(self.named, self.sizes, strict=True) if size >= LONG_STEP),
            *(crc32(_packed(pair)) for pair in pairwise(self.named)),
            *(
                crc32(shapes[4 * start : 4 * (start + SHAPES_IN_A_KEY)])
                for start in range(len(self.shapes) - SHAPES_IN_A_KEY + 1)
            ),
        }


def _packed(numbers: Sequence[int]) -> bytes:
    return pack(f"<{len(numbers)}I", *numbers)


def steps_if_large(file: JavaFile, member: Member) -> list[Step]:
    """A member's steps; none if it is too small to be anyone's copy."""
    steps = steps_of(file, member) if len(body_words(file, member)) >= FEWEST_WORDS else []
    return steps if len(steps) >= FEWEST_STEPS else []
