"""`jitreview log`: many commits in one run."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from jitreview.changes.change import Change, of_commit
from jitreview.changes.git import Repository
from jitreview.changes.history import Commit, list_commits, read_commit
from jitreview.cli.arguments import RECENT_COMMITS
from jitreview.cli.reviewing import reader_beside, review_of, status_of, with_options
from jitreview.errors import REVIEWED, Failure
from jitreview.progress import with_progress
from jitreview.report import as_json, terminal
from jitreview.results import Skipped
from jitreview.settings import Settings, load_settings
from jitreview.wording import count
from jitreview.workers import in_processes

COMMITS_A_START = 20


class _Entry(NamedTuple):
    """Only the text of a review is kept, since a long history has millions of lines."""

    risk: float
    # None for a commit that is not worth showing.
    shown: Any
    status: int
    failure: str | None


def run(options: Namespace) -> int:
    with Repository() as repository:
        settings = with_options(load_settings(repository), options)
        commits = _commits(repository, options)
        entries = list(
            with_progress(_entries(repository, commits, settings, options.format), len(commits), "commit")
        )

    shown = [entry for entry in entries if entry.shown]
    if options.format == "html":
        from jitreview.report import as_html

        print(as_html.page([entry.shown for entry in shown]))
    else:
        for entry in sorted(shown, key=lambda entry: -entry.risk):
            print(entry.shown)
    if options.format == "text":
        print(f"jitreview: {count(len(commits), 'commit')}, {len(commits) - len(shown):,} without Java")
    if failures := [entry.failure for entry in entries if entry.failure]:
        sys.stdout.flush()
        raise Failure(f"{count(len(failures), 'commit')} not reviewed: {failures[0]}")
    return max((entry.status for entry in entries), default=REVIEWED)


def _entries(
    repository: Repository, commits: list[Commit], settings: Settings, form: str
) -> Iterator[_Entry]:
    entry = partial(_entry, repository, settings=settings, form=form)
    # The first builds the index, which the workers would otherwise each build.
    yield from map(entry, commits[:1])
    # The pretrained model uses every core by itself.
    yield from map(entry, commits[1:]) if settings.deep else in_processes(entry, commits[1:], COMMITS_A_START)


def _entry(repository: Repository, commit: Commit, settings: Settings, form: str) -> _Entry:
    failure = None
    try:
        change = of_commit(repository, commit)
    except Failure as cause:
        failure = str(cause)
        change = Change(commit.parents[0], commit.id, [], [Skipped(".", failure)], {})
    review = review_of(repository, change, settings, progress=False)
    shown: object = None
    if form == "json":
        shown = as_json.render(review, subject=commit.subject)
    elif form == "html" and (review.files or review.skipped):
        from jitreview.report import as_html

        shown = as_html.section(review, change, reader_beside(repository, change), commit.subject)
    elif review.files or review.skipped:
        shown = terminal.render_log_entry(review, commit.subject)
    return _Entry(
        review.risk.probability if review.risk else 0.0, shown, status_of(review, settings), failure
    )


def _commits(repository: Repository, options: Namespace) -> list[Commit]:
    if options.stdin:
        # The first word of each line, so that `git log --oneline` will do.
        revisions = [
            words[0] for line in sys.stdin.buffer if (words := line.decode("utf-8-sig", "replace").split())
        ]
        revisions = revisions[: options.max_count]
    elif options.range is not None:
        revisions = list_commits(repository, options.range, options.max_count)
    else:
        most = RECENT_COMMITS if options.max_count is None else options.max_count
        revisions = list_commits(repository, "HEAD", most) if repository.find("HEAD") else []
    return [read_commit(repository, revision) for revision in revisions]
