"""Names known to be wrong: those swapped with a sibling's, and those that their authors replaced."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from jitreview.java.declarations import name_span
from jitreview.java.file import JavaFile
from jitreview.names.contexts import Method, named_methods
from jitreview_training.labels import Row, in_repositories


def own_methods(file: JavaFile) -> list[Method]:
    """Those whose names their authors were free to choose."""
    return [method for method in named_methods(file) if not method.overrides]


def swapped(file: JavaFile) -> list[Method]:
    """Two methods of one class, drawn at random, in a file where each is declared with the other's name."""
    methods = own_methods(file)
    chance, sizes = random.Random(len(file.source)), Counter(method.owner for method in methods)
    if not (choices := [method for method in methods if sizes[method.owner] > 1]):
        return []
    one = chance.choice(choices)
    if not (others := [it for it in methods if it.owner == one.owner and it.name != one.name]):
        return []
    first, second = sorted((one, chance.choice(others)), key=lambda method: method.member.span.start)
    source = bytearray(file.source)
    for method, name in ((second, first.name), (first, second.name)):
        place = name_span(method.member)
        source[place.start : place.stop] = name
    changed = own_methods(JavaFile(bytes(source)))
    return [new for old, new in zip(methods, changed, strict=False) if old in (first, second)]


def renamed(rows: Iterable[Row], clones: Path) -> Iterator[Method]:
    """Each as it was before its rename."""
    for repository, row in in_repositories(rows, clones):
        file = JavaFile(repository.read(f"{row['parent']}:{row['path']}") or b"")
        for method in named_methods(file):
            if method.member.name == row["old_name"] and row["line_before"] in file.lines_of(
                method.member.span
            ):
                yield method
