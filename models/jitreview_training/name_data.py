"""Turns the corpus's methods into the arrays that the name model's trainer reads."""

import argparse
import random
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from jitreview.inference.name_vocabulary import BORROWED, END, PARTS_FILE, Numbering, numbered
from jitreview.java.file import JavaFile
from jitreview.java.generated import is_generated
from jitreview.java.words import only_code, split_words
from jitreview.names.contexts import CONTEXTS, Method, named_methods
from jitreview.names.items import MASKED
from jitreview.names.spelling import parts_of
from jitreview_training.corpus import (
    DuplicateFilter,
    Project,
    add_preparing_arguments,
    cloned_projects,
    excluded_files,
    java_blobs,
)

PARTS = 4096 - BORROWED.stop
# Names are tuned on the first four dev projects, and reported on the others.
TUNING_PROJECTS = 4
PAIR_BUCKETS = 65521
# These teach little for what they cost, so only a share of them is kept.
SHARE_OF_OVERRIDES = 0.06
SHARE_OF_TRIVIAL = 0.35
MOST_TRIVIAL_WORDS = 4
MOST_OF_A_FILE = 40


def project_files(project: Project, excluded: set[tuple[str, str]]) -> Iterator[bytes]:
    for path, source in java_blobs(project):
        if (project.name, path) not in excluded and not is_generated(source):
            yield source


def learn_parts(projects: Sequence[Project], excluded: set[tuple[str, str]]) -> list[str]:
    """Those that the most projects use, which keeps any one project's jargon out."""
    using: Counter[str] = Counter()
    for project in projects:
        files = islice(project_files(project, excluded), 300)
        words = {word for source in files for word in split_words(only_code(source)).text}
        using.update(sorted({part for word in words for part in parts_of(word)}))
    return [*MASKED, *(part for part, _ in using.most_common(PARTS - 1))]


def pair_bucket(previous: Any, following: Any) -> Any:
    """Of two numbers, or of two tensors."""
    return (previous * 4099 + following) % PAIR_BUCKETS


def _taught(
    project: Project, excluded: set[tuple[str, str]], duplicates: DuplicateFilter
) -> Iterator[Method]:
    chance = random.Random(project.name)
    for file in map(JavaFile, project_files(project, excluded)):
        methods = list(named_methods(file)) if duplicates.admits(file.words.text) else []
        for method in chance.sample(methods, min(len(methods), MOST_OF_A_FILE)):
            is_trivial = len(method.places("body")) <= MOST_TRIVIAL_WORDS
            if chance.random() < (SHARE_OF_OVERRIDES if method.overrides else SHARE_OF_TRIVIAL**is_trivial):
                yield method


def _measured(project: Project, excluded: set[tuple[str, str]]) -> Iterator[Method]:
    files = map(JavaFile, project_files(project, excluded))
    return (method for file in files for method in named_methods(file) if not method.overrides)


def save(
    path: Path, projects: Sequence[Iterator[Method]], known: dict[str, int], contexts: list[str]
) -> None:
    items, names, projects_with_pair = [], [], np.zeros(PAIR_BUCKETS, np.int16)
    for methods in projects:
        pairs = set[int]()
        for method in methods:
            numbering = Numbering(known)
            items.append(numbering.items(item for context in contexts for item in CONTEXTS[context](method)))
            names.append(numbering.name(parts_of(method.name)))
            pairs.update(pair_bucket(*pair) for pair in pairwise([END, *names[-1]]))
        projects_with_pair[list(pairs)] += 1
        print(f"{path.stem}: {len(names):,} methods so far", file=sys.stderr)
    np.savez(
        path,
        items=np.concatenate(items),
        sizes=[len(rows) for rows in items],
        names=np.array(names, np.int16),
        projects_with_pair=projects_with_pair,
    )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_preparing_arguments(parser)
    parser.add_argument("--contexts", nargs="+", choices=CONTEXTS, default=list(CONTEXTS))
    parser.add_argument("--most-methods", type=int, default=8000, help="cap on one project's share")
    options = parser.parse_args(arguments)

    excluded, projects = excluded_files(options.exclude), cloned_projects(options.corpus, options.clones)
    train, dev = ([project for project in projects if project.split == split] for split in ("train", "dev"))
    options.cache.mkdir(parents=True, exist_ok=True)
    parts_file = options.cache / PARTS_FILE
    if options.vocabulary:
        shutil.copyfile(options.vocabulary / PARTS_FILE, parts_file)
    else:
        parts_file.write_text("\n".join(learn_parts(train, excluded)) + "\n", encoding="utf-8")
    known, duplicates = numbered(parts_file.read_text(encoding="utf-8").split()), DuplicateFilter()
    splits = {
        "train": [islice(_taught(it, excluded, duplicates), options.most_methods) for it in train],
        "dev": [islice(_measured(it, excluded), 1000) for it in dev[:TUNING_PROJECTS]],
    }
    for split, methods in splits.items():
        save(options.cache / f"{split}.npz", methods, known, options.contexts)


if __name__ == "__main__":
    main()
