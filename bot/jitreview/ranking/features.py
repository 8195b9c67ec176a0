"""What the ranker and the risk know of each added line. Training calls this very code.

No feature depends on the date, the author, the layout or the encoding.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from jitreview.changed_file import ChangedFile
from jitreview.changes.diff import Hunk
from jitreview.java.constructs import CONSTRUCTS, count_constructs
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.paths import is_test
from jitreview.reading import Reading

Table = npt.NDArray[np.float32]

_LINE = ("words", "distinct_words", "words_new_to_hunk", "words_new_to_file", "logs", "starts", "ends")
_TEXT = ("letters", "commented", "unfinished")
_HUNK = ("hunk_lines", "hunk_removed", "hunk_place")
_MEMBER = ("member_kind", "member_lines", "member_added", "member_branches", "member_place", "boilerplate")
_PLACE = ("member_share", "opens_member")
_FILE = ("file_lines", "file_added", "file_removed", "file_is_new")
MODEL_SCORES = (
    "mean_surprisal",
    "top_surprisal",
    "glue_surprisal",
    "mean_entropy",
    "word_doubt",
    "glue_doubt",
    "mean_suspicion",
    "top_suspicion",
)
_CHANGE = ("moved", "repeats", "shape_repeats", "change_lines", "file_share", "words_rank", "words_near")
STRUCTURE = (*CONSTRUCTS, *_LINE, *_TEXT, *_HUNK, *_MEMBER, *_PLACE, *_FILE)
FEATURES = (*STRUCTURE, *MODEL_SCORES, *_CHANGE)

_MEMBER_KINDS = ("class", "field", "initializer", "constructor", "method")
_BRANCH = re.compile(rb"\b(?:if|for|while|case|catch)\b|&&|\|\|")
_LOGGING = re.compile(rb"(?i:\b\w*log(?:ger)?(?:\(\))?)\s*\.|\bSystem\.(?:out|err)\b")
_COMMENT = re.compile(rb"(?<!:)//")
_UNFINISHED = re.compile(rb"TODO|FIXME|XXX|(?i:hack|workaround|for now)")
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())
_BOILERPLATE = re.compile(r"(?:[gs]et|is|with)[A-Z]\w*|toString|hashCode|equals")


class FileFacts(NamedTuple):
    """All that is kept of a file once its tree is dropped."""

    is_test: bool
    # One row for each added line of code: the structure, then the model's scores.
    table: Table
    added: list[bytes]
    shapes: list[bytes]
    removed: list[bytes]


def file_facts(file: ChangedFile, reading: Reading | None) -> FileFacts:
    """Without a reading the model's columns are zero, which is enough for the risk."""
    new = file.new
    removed = [
        file.old.bare_line(line) for hunk in file.hunks for line in hunk.removed if file.old.is_code(line)
    ]
    in_file = (
        len(new.lines_of(range(len(new.code)))),
        len(file.added_lines),
        len(removed),
        not file.old_path,
    )
    rows = [
        (*row, *in_file, *_model_scores(reading, line))
        for line, row in zip(file.added_lines, _structure(file), strict=True)
    ]
    positions = [new.words_in(new.span_of(line)) for line in file.added_lines]
    return FileFacts(
        is_test(file.path),
        np.array(rows, np.float32).reshape(-1, len(STRUCTURE) + len(MODEL_SCORES)),
        [new.bare_line(line) for line in file.added_lines],
        [b" ".join(new.words.glue[words.start : words.stop]) for words in positions],
        removed,
    )


def change_table(files: Sequence[FileFacts]) -> Table:
    """The rows of all files, with the features that compare a line to the rest of its change."""
    removed = {code for file in files for code in file.removed}
    added = Counter(code for file in files for code in file.added)
    shapes = Counter(shape for file in files for shape in file.shapes)
    total = added.total()
    rows = [
        (code in removed, added[code], shapes[shape], total, len(file.added) / total)
        for file in files
        for code, shape in zip(file.added, file.shapes, strict=True)
    ]
    if not rows:
        return np.empty((0, len(FEATURES)), np.float32)
    table = np.vstack([file.table for file in files])
    words = table[:, FEATURES.index("words")]
    rank = np.searchsorted(np.sort(words), words, side="right") / total
    near = np.convolve(words, [1, 1, 0, 1, 1])[2:-2]
    return np.column_stack([table, rows, rank, near]).astype(np.float32)


def _words_of(file: JavaFile, lines: range) -> list[bytes]:
    if not lines:
        return []
    positions = file.words_in(range(file.span_of(lines[0]).start, file.span_of(lines[-1]).stop))
    return file.words.text[positions.start : positions.stop]


def _structure(file: ChangedFile) -> Iterator[tuple[float, ...]]:
    new, added = file.new, set(file.added_lines)
    old_words = set(file.old.words.text)
    members: dict[int, tuple[range, tuple[float, ...], bool]] = {}
    for hunk in file.hunks:
        lines = [line for line in hunk.added if line in added]
        if not lines:
            continue
        constructs = count_constructs(new, range(lines[0], lines[-1] + 1))
        replaced, replaced_lines = set(_words_of(file.old, hunk.removed)), _code_lines(file.old, hunk)
        for place, line in enumerate(lines):
            code, words = new.code_of(line), _words_of(new, range(line, line + 1))
            member = new.member_on(line)
            key = member.node.id if member else 0
            if opens_member := key not in members:
                members[key] = _describe_member(new, member, added)
            member_lines, of_member, is_boilerplate = members[key]
            with_line_above = new.source[new.span_of(max(1, line - 1)).start : new.span_of(line).stop]
            yield (
                *(constructs[line][name] for name in CONSTRUCTS),
                len(words),
                len(set(words)),
                sum(word not in replaced for word in words),
                sum(word not in old_words for word in words),
                bool(_LOGGING.search(code)),
                code[:1].isalpha(),
                b";{,".find(code[-1:]),
                len(code.translate(None, _NOT_LETTERS)),
                bool(_COMMENT.search(with_line_above)),
                bool(_UNFINISHED.search(with_line_above)),
                len(lines),
                replaced_lines,
                place / len(lines),
                *of_member,
                (line - member_lines.start) / len(member_lines),
                is_boilerplate,
                of_member[2] / len(member_lines),
                opens_member,
            )


def _code_lines(old: JavaFile, hunk: Hunk) -> int:
    return sum(map(old.is_code, hunk.removed))


def _describe_member(
    file: JavaFile, member: Member | None, added: set[int]
) -> tuple[range, tuple[float, ...], bool]:
    span = member.span if member else range(len(file.code))
    lines = file.lines_of(span)
    if member is None or member.kind == "class":
        return lines, (0, 0, 0, 0), False
    branches = len(_BRANCH.findall(file.code, span.start, span.stop))
    facts = (_MEMBER_KINDS.index(member.kind), len(lines), len(added.intersection(lines)), branches)
    return lines, facts, bool(_BOILERPLATE.fullmatch(member.name))


def _model_scores(reading: Reading | None, line: int) -> tuple[float, ...]:
    opinions = [reading.opinions[position] for position in reading.positions[line]] if reading else []
    if not opinions:
        return (0.0,) * len(MODEL_SCORES)
    words, glue, suspicion = zip(*opinions, strict=True)
    return (
        # DeepDL's score: the mean over the line's tokens.
        sum(guess.surprisal for guess in (*words, *glue)) / (2 * len(opinions)),
        max(guess.surprisal for guess in words),
        max(guess.surprisal for guess in glue),
        sum(guess.entropy for guess in (*words, *glue)) / (2 * len(opinions)),
        max(guess.choices[0][1] for guess in words),
        max(guess.choices[0][1] for guess in glue),
        sum(suspicion) / len(suspicion),
        max(suspicion),
    )
