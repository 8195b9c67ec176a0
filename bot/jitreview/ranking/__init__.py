"""Where to look first: the order of the added lines, and the risk of the whole change."""
"""Orders the added lines of a change, most suspicious first."""

from jitreview.changed_file import ChangedFile
from jitreview.reading import Reading
from jitreview.results import RankedLine


def describe_lines(file: ChangedFile, reading: Reading) -> list[RankedLine]:
    lines = []
    for line in file.added_lines:
        surprise = reading.surprise(line)
        excerpt = file.new.excerpt(line, surprise.span if surprise else None)
        size = len(reading.positions[line])
        lines.append(
            RankedLine(
                file.path, line, size / (size + 10), excerpt, surprise.expected.decode() if surprise else None
            )
        )
    return lines
