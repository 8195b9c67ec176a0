"""Turns a method's items into the name model's numbers."""

from collections.abc import Iterable, Sequence

import numpy as np
import numpy.typing as npt

from jitreview.names.items import MOST_PARTS, Item

PARTS_FILE = "parts.txt"
PADDING, END, UNKNOWN = 0, 1, 2
# A part outside the vocabulary borrows one of these numbers within its method, so it can still be copied.
BORROWED = range(3, 67)
# An item's parts, then END, which is copied like a part.
SLOTS = MOST_PARTS + 1
LONGEST_NAME = 7
# An item's columns: its role, its detail, its place among those of its role, and its slots.
ROLE, DETAIL, PLACE, FIRST_SLOT = range(4)
PLACES = 48


class Numbering:
    """The numbers of one method's parts."""

    def __init__(self, known: dict[str, int]) -> None:
        self._known = known
        self.borrowed: dict[str, int] = {}

    def items(self, items: Iterable[Item]) -> npt.NDArray[np.int16]:
        rows, places = [], dict[int, int]()
        for role, detail, parts in items:
            places[role] = place = places.get(role, -1) + 1
            slots = [self._known.get(part) or self._borrow(part) for part in parts[:MOST_PARTS]]
            rows.append(
                [role, detail, min(place, PLACES - 1), *slots, END, *[PADDING] * (MOST_PARTS - len(slots))]
            )
        return np.array(rows, np.int16)

    def name(self, parts: Sequence[str]) -> list[int]:
        """Call `items` first. The result has LONGEST_NAME + 1 entries."""
        numbers = [self._known.get(part) or self.borrowed.get(part, UNKNOWN) for part in parts[:LONGEST_NAME]]
        return [*numbers, END, *[PADDING] * (LONGEST_NAME - len(numbers))]

    def _borrow(self, part: str) -> int:
        if part not in self.borrowed and len(self.borrowed) < len(BORROWED):
            self.borrowed[part] = BORROWED[len(self.borrowed)]
        return self.borrowed.get(part, UNKNOWN)


def numbered(parts: Sequence[str]) -> dict[str, int]:
    return {part: number for number, part in enumerate(parts, BORROWED.stop)}
