"""Scores the clone model, each of its views, and its peers on BigCloneBench and SeSaMe pairs."""

import argparse
import csv
import io
import json
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

from jitreview.changes.git import Repository
from jitreview.clones.combiner import CLONES_FILE, features, load_combiner
from jitreview.clones.views import VIEWS, Views, views_of
from jitreview.java.file import JavaFile
from jitreview.java.members import text_of
from jitreview.java.words import glue_tokens
from jitreview_training.arguments import add_clones
from jitreview_training.clone_edits import reformatted

BCB_REPOSITORY = "lifelongcoding/code-clone-detection"
GROUPS = ("T1", "T2", "VST3", "ST3", "MT3", "SeSaMe")
JACCARD = 0.7
CPD_TOKENS = 50


class Pair(NamedTuple):
    # One of GROUPS, or `BCB` for that set's negatives.
    group: str
    is_clone: bool
    one: bytes
    other: bytes


def _rows(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(table.read_text(encoding="utf-8"))))


def bigclonebench(table: Path, clones: Path) -> Iterator[Pair]:
    @cache
    def rows_of(file: str) -> list[dict[str, str]]:
        return list(
            csv.DictReader(io.StringIO((repository.read(f"HEAD:{file}") or b"").decode(), newline=""))
        )

    def text(place: str) -> bytes:
        file, row, column = place.split("#")
        return rows_of(file)[int(row)][column].encode()

    with Repository(clones / BCB_REPOSITORY) as repository:
        # The weakest pairs are mostly mislabelled, and those of type 1 are the same text twice.
        for row in (row for row in _rows(table) if row["type"] != "WT3_4"):
            one, other, is_clone = text(row["a_at"]), text(row["b_at"]), row["label"] == "1"
            other = reformatted(other) if row["type"] == "T1" else other
            yield Pair(row["type"] if is_clone else "BCB", is_clone, one, other)


def sesame(table: Path, clones: Path, jdk: Path) -> Iterator[Pair]:
    @cache
    def text(place: str) -> bytes:
        source, path, first, last = re.split(r":|#L|-(?=\d+$)", place)
        if source.endswith("src.zip"):
            content = zipfile.Path(jdk, path).read_bytes()
        else:
            name, commit = source.split("@")
            with Repository(clones / name) as repository:
                content = repository.run("cat-file", "blob", f"{commit}:{path}")
        return b"\n".join(content.split(b"\n")[int(first) - 1 : int(last)])

    for row in _rows(table):
        yield Pair("SeSaMe", row["label"] == "1", text(row["a_at"]), text(row["b_at"]))


def _in_a_class(method: bytes) -> bytes:
    return b"class Holder {\n%b\n}\n" % method


def _tokens(method: bytes) -> set[bytes]:
    words = JavaFile(method).words
    return {*words.text, *(token[0] for glue in words.glue for token in glue_tokens(glue))}


def own_answers(pairs: list[Pair], model: Path) -> dict[str, list[bool]]:
    combiner = load_combiner(model)

    @cache
    def seen(method: bytes) -> tuple[Views, set[bytes]]:
        file = JavaFile(_in_a_class(method))
        return views_of(file, file.members[:2][-1]), _tokens(text_of(file.members[:2][-1].node, file.code))

    sides = [(seen(pair.one), seen(pair.other)) for pair in pairs]
    rows = [features(one, other, combiner.weights) for (one, _), (other, _) in sides]
    return {
        "jitreview": [bool(combiner.decide(row).type) for row in rows],
        **{
            f"{view} alone": [row[number] >= combiner.view_thresholds[number] for row in rows]
            for number, view in enumerate(VIEWS)
        },
        f"token Jaccard, {JACCARD}": [len(a & b) >= JACCARD * len(a | b) for (_, a), (_, b) in sides],
    }


def peer_answers(pairs: list[Pair], find: Callable[[Path], Iterator[list[str]]]) -> list[bool]:
    """One run over a file for each method. A pair is found if a reported duplicate lies in both its files."""
    names: dict[tuple[bytes, bool], str] = {}
    for pair in pairs:
        for side in ((pair.one, False), (pair.other, pair.one == pair.other)):
            names.setdefault(side, f"Method{len(names)}.java")
    groups: dict[str, set[int]] = {name: set() for name in names.values()}
    with TemporaryDirectory() as scratch:
        for (method, _), name in names.items():
            Path(scratch, name).write_bytes(_in_a_class(method))
        for number, files in enumerate(find(Path(scratch))):
            for file in files:
                groups[Path(file).name].add(number)
    sides = ((names[pair.one, False], names[pair.other, pair.one == pair.other]) for pair in pairs)
    return [not groups[one].isdisjoint(groups[other]) for one, other in sides]


def cpd(command: str, folder: Path) -> Iterator[list[str]]:
    options = ("--ignore-identifiers", "--ignore-literals", "--no-fail-on-violation", "--no-fail-on-error")
    arguments = [
        command,
        "cpd",
        f"--minimum-tokens={CPD_TOKENS}",
        "--format=xml",
        *options,
        f"--dir={folder}",
    ]
    report = ElementTree.fromstring(subprocess.run(arguments, capture_output=True, check=True).stdout)
    for duplication in report.iterfind("{*}duplication"):
        yield [file.attrib["path"] for file in duplication.iterfind("{*}file")]


def jscpd(command: str, folder: Path) -> Iterator[list[str]]:
    """It reports each copy against one original only, so the copies of one original count as a group."""
    arguments = [command, "--similarity=0.8", "--workers=1", "--reporters=json", "--output=.", "."]
    subprocess.run(arguments, cwd=folder, capture_output=True, check=True)
    copies: dict[str, list[str]] = {}
    for found in json.loads((folder / "jscpd-report.json").read_bytes())["duplicates"]:
        first, second = (found[side]["name"] for side in ("firstFile", "secondFile"))
        copies.setdefault(first, [first]).append(second)
    yield from copies.values()


def report(pairs: list[Pair], answers: dict[str, list[bool]]) -> None:
    print(f"| | {' | '.join(GROUPS[:-1])} | Precision | SeSaMe | Precision |\n{'|---' * 9}|")
    for name, said in answers.items():
        cells = []
        for groups in ((*GROUPS[:-1], "BCB"), GROUPS[-1:]):
            own = [(pair, found) for pair, found in zip(pairs, said, strict=True) if pair.group in groups]
            for group in (group for group in groups if group in GROUPS):
                hits = [found for pair, found in own if pair.is_clone and pair.group == group]
                cells.append(f"{sum(hits) / len(hits):.2f}" if hits else "")
            right = [pair.is_clone for pair, found in own if found]
            cells.append(f"{sum(right) / len(right):.3f}" if right else "")
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_clones(parser)
    parser.add_argument("bcb", type=Path, help="the table of BigCloneBench pairs")
    parser.add_argument("--sesame", type=Path, nargs=2, metavar=("TABLE", "SRC_ZIP"), help="and JDK 11.0.1's")
    parser.add_argument("--model", type=Path, default=CLONES_FILE)
    parser.add_argument("--pmd", help="PMD's command, to run CPD too")
    parser.add_argument("--jscpd", help="jscpd's command, to run it too")
    options = parser.parse_args()
    pairs = list(bigclonebench(options.bcb, options.clones))
    if options.sesame:
        pairs += sesame(options.sesame[0], options.clones, options.sesame[1])
    answers = own_answers(pairs, options.model)
    if options.jscpd:
        answers["jscpd"] = peer_answers(pairs, lambda folder: jscpd(options.jscpd, folder))
    if options.pmd:
        answers["CPD"] = peer_answers(pairs, lambda folder: cpd(options.pmd, folder))
    report(pairs, answers)


if __name__ == "__main__":
    main()
