"""A method that the change makes too long to take in, with the block that is best moved out of it."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.index.project import Project
from jitreview.java.outline import BOOLEAN, STRING
from jitreview.results import Finding
from jitreview.smells.survey import Case, Growth, Smell, introduced
from jitreview.smells.version import Version
from jitreview.wording import quote

if TYPE_CHECKING:
    from jitreview.smells.extraction import Extraction

# A scan lists shorter ones too.
SUMMARY_LINES = 35
INLINE_LINES, INLINE_COMPLEXITY, INLINE_PLAIN_LINES = 70, 15, 100
# An author who has lived with so many lines has accepted the length.
ACCEPTED_LINES = 55
DISPATCH_CASES, LINES_AN_ENTRY = 12, 5
# With so many methods as long in its folder, the length is the team's habit.
HABIT_METHODS = 3
LONG_METHOD = Smell(
    "long-method",
    is_of_classes=False,
    least_lines=12,
    least_probability=0.8,
    creates=Growth(lines=5, share=0.2, always=30).is_reached,
    worsens=Growth(lines=15, share=0.3, always=30).is_reached,
)


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    for case in introduced(LONG_METHOD, file):
        from jitreview.smells.exemptions import method_exemption
        from jitreview.smells.extraction import best_extraction

        if method_exemption(case.new) or (
            not file.is_scanned and case.new.metrics["code_lines"] < SUMMARY_LINES
        ):
            continue
        message = f"{case.headline}, complexity {case.move('complexity')}."
        if extraction := best_extraction(case.new.bodies, case.new.member, file.added_lines):
            advice, block = _advice(case, extraction), case.place(extraction.span)
            is_inline = _is_worth_a_comment(case) and not _is_a_habit(case, context.project)
            yield case.finding(f"{message} {advice}", is_inline, [block])
        else:
            yield case.finding(f"{message} No block comes out cleanly, so simplify it first.", False)


def _is_worth_a_comment(case: Case) -> bool:
    """Authors let a method stand that is only somewhat long, reads as a list, or was long before."""
    new, old = case.new.metrics, case.old and case.old.metrics
    was_accepted = old is not None and old["code_lines"] >= ACCEPTED_LINES
    least_lines = INLINE_LINES if new["complexity"] >= INLINE_COMPLEXITY else INLINE_PLAIN_LINES
    return new["code_lines"] >= least_lines and not was_accepted and not _is_a_list(case.new)


def _is_a_list(method: Version) -> bool:
    """One large `switch`, or a row of short `if`s that each pass a value on."""
    metrics, statements = method.metrics, method.bodies.of(method.member).statements
    sums = sum(it.kind == "binary" and it.type not in (BOOLEAN, STRING) for it in statements)
    is_row = metrics["ifs"] >= max(DISPATCH_CASES, metrics["code_lines"] / LINES_AN_ENTRY)
    return metrics["cases"] >= DISPATCH_CASES or (
        is_row and metrics["loops"] <= 1 and 4 * sums <= metrics["ifs"]
    )


def _is_a_habit(case: Case, project: Project) -> bool:
    """A scan is asked for, and lists the habit too."""
    if case.file.is_scanned:
        return False
    own = case.place(case.new.member.span)
    as_long = (
        it
        for path, it in project.beside(own.path)
        if it.kind == "method" and it.end_line - it.line >= own.end_line - own.line
        if path not in project.changes
    )
    return len(list(islice(as_long, HABIT_METHODS))) == HABIT_METHODS


def _advice(case: Case, extraction: "Extraction") -> str:
    from jitreview.smells.block_names import block_name

    place, name = case.place(extraction.span), block_name(case.new.file, case.new.member, extraction)
    call = b"%b(%b)" % (name, b", ".join(value.text for value in extraction.parameters))
    result = f", which returns {quote(extraction.result.text)}" if extraction.result else ""
    return f"Lines {place.line}-{place.end_line} could become {quote(call, longest=160)}{result}."
