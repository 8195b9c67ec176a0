"""`jitreview install`: set up the hook, and offer to build the index."""

import sys
from argparse import Namespace

from jitreview.changes.git import Repository
from jitreview.hook_script import hook_path, install
from jitreview.wording import printable


def run(options: Namespace) -> int:
    with Repository() as repository:
        hook = hook_path(repository)
        install(hook)
        print(f"jitreview: installed in {printable(str(hook))}; `git commit` now reviews Java changes")
        if options.index or (options.index is None and _wants_index()):
            from jitreview.cli.index import build

            build(repository)
        else:
            print("jitreview: `jitreview index` builds the project index; until then, each commit adds to it")
    return 0


def _wants_index() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    try:
        return input("Build the project index now, to find duplicates? [Y/n] ").strip().lower() in (
            "",
            "y",
            "yes",
        )
    except EOFError:
        return False
