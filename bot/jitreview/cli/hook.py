"""`jitreview hook`: the review that a commit gets."""

import os
from argparse import Namespace

from jitreview.changes.change import Change, of_revisions, staged, whole_files
from jitreview.changes.git import Repository
from jitreview.cli.reviewing import review_of, status_of, with_options
from jitreview.errors import REVIEWED
from jitreview.settings import load_settings


def run(options: Namespace) -> int:
    with Repository() as repository:
        change = _change(repository, options.paths)
        if not change.files and not change.skipped:
            return REVIEWED
        settings = with_options(load_settings(repository), options)
        review = review_of(repository, change, settings, hurried=True)

    from jitreview.report import terminal

    print(terminal.render_brief(review))
    if status_of(review, settings) == REVIEWED:
        return REVIEWED
    print("jitreview: fail-on stops this commit; `git commit --no-verify` makes it anyway")
    return int(options.block_status)


def _change(repository: Repository, paths: list[str]) -> Change:
    if paths:
        return whole_files(repository, paths, None)
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return of_revisions(repository, f"{start}...{end}") if start and end else staged(repository)
