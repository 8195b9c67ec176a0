"""Replays recent commits with every default check, counts what is said, and writes it out for reading."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from jitreview.changes.git import Repository
from jitreview.rules import RULES
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import cloned_projects

LINES_AROUND, MOST_LINES = 4, 40


def reviews_of(repository: Repository, head: str, options: argparse.Namespace) -> list[Any]:
    chosen = (f"--skip={options.skip}", f"--max-count={options.commits}")
    commits = repository.run("rev-list", "--no-merges", "--full-history", *chosen, head, "--", "*.java")
    only = ["--only", options.only] if options.only else []
    command = [sys.executable, "-m", "jitreview", "-C", str(repository.folder), "log", "--stdin", *only]
    done = subprocess.run([*command, "--format", "json"], input=commits, stdout=subprocess.PIPE, check=True)
    return list(map(json.loads, done.stdout.splitlines()))


def code_at(repository: Repository, commit: str, place: Any) -> str:
    lines = (repository.read(f"{commit}:{place['path']}") or b"").decode(errors="replace").split("\n")
    return "\n".join(
        lines[max(0, place["line"] - 1 - LINES_AROUND) : place["end_line"] + LINES_AROUND][:MOST_LINES]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("findings", type=Path, help="the file of JSON lines to write")
    parser.add_argument("--commits", type=int, default=125, help="that change Java, of each project")
    parser.add_argument("--split", default="dev", help="of the projects to replay")
    parser.add_argument("--skip", type=int, default=0, help="later ones to pass over, for a fresh sample")
    parser.add_argument("--only", help="as for `jitreview log`")
    options = parser.parse_args()

    said, inline, errors = Counter[tuple[str, str]](), [], 0
    with options.findings.open("w", encoding="utf-8") as output:
        for project in (
            it for it in cloned_projects(options.corpus, options.clones) if it.split == options.split
        ):
            with Repository(project.clone) as repository:
                for review in reviews_of(repository, project.commit, options):
                    inline.append(sum(it["placement"] == "inline" for it in review["findings"]))
                    errors += sum("internal error" in it["reason"] for it in review["skipped"])
                    for it in review["findings"]:
                        said[it["rule"], it["placement"]] += 1
                        code = [code_at(repository, review["head"], at) for at in (it, *it["related"][:1])]
                        about = {"repo": project.name, "commit": review["head"], "subject": review["subject"]}
                        print(json.dumps(about | it | {"code": code}), file=output, flush=True)

    print("| For each 100 commits | Inline | Summary |\n|---|---|---|")
    for rule in RULES:
        cells = (f"{100 * said[rule, tier] / len(inline):.1f}" for tier in ("inline", "summary"))
        print(f"| {rule} | {' | '.join(cells)} |")
    quiet, mean = inline.count(0) / len(inline), sum(inline) / len(inline)
    print(f"\n{len(inline):,} commits, {quiet:.1%} with no inline finding, {mean:.3f} each; {errors} errors")


if __name__ == "__main__":
    main()
