"""`--deep`, with a tiny causal model that the test trains on one file."""

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from jitreview.inference.deep_model import DeepModel
from repositories import ROOT

SLIP = (ROOT / "examples/Range.java").read_text()
MENDED = SLIP.replace("lower != null && price >", "upper != null && price >")


def believer(text, folder):
    """A model that has learned the code of `text` by heart."""
    splitter = pre_tokenizers.Whitespace()
    words = sorted({word for word, _ in splitter.pre_tokenize_str(text)} | {"?"})
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = splitter
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    network = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(words), **sizes))
    numbers = torch.tensor([tokenizer.encode(text[text.index("public") :]).ids])
    optimiser = torch.optim.Adam(network.parameters(), 5e-3)
    for _ in range(120):
        network(numbers, labels=numbers).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    network.save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def knows_the_fix(tmp_path_factory):
    return believer(MENDED, tmp_path_factory.mktemp("model"))


def test_the_second_opinion_moves_the_finding(repo, tmp_path, knows_the_fix):
    repo.stage({"Range.java": SLIP})
    (plain,) = repo.review()["findings"]
    (backed,) = repo.review("check", "--deep-model", knows_the_fix)["findings"]
    doubted = repo.review("check", "--deep-model", believer(SLIP, tmp_path / "other"))["findings"]
    assert backed["fix"] == plain["fix"]
    assert backed["confidence"] > max((finding["confidence"] for finding in doubted), default=0)


def test_reading_the_start_once_changes_no_score(knows_the_fix):
    model = DeepModel(str(knows_the_fix), may_download=False)
    endings = [" lower ; this . upper", " upper ; this . lower"]
    together = model.surprisals("this . lower =", endings)
    assert together == pytest.approx([model.surprisals("this . lower =", [it])[0] for it in endings])
    assert together[0] != pytest.approx(together[1])


def test_the_review_goes_on_without_a_model_that_cannot_be_had_and_a_hook_never_downloads(repo, tmp_path):
    repo.stage({"Range.java": SLIP})
    shown = repo.jitreview("hook", "--deep", HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path)).stdout
    assert "likely-slip" in shown and "a hook never downloads" in shown


def test_a_pickle_is_never_loaded(repo, tmp_path, knows_the_fix):
    folder = tmp_path / "pickled"
    folder.mkdir()
    for file in knows_the_fix.glob("*.json"):
        (folder / file.name).write_bytes(file.read_bytes())
    torch.save(
        transformers.AutoModelForCausalLM.from_pretrained(knows_the_fix).state_dict(),
        folder / "pytorch_model.bin",
    )
    repo.stage({"Range.java": SLIP})
    (skipped,) = repo.review("check", "--deep-model", folder)["skipped"]
    assert "no second opinion" in skipped["reason"] and "safetensors" in skipped["reason"]
