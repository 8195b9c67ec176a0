"""The training package, end to end on a corpus that the tests make."""

import json
import random
import sys

import numpy as np
import pytest
import torch

from jitreview.inference.line_model import SHIPPED, LineModel, shipped_line_model
from jitreview.inference.name_model import Impression, NameModel
from jitreview.inference.name_vocabulary import END, FIRST_SLOT, Numbering
from jitreview.java.file import JavaFile
from jitreview.names.contexts import CONTEXTS, named_methods
from jitreview_training import export, name_data, name_export, name_train, prepare, train
from jitreview_training.batches import WINDOWS, Batches
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.corpus import DuplicateFilter, Project, clean_files
from jitreview_training.fitting import BATCHES_A_STEP
from jitreview_training.name_network import NameNetwork
from jitreview_training.network import LineNetwork
from repositories import ROOT, Repo, isolated_environment, run

LEDGER = (ROOT / "tests/fixtures/Ledger.java").read_bytes()
SMALL = ["--width", "64", "--layers", "1", "--eager", "--cool-down", "1"]
ZEBRA = "int zebra; void f(int zebra) { this.zebra = zebra; }"
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _short_measurements(monkeypatch):
    monkeypatch.setattr(train, "DEV_BATCHES", 1)


def invented_class(seed):
    chance = random.Random(seed)
    names = ["".join(chance.choices("abcdefgh", k=6)) for _ in range(12)]
    methods = [f"int {n}; void set{n.title()}(int {n}) {{ this.{n} = {n}; }}" for n in names]
    return "class A {\n" + "\n".join(methods) + "\n}\n"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    rows = ["repo\tcommit\tsplit", "absent/project\t0\ttrain"]
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolated_environment(monkeypatch, folder)
        for split in ("train", "dev"):
            files = {f"A{number}.java": invented_class(f"{split}{number}") for number in range(30)}
            rows.append(f"team/{split}\t{Repo.create(folder / 'team' / split).commit(files)}\t{split}")
    (folder / "corpus.tsv").write_text("\n".join(rows))
    prepare.main([str(folder / "corpus.tsv"), str(folder), str(folder / "cache")])
    return folder / "cache"


def train_to(cache, checkpoint, steps, *options):
    train.main([str(cache), str(checkpoint), "--steps", str(steps), *SMALL, *options])
    return Checkpoint.load(checkpoint)


def test_the_corpus_leaves_out_tests_excluded_files_and_near_copies(repo):
    own = invented_class(1)
    commit = repo.commit(
        {
            "A.java": own,
            "Copy.java": "// Another header\n" + own.replace("class A", "class Copy"),
            "Listed.java": invented_class(2),
            "src/test/B.java": invented_class(3),
            "C.java": invented_class(4),
        }
    )
    project = Project("a/b", commit, "train", repo.path)
    assert len(list(clean_files(project, {("a/b", "Listed.java")}, DuplicateFilter(), 10**6))) == 2
    assert len(list(clean_files(project, set(), DuplicateFilter(), 1))) == 1


def test_training_learns_and_a_resumed_run_ends_where_an_unbroken_one_does(cache, tmp_path):
    unbroken = train_to(cache, tmp_path / "unbroken.pt", 6, "--rate", "10")
    early = train_to(cache, tmp_path / "resumed.pt", 2, "--rate", "10")
    resumed = train_to(cache, tmp_path / "resumed.pt", 6, "--rate", "10")
    assert (resumed.step, resumed.seen) == (unbroken.step, unbroken.seen)
    torch.testing.assert_close(resumed.weights, unbroken.weights, rtol=0, atol=0)
    dev = Batches(cache / "dev.npz", seed=0)
    assert sum(train.measure(LineNetwork.of(resumed), dev, 1)) < sum(
        train.measure(LineNetwork.of(early), dev, 1)
    )


def test_several_workers_share_a_run(cache, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*launch, "-m", "jitreview_training.train", cache, "run.pt", "--steps", "1", *SMALL]
    run(
        command,
        tmp_path,
        CUDA_VISIBLE_DEVICES="",
        GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
    )
    assert Checkpoint.load(tmp_path / "run.pt").seen == 2 * BATCHES_A_STEP * WINDOWS * 256


def ledger_inputs(model, length=None):
    words = JavaFile(LEDGER).words
    text, glue = words.text[:length], words.glue[:length]
    return model.window_inputs(text, glue, range(0, len(text), 2))[1]


def torch_odds(network, inputs):
    with torch.no_grad():
        return [odds[0].numpy() for odds in network(**{name: torch.tensor(a) for name, a in inputs.items()})]


def test_no_answer_can_see_itself():
    network, inputs = LineNetwork.of(export.import_weights(SHIPPED)), ledger_inputs(shipped_line_model())
    before = torch_odds(network, inputs)
    for kind, name in enumerate(("words", "glue")):
        for question in (0, 31, len(before[0]) - 1):
            changed = inputs | {name: inputs[name].copy()}
            changed[name][0, 2 * question] += 1
            after = torch_odds(network, changed)[kind]
            np.testing.assert_allclose(after[question], before[kind][question], atol=1e-6)
            assert np.abs(after - before[kind]).max() > 1e-4


def test_the_int8_export_agrees_with_torch_and_can_warm_start_training(tmp_path):
    shipped = export.import_weights(SHIPPED)
    # Off the grid of the last export, so that this one has real rounding to do.
    torch.manual_seed(0)
    shipped.weights = {name: w * (1 + 0.02 * torch.randn_like(w)) for name, w in shipped.weights.items()}
    export.export(shipped, SHIPPED, tmp_path)
    exported, reread = LineModel(tmp_path), export.import_weights(tmp_path)
    assert reread.seen == shipped.seen
    for length in (None, 37):
        inputs = ledger_inputs(exported, length)
        exact = torch_odds(LineNetwork.of(shipped), inputs)
        for approximate in (exported.odds(inputs), torch_odds(LineNetwork.of(reread), inputs)):
            for ours, theirs in zip(exact[:2], approximate[:2], strict=True):
                assert np.abs(ours - theirs).sum(1).mean() / 2 < 0.03
                assert (ours.argmax(1) == theirs.argmax(1)).mean() > 0.9
            assert np.abs(exact[2] - approximate[2]).mean() < 0.05 < exact[2].std()


def test_a_warm_start_goes_on_from_the_shipped_model(cache, tmp_path):
    corpus = cache.parent
    prepare.main([str(corpus / "corpus.tsv"), str(corpus), str(tmp_path), "--vocabulary", str(SHIPPED)])
    assert json.loads((tmp_path / "vocabulary.json").read_bytes())["glue"][1:3] == ["", "("]
    continued = train_to(tmp_path, tmp_path / "run.pt", 1, "--warm-start", str(SHIPPED))
    shipped = export.import_weights(SHIPPED)
    assert continued.seen > shipped.seen
    torch.testing.assert_close(continued.weights, shipped.weights, rtol=0, atol=0.01)


def test_the_name_model_learns_to_copy_and_its_export_agrees_with_torch(cache, tmp_path):
    corpus, names, saved = cache.parent, tmp_path / "names", tmp_path / "name.pt"
    name_data.main([str(corpus / "corpus.tsv"), str(corpus), str(names)])
    name_train.main([str(names), str(saved), "--steps", "40", "--rate", "8", *SMALL[:4], *SMALL[5:]])
    name_export.main([str(names), str(saved), str(tmp_path / "model")])

    model, network = NameModel(tmp_path / "model"), NameNetwork.of(Checkpoint.load(saved))
    method = next(named_methods(JavaFile(invented_class("unseen").replace("A {", "A { " + ZEBRA).encode())))
    items = [item for context in CONTEXTS.values() for item in context(method)]
    assert Impression(model, items).propose(1)[0].parts == ("set", "zebra")

    numbering = Numbering(model.known)
    numbers, name = torch.tensor(numbering.items(items)).long()[None], numbering.name(("set", "zebra"))[:3]
    memory = network.read(numbers, numbers[0, :, FIRST_SLOT:], torch.arange(len(items))[None])
    odds = network.spell(numbers, memory, torch.tensor([[END, *name[:-1]]]))[0, range(3), name]
    exported = np.exp(np.negative(Impression(model, items).judge(("set", "zebra")).surprisal))
    assert exported == pytest.approx(odds.tolist(), abs=0.05)
    warm = name_export.import_weights(tmp_path / "model").weights
    assert max((warm[key] - value).abs().max() for key, value in network.named_parameters()) < 0.1
