"""MLCQ's samples, read from clones and measured by the product's own code."""

import csv
import io
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jitreview.changes.git import Repository
from jitreview.java.class_metrics import ClassMetrics, measure_class
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.metrics import MethodMetrics, measure_method
from jitreview.smells.exemptions import (
    data_class_exemption,
    envy_exemption,
    god_class_exemption,
    method_exemption,
)
from jitreview.smells.version import Version

SMELLS = {"long-method": "method", "god-class": "class", "data-class": "class", "feature-envy": "method"}


class Code(NamedTuple):
    source: bytes
    # Of the method or class within `source`.
    span: range
    name: str
    metrics: MethodMetrics | ClassMetrics
    # The rules that would let it pass whatever its metrics say.
    exempt_from: set[str]


class Sample(NamedTuple):
    id: str
    repo: str
    code: Code
    # The majority's label; on the test split, the paper's where it has one.
    is_smelly: bool
    # For each of its reviewers, whether they saw the smell.
    reviews: dict[str, bool]
    fold: int
    is_exempt: bool
    # In the paper's test split, for any smell.
    is_test: bool


def read_samples(labels: Path, clones: Path) -> dict[str, list[Sample]]:
    """By rule. Samples whose text is in none of the clones are left out."""
    with labels.open(newline="", encoding="utf-8") as opened:
        rows = list(csv.DictReader(opened))
    tested = {row["sample_id"] for row in rows if row["split_kovacevic"] == "test"}
    codes = dict(
        _measured(list({row["sample_id"]: row for row in rows if row["text_repo"]}.values()), clones)
    )
    samples: dict[str, list[Sample]] = {rule: [] for rule in SMELLS}
    for row in rows:
        if code := codes.get(row["sample_id"]):
            rule, is_test = _rule_of(row), row["sample_id"] in tested
            reviews = (review.split(":") for review in row["reviews"].split(";"))
            sample = Sample(
                id=row["sample_id"],
                repo=row["repo"],
                code=code,
                is_smelly=((is_test and row["label_kovacevic"]) or row["label_majority"]) == "1",
                reviews={reviewer: severity != "none" for reviewer, severity in reviews},
                fold=int(row["fold_by_repo"]),
                is_exempt=rule in code.exempt_from,
                is_test=is_test,
            )
            samples[rule].append(sample)
    return samples


def _rule_of(row: dict[str, str]) -> str:
    return row["smell"].replace("_", "-")


def _measured(rows: list[dict[str, str]], clones: Path) -> Iterator[tuple[str, Code]]:
    for name, group in groupby(sorted(rows, key=lambda row: row["text_repo"]), lambda row: row["text_repo"]):
        if not (clones / name).exists():
            print(f"{name} is not in {clones}; left out", file=sys.stderr)
            continue
        with Repository(clones / name) as repository:
            tables: dict[str, dict[str, str]] = {}
            for row in group:
                path = row["text_path"]
                if path.endswith(".csv"):
                    if path not in tables:
                        tables[path] = _methods_table(repository.read(f"HEAD:{path}") or b"")
                    source, line = f"class Sample {{\n{tables[path].get(row['sample_id'])}\n}}".encode(), 2
                else:
                    source = repository.read(path if ":" in path else f"HEAD:{path}") or b""
                    line = int(row["start_line"])
                if code := _measure(source.removeprefix(BOM_UTF8), line, row):
                    yield row["sample_id"], code


def _methods_table(content: bytes) -> dict[str, str]:
    csv.field_size_limit(max(len(content), csv.field_size_limit()))
    rows = csv.DictReader(io.StringIO(content.decode(errors="replace"), newline=""))
    return {row["sample_id"]: row["method"] for row in rows}


def _measure(source: bytes, line: int, row: dict[str, str]) -> Code | None:
    file = JavaFile(source)
    is_class = SMELLS[_rule_of(row)] == "class"

    def distance(member: Member) -> int:
        return abs(file.line_of(member.span.start) - line)

    if is_class:
        name = row["code_name"].strip().rpartition(".")[2]
        fitting = [it for it in file.members if it.kind == "class" and it.name == name]
    else:
        fitting = [it for it in file.members if it.kind in ("method", "constructor")]
    if not fitting:
        return None
    version = Version(file, min(fitting, key=distance))
    metrics: MethodMetrics | ClassMetrics
    if is_class:
        metrics = measure_class(version.bodies, version.member)
        reasons = {
            "god-class": god_class_exemption(version),
            "data-class": data_class_exemption(version, row["path"]),
        }
    else:
        metrics = measure_method(file, version.member, version.bodies.of(version.member))
        reasons = {"long-method": method_exemption(version), "feature-envy": envy_exemption(version)}
    return Code(
        source,
        version.member.span,
        version.member.name,
        metrics,
        {rule for rule, reason in reasons.items() if reason},
    )
