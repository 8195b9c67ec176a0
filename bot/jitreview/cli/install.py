"""`jitreview install`: set up the hook."""

from argparse import Namespace

from jitreview.changes.git import Repository
from jitreview.hook_script import hook_path, install
from jitreview.report.wording import printable


def run(options: Namespace) -> int:
    with Repository() as repository:
        hook = hook_path(repository)
    install(hook)
    print(f"jitreview: installed in {printable(str(hook))}; `git commit` now reviews Java changes")
    return 0
