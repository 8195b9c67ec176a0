"""A small mistake in an added line: the wrong variable, operator, negation, sibling or order of arguments."""

from collections.abc import Iterator, Sequence

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.clones.methods import with_new_steps
from jitreview.fingerprint import line_fingerprint
from jitreview.index.project import Project
from jitreview.java.file import JavaFile, Replacement
from jitreview.java.scopes import scopes_of
from jitreview.paths import is_test
from jitreview.reading import Reading
from jitreview.results import Finding
from jitreview.slips.edits import Edit
from jitreview.slips.judge import shipped_judge
from jitreview.slips.leftovers import find_leftovers, is_plain
from jitreview.slips.suspects import Suspect, find_suspects
from jitreview.wording import quote

RULE = "likely-slip"
ON_PURPOSE_IN_TESTS = {"same_on_both_sides", "set_twice", "null_dereferenced"}


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    yield from by_the_model(file, context.reading)
    yield from in_pasted_code(file, context.project)


def by_the_model(file: ChangedFile, reading: Reading) -> Iterator[Finding]:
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
        edit = judge.offered_edit(suspect)
        yield _finding(
            file,
            suspect.span,
            judge.confidence(suspect),
            judge.is_inline(suspect) and not in_test,
            _message(new, suspect, edit),
            edit.replacements if edit else (),
        )


def in_pasted_code(file: ChangedFile, project: Project) -> Iterator[Finding]:
    scopes = scopes_of(file.new)
    for method, fresh in () if is_test(file.path) else with_new_steps(file):
        for leftover in find_leftovers(method, fresh, project, scopes):
            at, meant, replaced, original, pairs = leftover
            span, is_inline = file.new.word_span(at), is_plain(method, leftover, scopes)
            source = original.location(original.span(pairs[0][1], pairs[-1][1]))
            label = (
                f"lines {source.line}-{source.end_line}"
                if original is method
                else original.label_beside(method)
            )
            message = (
                f"In this copy of {label}, {quote(file.new.words.text[at])} became {quote(meant)} "
                f"in {replaced} places, but not here. Should it be {quote(meant)}?"
            )
            finding = _finding(file, span, 1 - 0.4 / replaced, is_inline, message, [Replacement(span, meant)])
            yield finding._replace(related=(source,))


def _finding(
    file: ChangedFile,
    marked: range,
    confidence: float,
    is_inline: bool,
    message: str,
    replacements: Sequence[Replacement],
) -> Finding:
    new, line = file.new, file.new.line_of(marked.start)
    member = new.member_on(line)
    return Finding(
        RULE,
        file.path,
        line,
        line,
        member.symbol if member else "",
        confidence,
        "inline" if is_inline else "summary",
        message,
        new.excerpt(line, marked),
        line_fingerprint(RULE, file.path, new, line),
        new.fix(replacements) if replacements else None,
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
