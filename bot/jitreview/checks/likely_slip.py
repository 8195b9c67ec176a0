"""A small mistake in an added line: the wrong variable, operator, negation, sibling or order of arguments."""

from collections.abc import Iterator

from jitreview.changed_file import ChangedFile
from jitreview.fingerprint import line_fingerprint
from jitreview.java.file import JavaFile
from jitreview.paths import is_test
from jitreview.reading import Reading
from jitreview.results import Finding, Fix
from jitreview.slips.edits import Edit, edited
from jitreview.slips.judge import shipped_judge
from jitreview.slips.suspects import Suspect, find_suspects
from jitreview.wording import quote

RULE = "likely-slip"
ON_PURPOSE_IN_TESTS = {"same_on_both_sides", "set_twice", "null_dereferenced"}


def check(file: ChangedFile, reading: Reading) -> Iterator[Finding]:
    judge, new = shipped_judge(), file.new
    in_test = is_test(file.path)
    suspects = list(find_suspects(file, reading))
    if (deep := reading.models.deep) and not in_test:
        from jitreview.slips.second_opinion import calibration_of, weigh_again, with_calibration

        calibration = calibration_of(deep.name)
        suspects = weigh_again(file, suspects, judge, deep, calibration.least_score)
        judge = with_calibration(judge, calibration)
    for suspect in judge.choose(suspects):
        # Tests do odd things on purpose, and a slip in one seldom outlives its first run.
        if in_test and not (judge.is_inline(suspect) and ON_PURPOSE_IN_TESTS.isdisjoint(suspect.evidence)):
            continue
        member = new.member_on(suspect.line)
        edit = judge.offered_edit(suspect)
        yield Finding(
            RULE,
            file.path,
            suspect.line,
            suspect.line,
            member.symbol if member else "",
            judge.confidence(suspect),
            "inline" if judge.is_inline(suspect) and not in_test else "summary",
            _message(new, suspect, edit),
            new.excerpt(suspect.line, suspect.span),
            line_fingerprint(RULE, file.path, new, suspect.line),
            _fix(new, edit) if edit else None,
        )


def _message(file: JavaFile, suspect: Suspect, edit: Edit | None) -> str:
    strongest = max(suspect.evidence.values(), key=lambda evidence: evidence.strength, default=None)
    evidence = strongest.sentence if strongest else "this is unusual, given the code around it"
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
