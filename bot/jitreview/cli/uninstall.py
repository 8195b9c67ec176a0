"""`jitreview uninstall`: remove the hook."""

from argparse import Namespace

from jitreview.changes.git import Repository
from jitreview.hook_script import hook_path, uninstall
from jitreview.wording import printable


def run(options: Namespace) -> int:
    with Repository() as repository:
        hook = hook_path(repository)
    outcome = "removed from" if uninstall(hook) else "was not installed in"
    print(f"jitreview: {outcome} {printable(str(hook))}")
    return 0
