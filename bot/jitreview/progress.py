"""A progress bar for work that turns out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
PATIENCE_SECONDS = 1.0


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    rest, began = iter(items), time.monotonic()
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - began > PATIENCE_SECONDS and sys.stderr.isatty():
            # Imported only now: most reviews are over in less time than they could spare for it.
            from tqdm import tqdm

            yield from tqdm(rest, total=total, initial=done, unit=unit, leave=False)
