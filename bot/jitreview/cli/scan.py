"""`jitreview scan`: whole files."""

from argparse import Namespace

from jitreview.changes.change import whole_files
from jitreview.changes.git import Repository
from jitreview.cli.reviewing import report, review_of, with_options
from jitreview.settings import load_settings


def run(options: Namespace) -> int:
    with Repository() as repository:
        settings = with_options(load_settings(repository), options)
        change = whole_files(repository, options.paths, options.rev)
        review = review_of(repository, change, settings)
        return report(repository, change, review, settings, options)
