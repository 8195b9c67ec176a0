"""Names for a method, as the name model would write them."""

import math

from jitreview.inference.name_model import Impression, Proposal, shipped_name_model
from jitreview.names.contexts import CONTEXTS, Method
from jitreview.names.spelling import RESERVED, spell
from jitreview.results import Suggestion

MOST_SUGGESTIONS = 3
# The model ends a name too early, so among its best a longer one gets a little back.
NATS_A_PART = 0.4


def impression_of(method: Method) -> Impression:
    model = shipped_name_model()
    return Impression(model, (item for context in model.contexts for item in CONTEXTS[context](method)))


def spelled(method: Method, proposals: list[Proposal]) -> list[Suggestion]:
    text = method.file.words.text
    near = [text[at] for at in method.file.words_in(method.member.span)[:400] if text[at] != method.name]
    weights = [math.exp(NATS_A_PART * len(parts) - nats) for parts, nats in proposals]
    scale = sum(math.exp(-nats) for _, nats in proposals) / (sum(weights) or 1)
    ranked = sorted(zip(weights, proposals, strict=True), reverse=True)
    found = (Suggestion(spell(proposal.parts, near), weight * scale) for weight, proposal in ranked)
    return [suggestion for suggestion in found if suggestion.name not in RESERVED]


def suggest(method: Method) -> list[Suggestion]:
    """Best first. They never depend on the name that the method has."""
    return spelled(method, impression_of(method).propose(MOST_SUGGESTIONS))
