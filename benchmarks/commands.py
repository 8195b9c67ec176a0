"""Times each command on a small, a usual and a ten-times input, cut from a real project."""

import argparse
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import timed
from jitreview.changes.git import Repository
from jitreview.changes.work_files import java_sources
from jitreview.paths import is_test

JITREVIEW = [sys.executable, "-m", "jitreview"]
LINES = (100, 1000, 10_000)
COMMITS = (2, 20, 200)


def files_with(lines: int, sources: dict[str, bytes]) -> list[str]:
    """Drawn at random, until they come to about so many lines."""
    paths = sorted(path for path in sources if not is_test(path))
    chosen = []
    for path in random.Random(lines).sample(paths, len(paths)):
        if 40 <= (size := sources[path].count(b"\n")) <= lines:
            chosen.append(path)
            lines -= size
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a repository; it is not changed")
    options = parser.parse_args()
    cells: dict[str, list[str]] = {}
    with TemporaryDirectory() as scratch:
        top = Path(scratch, "project")
        subprocess.run(["git", "clone", "--quiet", "--shared", options.clone, top], check=True)
        subprocess.run([*JITREVIEW, "index"], cwd=top, check=True, capture_output=True)

        def measure(command: str, *arguments: str) -> None:
            run = timed([*JITREVIEW, command, *arguments], top)
            if b"jitreview: " not in run.output or b"internal error" in run.output:
                raise SystemExit(f"{command} failed: {run.output[-500:]!r}")
            cells.setdefault(command, []).append(f"{run.seconds:.1f} s, {run.megabytes:.0f} MB")

        with Repository(top) as repository:
            sources, head = java_sources(repository), repository.commit_id("HEAD")
            for lines, commits in zip(LINES, COMMITS, strict=True):
                paths = files_with(lines, sources)
                measure("scan", *paths)
                measure("names", *paths)
                measure("fix", "--diff", *paths)
                measure("log", "-n", str(commits))
                # A commit without the files makes them the staged change.
                repository.run("rm", "--quiet", "--cached", "--", *paths)
                repository.run(
                    "-c",
                    "user.name=benchmark",
                    "-c",
                    "user.email=benchmark@example.com",
                    "commit",
                    "-qnm",
                    "Leave out",
                )
                repository.run("add", "--", *paths)
                measure("check")
                repository.run("reset", "--quiet", "--hard", head)
    sizes = (f"{lines:,} lines or {commits} commits" for lines, commits in zip(LINES, COMMITS, strict=True))
    print(f"| | {' | '.join(sizes)} |\n" + "|---" * 4 + "|")
    for command, row in cells.items():
        print(f"| `{command}` | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
