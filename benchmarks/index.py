"""Times the project index in a large project: building it, a commit without it, and a commit with it."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.speed import staged_commits
from jitreview.changes.git import Repository
from jitreview.index.location import CACHE_VARIABLE
from jitreview.rules import RANKING

JITREVIEW = (sys.executable, "-P", "-m", "jitreview")
COLD_COMMITS = 4


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(folder: Path, cache: Path, *arguments: str) -> Run:
    began, environment = time.perf_counter(), os.environ | {CACHE_VARIABLE: str(cache)}
    process = subprocess.Popen(
        [*JITREVIEW, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"jitreview {arguments[0]} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, kilobytes / 1000)


def small_project(large: Repository, paths: list[str], folder: Path) -> None:
    """The same change, staged in a project that has no other files."""
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    with Repository(folder) as small:
        for side in ("HEAD", ""):
            for path in paths:
                if not side or large.text("ls-tree", side, "--", path):
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    (folder / path).write_bytes(large.run("cat-file", "blob", f"{side}:{path}"))
            small.run("add", "--all")
            if side:
                author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
                small.run(*author, "commit", "--allow-empty", "--no-verify", "--message=Base")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a repository; it is not changed")
    parser.add_argument("--commits", type=int, default=20, help="the latest that change Java")
    parser.add_argument("--without-clones", default=RANKING, help="the rules of the run to compare with")
    options = parser.parse_args()
    others = options.without_clones
    runs: dict[str, list[Run]] = defaultdict(list)
    with TemporaryDirectory() as scratch:
        large, small, cache, trial = (Path(scratch, name) for name in ("large", "small", "cache", "trial"))
        subprocess.run(
            ["git", "clone", "--quiet", "--shared", "--no-checkout", options.clone, large], check=True
        )
        runs["`index`, cold"].append(timed(large, cache, "index"))
        with Repository(large) as repository:
            for number, paths in enumerate(staged_commits(repository, options.commits)):
                small_project(repository, paths, small)
                for folder in (large, small):
                    timed(folder, cache, "index", "HEAD")
                if number < COLD_COMMITS:
                    runs["hook, cold index"].append(timed(large, trial, "hook"))
                    shutil.rmtree(trial, ignore_errors=True)
                runs["hook, warm index"].append(timed(large, cache, "hook"))
                runs["hook, the same change in a small project"].append(timed(small, cache, "hook"))
                runs[f"hook, only `{others}`"].append(timed(large, cache, "hook", "--only", others))
                shutil.rmtree(small)
    print("| | Runs | Median | Longest | CPU, median | CPU, most | Most memory |\n" + "|---" * 7 + "|")
    for name, results in runs.items():
        seconds, cpu_seconds, megabytes = zip(*results, strict=True)
        times = " | ".join(f"{of(values):.2f} s" for values in (seconds, cpu_seconds) for of in (median, max))
        print(f"| {name} | {len(results)} | {times} | {max(megabytes):.0f} MB |")


if __name__ == "__main__":
    main()
