"""A pretrained causal model, which gives a second opinion on a few edits. It needs the `deep` extra."""

import os
from collections.abc import Sequence
from copy import deepcopy
from threading import Lock

from jitreview.errors import Failure

MOST_TOKENS_BEFORE = 192
MOST_TOKENS_SCORED = 128


class DeepModel:
    def __init__(self, name: str, *, may_download: bool) -> None:
        """`name` is a name on the Hugging Face hub, or a folder."""
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        try:
            import torch
            import transformers
        except ImportError as error:
            raise Failure("it needs the `deep` extra") from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safely = {"trust_remote_code": False, "local_files_only": not may_download}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
            self._network = transformers.AutoModelForCausalLM.from_pretrained(
                name, use_safetensors=True, dtype=torch.float32, **safely
            )
        except Exception as error:
            cause = next(iter(str(error).splitlines()), repr(error))[:200]
            raise Failure(
                f"cannot load {name}: {cause}"
                if may_download
                else f"{name} is not on this machine, and a hook never downloads"
            ) from error
        self.name, self._lock = name, Lock()

    def surprisals(self, before: str, endings: Sequence[str]) -> list[float]:
        """The nats of each ending after the same text, which is read only once."""
        import torch

        def numbers(text: str) -> list[int]:
            return list(self._tokenizer(text, add_special_tokens=False)["input_ids"])

        with self._lock, torch.inference_mode():
            start = numbers(before or "\n")[-MOST_TOKENS_BEFORE:]
            read = self._network(torch.tensor([start]), use_cache=True, logits_to_keep=1)
            found = []
            for ending in (torch.tensor(numbers(text)[:MOST_TOKENS_SCORED]) for text in endings):
                following = self._network(ending[None], past_key_values=deepcopy(read.past_key_values))
                logits = torch.cat([read.logits[0, -1:], following.logits[0, :-1]])
                found.append(torch.nn.functional.cross_entropy(logits, ending, reduction="sum").item())
            return found
