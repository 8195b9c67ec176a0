"""`jitreview pr`: the review that a workflow run gets."""

import posixpath
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from jitreview.changes.git import Repository
from jitreview.cli.reviewing import review_of, status_of, with_options
from jitreview.errors import Failure, UsageError
from jitreview.github import runner
from jitreview.github.api import Api
from jitreview.github.checkout import change_of, open_checkout
from jitreview.github.event import Event, read_event, read_server, read_token
from jitreview.github.posting import Outcome, Poster, Wishes
from jitreview.github.pull import Pull
from jitreview.github.rehearsal import Rehearsal
from jitreview.report import as_json, sarif
from jitreview.report.markdown import Discussion, Markdown
from jitreview.results import Review
from jitreview.settings import LEARNED_FILE, SETTINGS_FILE, Settings, parse_settings
from jitreview.wording import count


def run(options: Namespace) -> int:
    event, server, token = read_event(), read_server(), read_token()
    api = Api(server, token)
    with open_checkout(server, token) as repository:
        change = change_of(event, repository, api)
        read_trusted = _reader(repository, event.trusted)
        settings = _settings(read_trusted, event, options)
        # The budget is spent later, on the findings that GitHub can show.
        review = review_of(repository, change, settings._replace(max_comments=sys.maxsize), progress=False)
        markdown = Markdown(review, settings.show_lines, server.repository_url, read_trusted)

        outcome = Outcome(Discussion())
        if event.pull_number is not None:
            pull = (Rehearsal if options.dry_run else Pull)(api, server.repository, event.pull_number)
            sources = {file.path: file.new for file in change.files}
            wishes = Wishes(options.always_summarize, options.resolve_fixed)
            outcome = Poster(pull, review, sources, settings, markdown).post(event, wishes)
        summary = markdown.summary(outcome.discussion, runner.STEP_SUMMARY_BYTES)

    standing = review._replace(findings=outcome.discussion.standing(review))
    unseen = [
        finding
        for finding in standing.findings
        if settings.fails_on(finding)
        or not (outcome.is_delivered or finding.fingerprint in outcome.discussion.comments)
    ]
    runner.annotate(outcome.discussion.notes, unseen, settings)
    runner.write_step_summary(summary)
    new_comments = 0 if options.dry_run else outcome.new_comments
    runner.write_outputs(
        {
            "findings": len(standing.findings),
            "new-comments": new_comments,
            "dismissed": len(review.findings) - len(standing.findings),
            "fixed": outcome.discussion.fixed,
            "skipped": len(review.skipped),
            "risk": f"{review.risk.probability:.4f}" if review.risk else "",
            **(_write_reports(options.reports, standing, summary, event) if options.reports else {}),
        }
    )
    found = f"{count(len(standing.findings), 'finding')} in {count(review.files, 'file')}"
    print(f"jitreview: {found}, {count(new_comments, 'new comment')}")
    return status_of(standing, settings)


def _reader(repository: Repository, commit: str | None) -> Callable[[str], bytes | None]:
    return lambda path: repository.read(f"{commit}:{posixpath.normpath(path)}") if commit else None


def _settings(read_trusted: Callable[[str], bytes | None], event: Event, options: Namespace) -> Settings:
    path = options.settings or SETTINGS_FILE
    content = read_trusted(path)
    if content is None and options.settings and event.trusted:
        raise UsageError(
            f"{path} is not in {event.trusted[:10]}; a pull request's settings come from its base"
        )
    settings = with_options(parse_settings(content or b"", path), options)
    settings = settings._replace(learned=read_trusted(LEARNED_FILE) or b"")
    return settings if options.max_comments is None else settings._replace(max_comments=options.max_comments)


def _write_reports(folder: str, review: Review, summary: str, event: Event) -> dict[str, Path]:
    reports = {"json": ("review.json", as_json.render(review)), "markdown": ("summary.md", summary)}
    # Uploaded for the default branch, a report on one change would close the alerts in all other code.
    if not event.on_default_branch:
        reports["sarif"] = ("review.sarif", sarif.render(review))
    top = Path(folder).resolve()
    try:
        top.mkdir(parents=True, exist_ok=True)
        for name, text in reports.values():
            (top / name).write_bytes(text.encode() + b"\n")
    except OSError as error:
        raise Failure(f"cannot write the reports to {folder}: {error.strerror}") from error
    return {f"{kind}-report": top / name for kind, (name, _) in reports.items()}
