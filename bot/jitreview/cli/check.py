"""`jitreview check`: one change."""

from argparse import Namespace

from jitreview.changes.change import of_revisions, staged, work_tree
from jitreview.changes.git import Repository
from jitreview.cli.reviewing import report, review_of, with_options
from jitreview.settings import load_settings


def run(options: Namespace) -> int:
    with Repository() as repository:
        settings = with_options(load_settings(repository), options)
        if options.revisions is not None:
            change = of_revisions(repository, options.revisions)
        else:
            change = work_tree(repository) if options.worktree else staged(repository)
        review = review_of(repository, change, settings, hurried=options.revisions is None)
        return report(repository, change, review, settings, options)
