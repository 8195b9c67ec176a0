"""`jitreview log`: many commits in one process."""

import sys
from argparse import Namespace

from jitreview.changes.change import of_commit
from jitreview.changes.git import Repository
from jitreview.changes.history import Commit, list_commits, read_commit
from jitreview.cli.arguments import RECENT_COMMITS
from jitreview.cli.reviewing import review_of, status_of, with_options
from jitreview.errors import REVIEWED, Failure
from jitreview.progress import with_progress
from jitreview.report import as_json, terminal
from jitreview.report.wording import count
from jitreview.results import Review, Skipped
from jitreview.settings import load_settings


def run(options: Namespace) -> int:
    # Only the text of each review is kept, since a long history has millions of lines.
    entries: list[tuple[float, str]] = []
    failures: list[Failure] = []
    status = REVIEWED
    with Repository() as repository:
        settings = with_options(load_settings(repository), options)
        commits = _commits(repository, options)
        for commit in with_progress(commits, len(commits), "commit"):
            try:
                change = of_commit(repository, commit)
            except Failure as failure:
                failures.append(failure)
                review = Review(commit.parents[0], commit.id, skipped=[Skipped(".", str(failure))])
            else:
                review = review_of(repository, change, settings, progress=False)
            status = max(status, status_of(review, settings))
            risk = review.risk.probability if review.risk else 0.0
            if options.format == "json":
                entries.append((risk, as_json.render(review, subject=commit.subject)))
            elif review.files or review.skipped:
                entries.append((risk, terminal.render_log_entry(review, commit.subject)))

    for _, text in sorted(entries, key=lambda entry: -entry[0]):
        print(text)
    if options.format == "text":
        print(f"jitreview: {count(len(commits), 'commit')}, {len(commits) - len(entries):,} without Java")
    if failures:
        sys.stdout.flush()
        raise Failure(f"{count(len(failures), 'commit')} not reviewed: {failures[0]}")
    return status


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
