"""Stages edited copies of real methods in the dev projects, and counts those traced to their source."""

import argparse
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from jitreview.changes.change import staged
from jitreview.changes.git import Repository
from jitreview.changes.listing import java_files, present
from jitreview.checks import Context, run_check
from jitreview.clones.methods import Method, method_of
from jitreview.index.project import Project
from jitreview.java.file import JavaFile
from jitreview.java.generated import is_generated
from jitreview.java.members import text_of
from jitreview.paths import is_test, origin
from jitreview.reading import Reading
from jitreview.settings import Settings
from jitreview_training import clone_edits as edits
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import cloned_projects

FEWEST_STATEMENTS = 10
COPY = "src/main/java/Pasted.java"
ADDED = (b"attempts++;", b'audit.record("step");', b"long startedAt = System.nanoTime();")


def sample_methods(repository: Repository, most: int, random: Random) -> list[Method]:
    files = {path: blob for path, blob in java_files(repository, "HEAD").items() if not is_test(path)}
    here = present(repository, files.values(), blobs=True)
    methods: list[Method] = []
    for path in random.sample(sorted(files), len(files)):
        source = repository.read(files[path]) if files[path] in here and not origin(path) else None
        if source and not is_generated(source) and len(methods) < 4 * most:
            file = JavaFile(source)
            found = (method_of(path, file, member) for member in file.members if member.kind == "method")
            methods += [method for method in found if method and len(method.steps) >= FEWEST_STATEMENTS]
    return random.sample(methods, min(most, len(methods)))


def outcomes(repository: Repository, most: int, random: Random) -> Iterator[tuple[str, Method]]:
    for method in sample_methods(repository, most, random):
        copy = edits.with_renamed_locals(text_of(method.member.node, method.file.code), random)
        source = b"class Pasted {\n%b\n}\n" % edits.with_statement_added(copy, ADDED, random)
        blob = repository.run("hash-object", "-w", "--stdin", stdin=source).decode().strip()
        repository.run("update-index", "--add", "--cacheinfo", f"100644,{blob},{COPY}")
        change = staged(repository)
        project = Project(repository, change, change.files, Settings())
        file = project.changed(COPY)
        findings = list(run_check("duplicate-code", file, Context(Reading(file), project)))
        if any(method.location() in finding.related for finding in findings):
            yield f"traced, {findings[0].placement}", method
        elif findings:
            yield "reported with another original", method
        else:
            yield "quiet by rule" if method.is_by_rote or method.is_retired else "missed", method


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("--methods", type=int, default=50, help="of each project")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for source in (it for it in cloned_projects(options.corpus, options.clones) if it.split == "dev"):
        with TemporaryDirectory() as scratch:
            subprocess.run(
                ["git", "clone", "-q", "--shared", "--no-checkout", source.clone, scratch], check=True
            )
            with Repository(Path(scratch)) as repository:
                repository.run("update-ref", "--no-deref", "HEAD", source.commit)
                repository.run("read-tree", "HEAD")
                for outcome, method in outcomes(repository, options.methods, Random(options.seed)):
                    counts[outcome] += 1
                    if not outcome.startswith("traced"):
                        print(f"{outcome}: {source.name} {method.path}:{method.name_line}", flush=True)
    for outcome, number in counts.most_common():
        print(f"| {outcome} | {number} | {number / counts.total():.1%} |")


if __name__ == "__main__":
    main()
