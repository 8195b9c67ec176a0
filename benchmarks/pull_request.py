"""Times `jitreview pr` on real changes of about 50 Java files, against the tests' fake GitHub.

    python -m benchmarks.pull_request CLONE...

Each run is a new process in a new checkout of depth 1, on a pull request that has no comments yet. The time
includes the fetch and the fake's own work, but neither the installation nor a network's latency. The
clones must have every blob of the commits that are measured.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from importlib import import_module
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

sys.path.append(str(Path(__file__).parent.parent / "tests"))
repositories, server, workflow = map(
    import_module, ("repositories", "fake_github.server", "fake_github.workflow")
)

JAVA_FILES = range(50, 61)


def large_commits(repo: Any) -> list[str]:
    """Newest first, those that add or edit the right number of Java files."""
    listing = ("--no-merges", "--no-renames", "--diff-filter=AM", "--name-only", "--format=%x00%H")
    entries = (entry.split() for entry in repo.git("log", "-3000", *listing, "--", "*.java").split("\0")[1:])
    return [commit for commit, *files in entries if len(files) in JAVA_FILES]


def measure(repo: Any, folder: Path) -> tuple[float, int, str]:
    """Seconds, API requests and the closing line of one run."""
    with server.FakeGitHub(repo) as github:
        job = workflow.Job(github, folder)
        job.start_step()
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-P", "-m", "jitreview", "pr", "--always-summarize"],
            cwd=job.checkout.path,
            env=os.environ | job.variables | {"GITHUB_TOKEN": github.token},
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - began
        if done.returncode or not github.pull.comments or "internal error" in job.step_summary:
            sys.exit(
                f"the run did not end with a whole review:\n{done.stdout}{done.stderr}{job.step_summary}"
            )
        return seconds, len(github.requests), done.stdout.splitlines()[-1].removeprefix("jitreview: ")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commits", type=int, default=3, help="changes from each clone")
    parser.add_argument("--runs", type=int, default=3, help="runs of each change")
    options = parser.parse_args()

    print(
        "| Project | Commit | Added lines | Result | Median s | Slowest s | Requests |\n" + "|---" * 7 + "|"
    )
    for clone in options.clones:
        with TemporaryDirectory() as scratch:
            repo = repositories.Repo(Path(scratch, "origin"))
            identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
            repositories.run(["git", "clone", "--bare", "--shared", *identity, clone, repo.path], ".")
            for commit in islice(large_commits(repo), options.commits):
                repo.git("update-ref", "refs/heads/main", f"{commit}^")
                repo.git("update-ref", "refs/heads/topic", commit)
                counts = repo.git("diff", "--numstat", "main", "topic", "--", "*.java").splitlines()
                added = sum(int(row.split()[0]) for row in counts if row[0].isdigit())
                runs = [measure(repo, Path(scratch, f"{commit}-{run}")) for run in range(options.runs)]
                seconds, requests, results = zip(*runs, strict=True)
                times = f"{median(seconds):.1f} | {max(seconds):.1f}"
                print(
                    f"| {clone.name} | {commit[:10]} | {added:,} | {results[0]} | {times} | {max(requests)} |"
                )


if __name__ == "__main__":
    main()
