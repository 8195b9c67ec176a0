"""A small mistake in an added line: the wrong variable, operator, negation, sibling or order of arguments."""

import json
import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import jitreview_models
from jitreview.changed_file import ChangedFile
from jitreview.checks.fingerprint import fingerprint
from jitreview.java.file import JavaFile
from jitreview.reading import Reading
from jitreview.results import Finding, Fix
from jitreview.slips.edits import Edit
from jitreview.slips.quoting import quote
from jitreview.slips.suspects import Suspect, edited, find_suspects

RULE = "likely-slip"
SLIPS_FILE = jitreview_models.FOLDER / "slips.json"
# The share of findings worth acting on that the inline threshold stands for.
INLINE_PRECISION = 0.8
MOST_CONFIDENCE = 0.99


class Judge(NamedTuple):
    """A linear score over a suspect's features, and what each tier asks of it."""

    weights: dict[str, float]
    summary_score: float
    inline_score: float
    # An edit that the model doubts more than this, in nats, is too much of a guess to be offered.
    most_doubt: float

    def score(self, suspect: Suspect) -> float:
        return sum(self.weights[name] * value for name, value in suspect.features().items())

    def is_inline(self, suspect: Suspect) -> bool:
        return bool(suspect.evidence) and self.score(suspect) >= self.inline_score

    def offered_edit(self, suspect: Suspect) -> Edit | None:
        return suspect.edit if suspect.edit and suspect.edit.doubt <= self.most_doubt else None

    def choose(self, suspects: Iterable[Suspect]) -> list[Suspect]:
        """The suspects to report: one for each line, and one for each cause."""
        chosen, taken = [], set[object]()
        for suspect in sorted(suspects, key=lambda it: (self.is_inline(it), self.score(it)), reverse=True):
            causes = {suspect.line, *suspect.evidence.values()}
            if self.score(suspect) >= self.summary_score and taken.isdisjoint(causes):
                chosen.append(suspect)
                taken |= causes
        return chosen


@cache
def shipped_judge() -> Judge:
    return Judge(**json.loads(SLIPS_FILE.read_bytes()))


def check(file: ChangedFile, reading: Reading) -> Iterator[Finding]:
    judge, new = shipped_judge(), file.new
    for suspect in judge.choose(find_suspects(file, reading)):
        member = new.member_on(suspect.line)
        symbol, code = member.symbol if member else "", new.bare_line(suspect.line)
        above = range(new.line_of(member.span.start) if member else 1, suspect.line)
        edit = judge.offered_edit(suspect)
        odds = INLINE_PRECISION / (1 - INLINE_PRECISION) * math.exp(judge.score(suspect) - judge.inline_score)
        yield Finding(
            RULE,
            file.path,
            suspect.line,
            suspect.line,
            symbol,
            min(odds / (1 + odds), MOST_CONFIDENCE if suspect.evidence else INLINE_PRECISION / 2),
            "inline" if judge.is_inline(suspect) else "summary",
            _message(new, suspect, edit),
            new.excerpt(suspect.line, suspect.span),
            fingerprint(RULE, file.path, symbol, code, sum(new.bare_line(line) == code for line in above)),
            _fix(new, edit) if edit else None,
        )


def _message(file: JavaFile, suspect: Suspect, edit: Edit | None) -> str:
    evidence = next(iter(suspect.evidence.values()), "this is unusual, given the code around it")
    question = f" {_question(file, edit)}?" if edit else ""
    return f"{evidence[0].upper()}{evidence[1:]}.{question}"


def _question(file: JavaFile, edit: Edit) -> str:
    actual = quote(file.source[edit.span.start : edit.span.stop])
    if edit.kind == "swap":
        return f"Are {actual} and {quote(edit.text)} swapped"
    if edit.kind == "negation":
        return "Is a `!` missing" if edit.text else "Is the `!` one too many"
    return f"Should {actual} be {quote(edit.text)}"


def _fix(file: JavaFile, edit: Edit) -> Fix:
    first, last = (file.line_of(edit.replacements[end].span.start) for end in (0, -1))
    lines = range(file.span_of(first).start, file.span_of(last).stop)
    return Fix(first, last, file.source[lines.start : lines.stop], edited(file.source, lines, edit))
