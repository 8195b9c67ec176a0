"""Pairs of methods to train the clone model on: versions in history, edited copies, and hard negatives."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from jitreview.changes.git import Repository
from jitreview.changes.listing import java_files, present
from jitreview.clones.alignment import align
from jitreview.clones.methods import Method, method_of
from jitreview.java.file import JavaFile
from jitreview.java.generated import is_generated
from jitreview.java.members import text_of
from jitreview.paths import is_test
from jitreview_training import clone_edits as edits
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import Project, cloned_projects, read_table

LARGEST_FILE = 60_000
MOST_STEPS = 80
FILES_OF_A_FOLDER = 8
# Two versions that share less than this are of type 4. Two methods that share more may be real clones, and
# are no use as negatives.
HALF_ALIKE = 0.5


class LabelledPair(NamedTuple):
    split: str
    source: str
    # 0 for methods that are not clones.
    type: int
    one: str
    other: str


def _text(method: Method) -> bytes:
    return text_of(method.member.node, method.file.code)


def shared_share(one: Method, other: Method) -> float:
    pairs = align(one.sketch, other.sketch)
    return one.size(step for step, _ in pairs) / max(sum(one.sketch.sizes), sum(other.sketch.sizes))


def _methods(repository: Repository, path: str, blob: str) -> list[Method]:
    source = repository.read(blob) or b""
    if len(source) > LARGEST_FILE or is_generated(source):
        return []
    file = JavaFile(source)
    methods = (method_of(path, file, member) for member in file.members)
    return [method for method in methods if method and len(method.steps) <= MOST_STEPS]


def _sample(
    project: Project, excluded: set[tuple[str, str]], most_files: int, random: Random
) -> Iterator[tuple[Method, Method | None]]:
    """Methods, each with what it was a third of the project's history ago, if that differs."""
    with Repository(project.clone) as repository:
        history = repository.text("rev-list", "--first-parent", project.commit).split()
        now, then = (java_files(repository, history[age]) for age in (0, len(history) // 3))
        # By the file's name, since folders move.
        older = {path.rpartition("/")[2]: blob for path, blob in then.items() if not is_test(path)}
        folders: dict[str, list[str]] = {}
        for path in now:
            if not is_test(path) and (project.name, path) not in excluded:
                folders.setdefault(path.rpartition("/")[0], []).append(path)
        # Neighbours in a folder make the hardest negatives.
        shuffled = random.sample(list(folders.values()), len(folders))
        paths = [path for same in shuffled for path in same[:FILES_OF_A_FOLDER]][:most_files]
        versions = {path: (now[path], older.get(path.rpartition("/")[2], now[path])) for path in paths}
        here = present(repository, {blob for both in versions.values() for blob in both}, blobs=True)
        for path, (new, old) in versions.items():
            if {new, old} <= here:
                before = _methods(repository, path, old) if old != new else []
                known = {(method.member.symbol, method.parameters): method for method in before}
                for method in _methods(repository, path, new):
                    was = known.get((method.member.symbol, method.parameters))
                    yield method, was if was and was.sketch.shapes != method.sketch.shapes else None


def _edited_copy(method: Method, statements: list[bytes], random: Random) -> tuple[int, bytes]:
    kind, copy = random.choice((1, 2, 2, 3, 3, 3, 3, 3)), _text(method)
    if kind == 1:
        return kind, edits.reformatted(copy)
    for _ in range(random.randint(1, max(1, len(method.steps) * 2 // 5)) if kind == 3 else 0):
        if random.random() < 0.6:
            copy = edits.with_statement_added(copy, statements, random)
        else:
            copy = edits.with_statement_dropped(copy, random)
    copy = edits.with_renamed_locals(copy, random) if kind == 2 or random.random() < 0.5 else copy
    return kind, edits.with_other_names(copy, random) if random.random() < 0.5 else copy


def pairs_of(
    project: Project, excluded: set[tuple[str, str]], most_files: int, most_copies: int
) -> Iterator[tuple[str, int, bytes, bytes]]:
    random = Random(project.name)
    sampled = list(_sample(project, excluded, most_files, random))
    for method, was in sampled:
        if was:
            old = edits.with_renamed_locals(_text(was), random) if random.random() < 0.5 else _text(was)
            yield "history", 3 if shared_share(method, was) >= HALF_ALIKE else 4, _text(method), old

    methods = [method for method, _ in sampled]
    words = [{word for step in range(len(method.steps)) for word in method.words(step)} for method in methods]
    chosen = random.sample(range(len(methods)), min(most_copies, len(methods)))
    texts = [_text(methods[number]) for number in chosen]
    statements = [text[span.start : span.stop] for text in texts for span in edits.simple_statements(text)]
    for number, text in zip(chosen, texts, strict=True):
        method, mine = methods[number], words[number]
        kind, copy = _edited_copy(method, statements, random)
        yield "copy", kind, text, copy
        nearest = sorted(range(len(methods)), key=lambda n: -len(mine & words[n]) / len(mine | words[n]))
        for source, numbers in (("hard", nearest[:10]), ("random", [random.choice(nearest)])):
            others = (methods[n] for n in numbers if methods[n].member.name != method.member.name)
            if other := next((it for it in others if shared_share(method, it) < HALF_ALIKE), None):
                yield source, 0, text, _text(other)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("pairs", type=Path, help="the file of JSON lines to write")
    parser.add_argument("--exclude", type=Path, help="a table of repo and path, of files to leave out")
    parser.add_argument("--projects", type=int, default=40, help="how many train projects to sample")
    parser.add_argument("--files", type=int, default=250, help="of each project")
    parser.add_argument("--copies", type=int, default=150, help="edited copies of each project")
    options = parser.parse_args(arguments)
    excluded = (
        {(row["repo"], row["path"]) for row in read_table(options.exclude)} if options.exclude else set()
    )
    projects = cloned_projects(options.corpus, options.clones)
    train = [project for project in projects if project.split == "train"]
    train = Random(0).sample(train, min(options.projects, len(train)))
    with options.pairs.open("w", encoding="ascii") as lines:
        for project in (*train, *(project for project in projects if project.split == "dev")):
            for source, kind, *texts in pairs_of(project, excluded, options.files, options.copies):
                pair = LabelledPair(project.split, source, kind, *(text.decode("latin-1") for text in texts))
                print(json.dumps(pair._asdict()), file=lines)


if __name__ == "__main__":
    main()
