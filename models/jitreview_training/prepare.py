"""Turns the corpus into the arrays that the trainer reads, and learns the vocabulary."""

import argparse
import io
import json
import shutil
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from sentencepiece import SentencePieceTrainer

from jitreview.inference.vocabulary import LISTS_FILE, PIECES_FILE, Vocabulary, sub_words
from jitreview.java.words import Words
from jitreview_training.corpus import (
    DuplicateFilter,
    add_preparing_arguments,
    clean_files,
    cloned_projects,
    excluded_files,
)

PIECES = 4088
GLUES = 768
COMMON_WORDS = 512


class Stream:
    """Files end to end, as numbers that index `words` and `glue`."""

    def __init__(self) -> None:
        self.words: dict[bytes, int] = defaultdict(count().__next__)
        self.glue: dict[bytes, int] = defaultdict(count().__next__)
        self.word_ids = array("i")
        self.glue_ids = array("i")
        self.projects_using: Counter[bytes] = Counter()

    def add_project(self, files: Iterable[Words]) -> None:
        used: set[bytes] = set()
        for file in files:
            self.word_ids.extend(map(self.words.__getitem__, file.text))
            self.glue_ids.extend(map(self.glue.__getitem__, file.glue))
            used.update(file.text)
        self.projects_using.update(used)

    def save(self, path: Path, vocabulary: Vocabulary, **more: Any) -> None:
        np.savez(
            path,
            words=np.array(self.word_ids),
            glue=vocabulary.glue_ids(list(self.glue)).astype(np.int16)[self.glue_ids],
            spellings=vocabulary.spell(list(self.words)).astype(np.int16),
            **more,
        )


def learn_vocabulary(stream: Stream, folder: Path) -> None:
    # Weighing by projects, not by uses, keeps any one project's jargon out of the vocabulary.
    weights: Counter[str] = Counter()
    for word, projects in stream.projects_using.items():
        for sub_word in sub_words(word).split():
            weights[sub_word] += projects
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(word for word, weight in weights.items() for _ in range(int(weight**0.75))),
        model_writer=model,
        model_type="bpe",
        vocab_size=PIECES,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        pad_id=0,
        unk_id=1,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    (folder / PIECES_FILE).write_bytes(model.getvalue())

    widespread = max(stream.projects_using.values()) / 2
    words = [w for w in _by_use(stream.words, stream.word_ids) if stream.projects_using[w] >= widespread]
    lists = {
        "glue": ["<rare>", *(glue.decode() for glue in _by_use(stream.glue, stream.glue_ids)[: GLUES - 1])],
        "common_words": [word.decode() for word in words[:COMMON_WORDS]],
    }
    (folder / LISTS_FILE).write_text(json.dumps(lists) + "\n", encoding="utf-8")


def _by_use(table: dict[bytes, int], ids: "array[int]") -> list[bytes]:
    texts = list(table)
    return [texts[i] for i in np.argsort(-np.bincount(ids), kind="stable") if texts[i].isascii()]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_preparing_arguments(parser)
    parser.add_argument("--most-words", type=int, default=700_000, help="cap on one project's share")
    options = parser.parse_args(arguments)

    excluded = excluded_files(options.exclude)
    streams = {"train": Stream(), "dev": Stream()}
    duplicates = DuplicateFilter()
    # Train comes first, so that dev keeps only code that the model has not seen.
    for project in sorted(cloned_projects(options.corpus, options.clones), key=lambda p: p.split == "dev"):
        stream = streams[project.split]
        stream.add_project(clean_files(project, excluded, duplicates, options.most_words))
        print(f"{project.name}: {len(stream.word_ids):,} {project.split} words so far", file=sys.stderr)

    options.cache.mkdir(parents=True, exist_ok=True)
    if options.vocabulary:
        for name in (PIECES_FILE, LISTS_FILE):
            shutil.copyfile(options.vocabulary / name, options.cache / name)
    else:
        learn_vocabulary(streams["train"], options.cache)
    for split, stream in streams.items():
        stream.save(options.cache / f"{split}.npz", Vocabulary(options.cache))


if __name__ == "__main__":
    main()
