"""`jitreview fix`: make the edits that inline findings suggest, or rename one method."""

import sys
from argparse import Namespace

from jitreview.changes.change import whole_files, work_tree
from jitreview.changes.git import Repository
from jitreview.cli.reviewing import review_of, with_options
from jitreview.errors import REVIEWED, UsageError
from jitreview.fixing import Draft, write_all
from jitreview.names.renaming import Refusal
from jitreview.report import terminal
from jitreview.settings import load_settings
from jitreview.wording import count, printable


def run(options: Namespace) -> int:
    with Repository() as repository:
        if repository.work_tree is None:
            raise UsageError("there is no work tree here to fix")
        draft = Draft(repository)
        summary = _rename(draft, options) if options.rename else _fix_findings(draft, repository, options)
    rewrites = draft.rewrites()
    if options.diff:
        print(terminal.render_diff((path, it.old, it.new) for path, it in rewrites.items()), end="")
    else:
        write_all(list(rewrites.values()))
    print(summary)
    return REVIEWED


def _rename(draft: Draft, options: Namespace) -> str:
    method, new = options.rename
    try:
        places = draft.rename(method, new)
    except Refusal as refusal:
        raise Refusal(f"will not rename {method} to {new}: {refusal}; nothing was changed") from None
    verb = "would rename" if options.diff else "renamed"
    return printable(f"jitreview: {verb} {method} to {new} in {count(places, 'place')}")


def _fix_findings(draft: Draft, repository: Repository, options: Namespace) -> str:
    settings = with_options(load_settings(repository), options)
    change = whole_files(repository, options.paths, None) if options.paths else work_tree(repository)
    # The comment budget limits what is said, not what is mended.
    review = review_of(repository, change, settings._replace(max_comments=sys.maxsize))
    # A summary finding is right too seldom to be acted on unseen.
    inline = [finding for finding in review.findings if finding.placement == "inline"]
    mended, refused = [], []
    # Renames come last, since they alter lines that a fix expects as they were.
    for finding in sorted(inline, key=lambda it: bool(it.rename)):
        try:
            if finding.rename:
                draft.rename(f"{finding.path}:{finding.line}", finding.rename)
            elif finding.fix:
                draft.apply(finding.path, finding.fix)
            else:
                continue
            mended.append(finding)
        except Refusal as refusal:
            refused.append(f"did not {'rename' if finding.rename else 'fix'} {finding.symbol}: {refusal}")
    return terminal.render_fixes(review, mended, refused, written=not options.diff)
