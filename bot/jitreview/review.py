"""Runs the checks over a change, suppresses, ranks, and applies the comment budget."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import Change, FileChange
from jitreview.changes.git import GitError, Repository
from jitreview.checks import Context, run_check
from jitreview.clones.groups import one_for_each_group
from jitreview.errors import Failure
from jitreview.index.project import Project
from jitreview.inference.models import Models, open_models
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.suppressions import Suppressions
from jitreview.progress import with_progress
from jitreview.ranking.order import UnrankedFile, prepare_lines, rank
from jitreview.ranking.scale import on_one_scale
from jitreview.reading import Reading
from jitreview.results import Finding, Location, Review, Skipped, Touched
from jitreview.rules import RANKING, RULES
from jitreview.settings import Settings
from jitreview.triage import triage
from jitreview.workers import in_threads

# In one method, the second rule names the cause of the first: a slip turns the body against its name,
# and a pasted block makes it long.
_EXPLAINED_BY = {"misleading-name": "likely-slip", "long-method": "duplicate-code"}


class _FileReview(NamedTuple):
    skipped: Sequence[Skipped]
    lines: UnrankedFile | None = None
    findings: Sequence[Finding] = ()
    touched: Sequence[Touched] = ()


def review(
    repository: Repository,
    change: Change,
    settings: Settings,
    *,
    progress: bool = False,
    hurried: bool = False,
) -> Review:
    """If `hurried`, a commit is waiting, and the review does not wait for the index to be complete."""
    files, skipped = triage(change, settings)
    project = Project(repository, change, files, settings, hurried=hurried)
    models, missing = open_models(settings.learned, settings.deep, settings.may_download)
    results = in_threads(lambda file: _review_file(file, project, settings, models), files)
    parts = list(with_progress(results, len(files), "file") if progress else results)
    unranked = [part.lines for part in parts if part.lines]
    lines, risk = rank(unranked, models.corrections) if unranked else ([], None)
    findings = _without_repeats([finding for part in parts for finding in part.findings])
    return Review(
        change.base,
        change.head,
        len(files),
        None if change.is_scan else risk,
        lines,
        _within_budget(findings, settings.max_comments),
        sorted({*skipped, *missing, *project.gaps(), *(entry for part in parts for entry in part.skipped)}),
        [entry for part in parts for entry in part.touched if not change.is_scan],
    )


def _review_file(change: FileChange, project: Project, settings: Settings, models: Models) -> _FileReview:
    try:
        file = project.changed(change.path)
        reading = Reading(file, models)
        suppressions = Suppressions(file.new)
        unranked = {line for line in file.added_lines if suppressions.cover(RANKING, line)}
        context, findings, skipped = Context(reading, project), list[Finding](), file.unparsed()
        for rule in filter(settings.runs, RULES):
            try:
                # What a check found before git failed it still counts.
                for finding in run_check(rule, file, context):
                    findings.append(finding)
            except GitError as error:
                skipped.append(Skipped(change.path, f"not searched for copies: {error}"))
        return _FileReview(
            skipped,
            prepare_lines(file, reading, unranked) if settings.runs(RANKING) else None,
            [finding for finding in findings if not suppressions.cover(finding.rule, finding.line)],
            list(_touched(file)),
        )
    except Failure:
        raise
    except Exception as error:
        # A fault of ours in one file must not hide what the others have to say.
        return _FileReview([Skipped(change.path, f"internal error: {error!r}")])


def _touched(file: ChangedFile) -> Iterator[Touched]:
    def place(path: str | None, version: JavaFile, member: Member | None) -> Location | None:
        return version.location(path, member.span) if path and member else None

    for old, new in file.touched_members():
        member = new or old
        if member and member.kind in ("class", "method", "constructor"):
            places = place(file.old_path, file.old, old), place(file.path, file.new, new)
            yield Touched(file.path, member.kind, member.symbol, *places)


def _best_first(finding: Finding) -> tuple[bool, float]:
    return finding.placement != "inline", -finding.confidence


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """One finding for each rule and line, for each cause, and for each group of duplicates."""
    best: dict[object, Finding] = {}
    for finding in sorted(findings, key=_best_first):
        best.setdefault((finding.rule, finding.path, finding.line), finding)
    reported = {(finding.rule, finding.path, finding.symbol) for finding in best.values()}
    causes = [it for it in best.values() if (_EXPLAINED_BY.get(it.rule), it.path, it.symbol) not in reported]
    return one_for_each_group(causes)


def _within_budget(findings: list[Finding], max_comments: int) -> list[Finding]:
    """Best first. Inline findings past the budget move to the summary, so none is lost."""
    ranked = sorted(map(on_one_scale, findings), key=_best_first)
    return ranked[:max_comments] + [
        finding._replace(placement="summary") for finding in ranked[max_comments:]
    ]
