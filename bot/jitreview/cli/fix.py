"""`jitreview fix`: make the edits that inline findings suggest."""

import sys
from argparse import Namespace
from collections import defaultdict

from jitreview.changes.change import whole_files, work_tree
from jitreview.changes.git import Repository
from jitreview.cli.reviewing import review_of, with_options
from jitreview.fixing import rewrite, write_all
from jitreview.report import terminal
from jitreview.results import Finding, Fix
from jitreview.settings import load_settings


def run(options: Namespace) -> int:
    with Repository() as repository:
        settings = with_options(load_settings(repository), options)
        change = whole_files(repository, options.paths, None) if options.paths else work_tree(repository)
        # The comment budget limits what is said, not what is mended.
        review = review_of(repository, change, settings._replace(max_comments=sys.maxsize))
    assert repository.work_tree

    mended: list[Finding] = []
    fixes: dict[str, list[Fix]] = defaultdict(list)
    for finding in review.findings:
        # A summary finding is right too seldom to be acted on unseen.
        fix = finding.fix if finding.placement == "inline" else None
        if fix and all(
            fix.end_line < other.line or other.end_line < fix.line for other in fixes[finding.path]
        ):
            fixes[finding.path].append(fix)
            mended.append(finding)
    rewrites = [rewrite(repository.work_tree / path, fixes[path]) for path in fixes]
    if not options.diff:
        write_all(rewrites)
    print(terminal.render_fixes(review, mended, written=not options.diff))
    return 0
