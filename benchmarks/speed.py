"""Times whole processes on real commits: the installed hook, the CLI, Checkstyle and PMD."""

import argparse
import os
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

from jitreview.changes.git import Repository

HOOK = ["./.git/hooks/pre-commit"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def timed(command: Sequence[str], folder: Path) -> Run:
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert process.stdout
    output = process.stdout.read()
    _, process.returncode, usage = os.wait4(process.pid, 0)
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Run(time.perf_counter() - began, kilobytes / 1000, output)


def staged_commits(repository: Repository, most: int) -> Iterator[list[str]]:
    """Stages each recent commit on its parent, and gives the Java files that it adds or edits."""
    for commit in repository.text("rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
        listed = repository.text(
            "diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", f"{commit}^", commit
        )
        paths = [path for path in listed.split("\0") if path.endswith(".java")]
        if paths:
            repository.run("update-ref", "--no-deref", "HEAD", f"{commit}^")
            repository.run("read-tree", commit)
            repository.run("checkout-index", "--force", "--", *paths)
            yield paths
            if not (most := most - 1):
                return


def time_project(clone: Path, folder: Path, options: argparse.Namespace) -> Iterator[dict[str, Run]]:
    jitreview = shlex.split(options.jitreview)
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
    subprocess.run([*jitreview, "install", "--index"], cwd=folder, check=True, capture_output=True)
    with Repository(folder) as repository:
        for paths in staged_commits(repository, options.commits):
            pmd = [options.pmd, "check", "--no-cache", "--no-progress", "-R", "rulesets/java/quickstart.xml"]
            runs = {
                "hook": timed(HOOK, folder),
                "check": timed([*jitreview, "check"], folder),
                "Checkstyle": timed([options.checkstyle, "-c", "/google_checks.xml", *paths], folder),
                "PMD": timed(
                    [*pmd, "--report-file", ".git/pmd.txt", *(f"--dir={it}" for it in paths)], folder
                ),
            }
            if b"jitreview: " not in runs["hook"].output or b"unreviewed" in runs["hook"].output:
                raise SystemExit(f"the hook did not review: {runs['hook'].output!r}")
            if b"Usage:" in runs["PMD"].output or not (folder / ".git/pmd.txt").exists():
                raise SystemExit(f"PMD did not check: {runs['PMD'].output!r}")
            # An old Checkstyle gives up on newer syntax, which says nothing of its speed.
            if b"Audit done" not in runs["Checkstyle"].output:
                del runs["Checkstyle"]
            repository.run("read-tree", "HEAD")
            runs["hook, no Java"] = timed(HOOK, folder)
            runs["`jitreview hook`, no Java"] = timed([*jitreview, "hook"], folder)
            yield runs


def report(commits: list[dict[str, Run]]) -> None:
    by_tool: dict[str, list[Run]] = defaultdict(list)
    for runs in commits:
        for tool, run in runs.items():
            by_tool[tool].append(run)
    print(
        "| | Runs | Median | 95th percentile | Most memory | Hook's time over it, median |\n"
        + "|---" * 6
        + "|"
    )
    for tool, results in by_tool.items():
        seconds = [run.seconds for run in results]
        ratio = median(runs["hook"].seconds / runs[tool].seconds for runs in commits if tool in runs)
        print(
            f"| {tool} | {len(results)} | {median(seconds) * 1000:.0f} ms "
            f"| {quantiles(seconds, n=20, method='inclusive')[-1] * 1000:.0f} ms "
            f"| {max(run.megabytes for run in results):.0f} MB "
            f"| {f'{ratio:.2f}' if tool in ('Checkstyle', 'PMD') else ''} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+", help="repositories; they are not changed")
    parser.add_argument("--commits", type=int, default=15, help="the latest of each that change Java")
    parser.add_argument("--jitreview", default="jitreview")
    parser.add_argument("--checkstyle", default="checkstyle")
    parser.add_argument("--pmd", default="pmd")
    options = parser.parse_args()
    commits: list[dict[str, Run]] = []
    for clone in options.clones:
        with TemporaryDirectory() as scratch:
            commits += time_project(clone, Path(scratch, "project"), options)
    report(commits)


if __name__ == "__main__":
    main()
