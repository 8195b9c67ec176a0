"""The four views, the shipped combiner, and its trainer."""

import json
from random import Random

import pytest

from copies import GUARDED, TOTAL, renamed
from jitreview.clones.combiner import load_combiner
from jitreview.clones.views import views_of
from jitreview.java.steps import steps_of
from jitreview_training import clone_model, clone_pairs
from jitreview_training.clone_edits import alone, reformatted, with_renamed_locals
from repositories import ROOT, Repo

UNRELATED = """void copy(InputStream in, OutputStream out) throws IOException {
    byte[] buffer = new byte[4096];
    try { for (int read; (read = in.read(buffer)) > 0; ) out.write(buffer, 0, read); } finally { in.close(); }
}"""


def seen(method):
    return views_of(*alone(method if isinstance(method, bytes) else method.encode()))


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        (reformatted(TOTAL.encode()), 1),
        (renamed(TOTAL, sum="due", Item="Line", BULK_LIMIT="MANY").replace("< 1", "< 2"), 2),
        (GUARDED.replace("counted++;", "counted++; audit.note(item); seen.add(item.id());"), 3),
        (UNRELATED, None),
    ],
)
def test_the_combiner_tells_the_types(other, kind):
    assert load_combiner().judge(seen(TOTAL), seen(other)).type == kind


def test_renaming_locals_changes_only_the_identifiers():
    for seed in range(5):
        copy = seen(with_renamed_locals(TOTAL.encode(), Random(seed)))
        assert [a == b for a, b in zip(seen(TOTAL).bags, copy.bags, strict=True)] == [False, True, True, True]


def test_braces_and_final_change_no_step():
    def hashes(body):
        return [step.exact for step in steps_of(*alone(b"void f() { %b }" % body))]

    plain = hashes(b"for (int i = 0; i < n; i++) if (ok(i)) a(); else if (!b) c(); else d(); int e = 1;")
    braced = b"for (int i = 0; i < n; i++) { if (ok(i)) { a(); } else if (!b) { c(); } else { d(); } }"
    assert plain == hashes(braced + b" final int e = 1;")
    assert len(plain) == 8


def test_training_from_repositories_to_a_model(tmp_path):
    fixtures = {
        path.name: path.read_text(encoding="utf-8") for path in (ROOT / "tests/fixtures").glob("*.java")
    }
    table = "repo\tcommit\tsplit\n"
    for split in ("train", "dev"):
        repo = Repo.create(tmp_path / "clones" / "shop" / split)
        repo.commit()
        repo.commit({name: text.replace("counted++;", "") for name, text in fixtures.items()})
        table += f"shop/{split}\t{repo.commit(fixtures)}\t{split}\n"
    (tmp_path / "corpus.tsv").write_text(table)
    pairs, model = tmp_path / "pairs.jsonl", tmp_path / "clones.json"
    clone_pairs.main([str(tmp_path / "corpus.tsv"), str(tmp_path / "clones"), str(pairs), "--copies=40"])
    assert {json.loads(line)["source"] for line in pairs.read_text().splitlines()} == {
        "history",
        "copy",
        "hard",
        "random",
    }
    clone_model.main([str(pairs), str(model)])
    same, different = (load_combiner(model).judge(seen(TOTAL), seen(other)) for other in (GUARDED, UNRELATED))
    assert same.probability > 0.5 > different.probability
