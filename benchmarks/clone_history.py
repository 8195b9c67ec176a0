"""Replays the clone rules over the history of the dev projects, and sees what became of the missed twins."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from jitreview.changed_file import ChangedFile
from jitreview.changes.change import Change, of_commit
from jitreview.changes.git import Repository
from jitreview.changes.history import read_commit
from jitreview.checks import Context, run_check
from jitreview.clones.edits import edits_between
from jitreview.clones.groups import one_for_each_group
from jitreview.clones.methods import Method, method_of
from jitreview.errors import Failure
from jitreview.index.project import Project
from jitreview.java.file import JavaFile
from jitreview.reading import Reading
from jitreview.results import Finding, Location
from jitreview.rules import RULES
from jitreview.settings import Settings
from jitreview.triage import triage
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import cloned_projects

# Larger commits are imports and sweeping rewrites, and would take most of the time.
MOST_FILES = 60


def java_commits(repository: Repository, tip: str, skip: int, most: int) -> Iterator[Change]:
    """Oldest first, so that the index meets each version of a file in the commit that makes it."""
    options = ("--no-merges", "--min-parents=1", "--full-history", f"--skip={skip}", f"--max-count={most}")
    for commit in reversed(repository.text("rev-list", *options, tip, "--", "*.java").split()):
        try:
            change = of_commit(repository, read_commit(repository, commit))
        except Failure:
            continue
        if 0 < len(change.files) <= MOST_FILES:
            yield change


def findings_of(project: Project, rules: list[str]) -> list[Finding]:
    files = map(project.changed, project.changes)
    return one_for_each_group(
        [
            it
            for file in files
            for rule in rules
            for it in run_check(rule, file, Context(Reading(file), project))
        ]
    )


def method_at(project: Project, place: Location) -> Method | None:
    file = project.parsed(place.path)
    return method_of(place.path, file, file.member_on(place.line)) if file else None


def steps_brought(file: ChangedFile, line: int) -> Counter[int]:
    """How the numbers of each step of the method on a line rose and fell, renames aside."""
    balance: Counter[int] = Counter()
    for before, after in file.touched_members():
        old, new = method_of(file.path, file.old, before), method_of(file.path, file.new, after)
        if old and new and line in file.new.lines_of(new.member.span):
            for edit in edits_between(old, new)[0]:
                balance.update(new.sketch.named[step] for step in edit.added)
                balance.subtract(old.sketch.named[step] for step in edit.removed)
    return balance


def fate_of_twin(repository: Repository, project: Project, finding: Finding, tip: str) -> str:
    """What the twin is like at the tip of the history."""
    twin, brought = (
        method_at(project, finding.related[0]),
        steps_brought(project.changed(finding.path), finding.line),
    )
    assert twin
    name = twin.path.rpartition("/")[2]
    paths = repository.text("ls-tree", "-r", "-z", "--name-only", tip).split("\0")
    moved = [path for path in paths if path.rpartition("/")[2] == name]
    file = JavaFile(repository.read(f"{tip}:{moved[0] if len(moved) == 1 else twin.path}") or b"")
    versions = (
        method_of(twin.path, file, member) for member in file.members if member.symbol == twin.member.symbol
    )
    last = next((it for it in versions if it and it.parameters == twin.parameters), None)
    if not last:
        return "gone"
    if not edits_between(twin, last)[0]:
        return "untouched"
    balance = Counter(last.sketch.named)
    balance.subtract(twin.sketch.named)
    moves = [balance[step] * change > 0 for step, change in brought.items() if change]
    return "same edit" if moves and 2 * sum(moves) > len(moves) else "other edit"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("findings", type=Path, help="the file of JSON lines to write, for reading")
    parser.add_argument("--commits", type=int, default=1500, help="that change Java, of each project")
    parser.add_argument("--skip", type=int, default=200, help="the latest commits, left as the twins' future")
    parser.add_argument("--rules", nargs="+", default=["missed-twin"], choices=RULES)
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with options.findings.open("w", encoding="ascii") as lines:
        for source in (it for it in cloned_projects(options.corpus, options.clones) if it.split == "dev"):
            with Repository(source.clone) as repository:
                for change in java_commits(repository, source.commit, options.skip, options.commits):
                    project = Project(repository, change, triage(change, Settings())[0], Settings())
                    findings = findings_of(project, options.rules)
                    counts["commits"] += 1
                    counts["commits with an inline finding"] += any(
                        it.placement == "inline" for it in findings
                    )
                    for finding in findings:
                        kind = f"{finding.rule}, {finding.placement}"
                        counts[kind] += 1
                        row = {"repo": source.name, "commit": change.head, **finding._asdict(), "fix": None}
                        if finding.rule == "missed-twin":
                            row["fate"] = fate_of_twin(repository, project, finding, source.commit)
                            counts[f"{kind}, twin: {row['fate']}"] += 1
                        print(json.dumps(row), file=lines, flush=True)
    print("| | Number | For 100 commits |\n|---|---|---|")
    for kind, number in sorted(counts.items()):
        print(f"| {kind} | {number} | {100 * number / counts['commits']:.1f} |")


if __name__ == "__main__":
    main()
