"""The metrics as docs/metrics.md defines them, and the training of the smell classifiers."""

import csv
import json
import re

import numpy as np
import pytest

from jitreview.java.class_metrics import ClassMetrics
from jitreview.java.file import JavaFile
from jitreview.java.metrics import MethodMetrics
from jitreview.smells.classifier import Classifier
from jitreview.smells.version import Version
from jitreview_training import smells
from jitreview_training.smell_heuristics import heuristics, votes
from repositories import ROOT, Repo

CART = JavaFile(b"""
abstract class Cart extends Base<A, B> implements Sized, a.b.Priced<List<Item>> {
    static final int LIMIT = 9;
    public String owner;
    private int count, spare;
    Cart() {}
    int getCount() { return count; }
    Cart count(int count) { this.count = count; return this; }

    @Override
    public int add(Order order, int times) {
        // Why.

        int added = 0;
        for (Item item : order.getItems()) {
            if (item.price > 0 && added < LIMIT) {
                added += item.getCount() * times;
            }
        }
        switch (times) { case 1: case 2: log("few"); default: }
        try { order.close(() -> new Note()); } catch (Exception e) { }
        return count += added;
    }
    private static void log(String text) {}
    enum Kind { ONE }
}""")


def metrics_of(name):
    return Version(CART, next(member for member in CART.members if member.name == name)).metrics


def test_metrics_of_a_method():
    expected = {"lines": 14, "code_lines": 12, "semicolons": 5, "strings": 1, "ifs": 1, "creations": 1}
    expected |= {"complexity": 7, "nesting": 3, "parameters": 2, "variables": 3, "loops": 1, "cases": 3}
    expected |= {"catches": 1, "lambdas": 1, "calls": 5, "callees": 5, "own_accesses": 4}
    expected |= {"foreign_accesses": 4, "foreign_data": 3, "providers": 2, "envy": 2}
    assert {name: metrics_of("add")[name] for name in expected} == expected


def test_metrics_of_a_class():
    expected = {"methods": 5, "fields": 4, "constants": 1, "public_fields": 1, "constructors": 1}
    expected |= {"nested_classes": 1, "getters": 1, "setters": 1, "working_methods": 2, "static_methods": 1}
    expected |= {"private_methods": 1, "overrides": 1, "complexity": 11, "most_complexity": 7}
    expected |= {"tight_cohesion": 3 / 6, "lack_of_cohesion": (4 - 3 / 3) / 3, "accessor_share": 2 / 4}
    expected |= {"exposed_share": 2 / 3, "is_abstract": 1, "extends": 1, "implements": 2, "foreign_data": 3}
    assert {name: metrics_of("Cart")[name] for name in expected} == pytest.approx(expected)


def test_every_metric_is_defined_in_the_docs():
    defined = set(re.findall(r"`(\w+)`", (ROOT / "docs/metrics.md").read_text()))
    assert {*MethodMetrics._fields, *ClassMetrics._fields} <= defined


def test_heuristics_and_their_votes():
    method = MethodMetrics(**metrics_of("add"))._replace(code_lines=31, nesting=4)
    assert heuristics(method) == {"LM1": False, "LM2": True, "LM3": False}
    large = ClassMetrics(**metrics_of("Cart"))._replace(methods=16)
    assert [name for name, holds in heuristics(large).items() if holds] == ["GC3"]
    # The first heuristic is always right and the others never, so it outvotes them both.
    verdicts = np.array([[1.0, 0, 0], [0, 1, 1]])
    cast = votes(verdicts, verdicts, np.array([1.0, 0]))
    assert {name: list(it) for name, it in cast.items()} == {
        "ALL": [0, 0],
        "ANY": [1, 1],
        "weighted vote": [1, 0],
    }


def test_training_learns_from_the_labels_and_never_from_the_test_split(tmp_path):
    sizes = range(1, 61)
    bodies = {size: f"void f() {{\n{'if (p) g();' * size}\n}}" for size in sizes}
    files = {f"C{size}.java": f"class C {{ {body} }}" for size, body in bodies.items()}
    files["methods.csv"] = "sample_id,method\n" + "".join(
        f'm{size},"{body}"\n' for size, body in bodies.items()
    )
    Repo.create(tmp_path / "some/texts").commit(files)

    def trained(test_label):
        rows = []
        for smell in ("long_method", "feature_envy", "god_class", "data_class"):
            for size in sizes:
                is_test, is_class = size % 7 == 0, smell.endswith("class")
                label = test_label if is_test else int(size > 40)
                row = {"sample_id": f"{'mc'[is_class]}{size}", "smell": smell, "fold_by_repo": size % 5}
                row |= {"reviews": f"1:{'major' if label else 'none'}", "label_majority": label}
                row |= {"label_kovacevic": label, "split_kovacevic": "test" if is_test else "train"}
                row |= {"code_name": "a.C", "repo": "a/b", "path": "/C.java", "start_line": 1}
                rows.append(
                    row
                    | {"text_repo": "some/texts", "text_path": f"C{size}.java" if is_class else "methods.csv"}
                )
        with (tmp_path / "labels.csv").open("w", newline="") as opened:
            writer = csv.DictWriter(opened, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        smells.main([str(tmp_path / "labels.csv"), str(tmp_path), "--output", str(tmp_path / "smells.json")])
        return json.loads((tmp_path / "smells.json").read_text())

    classifiers = trained(0)
    assert trained(1) == classifiers
    classifier = Classifier(**classifiers["long-method"])
    short, long = (JavaFile(files[f"C{size}.java"].encode()) for size in (21, 56))
    low, high = (classifier.probability(Version(file, file.members[1]).metrics) for file in (short, long))
    assert low < classifier.summary_probability < high
