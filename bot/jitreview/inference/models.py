"""The models that one review uses: the shipped ones, with what the project learned and `--deep` adds."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from jitreview.errors import Failure
from jitreview.inference.line_model import SHIPPED, LineModel, shipped_line_model
from jitreview.results import Skipped
from jitreview.settings import LEARNED_FILE

if TYPE_CHECKING:
    from jitreview.inference.deep_model import DeepModel


class Models(NamedTuple):
    line: Callable[[], LineModel] = shipped_line_model
    corrections: Mapping[str, float] = {}
    deep: "DeepModel | None" = None


SHIPPED_MODELS = Models()


# The reviews of a `log` share them.
@lru_cache(maxsize=1)
def open_models(learned: bytes, deep: str, may_download: bool) -> tuple[Models, list[Skipped]]:
    """Whatever cannot be had is named, and the review goes on without it."""
    models, missing = SHIPPED_MODELS, []
    try:
        models = _with_learned(learned) if learned else models
    except Failure as cause:
        missing.append(Skipped(LEARNED_FILE, f"not used: {cause}"))
    if deep:
        from jitreview.inference.deep_model import DeepModel

        try:
            models = models._replace(deep=DeepModel(deep, may_download=may_download))
        except Failure as cause:
            missing.append(Skipped(".", f"no second opinion from --deep: {cause}"))
    return models, missing


def _with_learned(stored: bytes) -> Models:
    from jitreview.inference.learned import Learned

    weights, corrections = Learned.from_bytes(stored)
    if not weights:
        return Models(corrections=corrections)
    try:
        model = LineModel(SHIPPED, weights)
        # A wrong shape shows only when the model runs.
        model.read([b"return", b"size"], [b"", b";"], [1])
    except Exception as error:
        raise Failure("it does not fit the line model; run `jitreview learn` again") from error
    return Models(lambda: model, corrections)
