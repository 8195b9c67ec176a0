"""The learned score of how badly a name fits its method."""

import json
import math
from typing import Any, NamedTuple

import numpy as np

from jitreview.inference.name_model import SHIPPED, Proposal
from jitreview.inference.runtime import loaded_once, open_session
from jitreview.names.claims import Claim
from jitreview.names.lexicon import GIVING, QUESTIONS, is_among, is_meant_among
from jitreview.names.spelling import parts_of
from jitreview.names.suggesting import MOST_SUGGESTIONS, impression_of

TREES_FILE, THRESHOLDS_FILE = SHIPPED / "consistency.onnx", SHIPPED / "thresholds.json"
# A name that costs the model less than this fits, and spares it the search for a better one.
FITTING_NATS = 4.0


class Doubt(NamedTuple):
    proposals: list[Proposal]
    features: list[float]


def doubt_about(claim: Claim) -> Doubt | None:
    impression = impression_of(claim.method)
    surprisal, least = impression.judge(claim.parts)
    if sum(surprisal) < FITTING_NATS or not (proposals := impression.propose(MOST_SUGGESTIONS)):
        return None
    regrets = [mine - best for mine, best in zip(surprisal, least, strict=True)]
    (better, nats), named = proposals[0], frozenset(claim.parts)
    proposed = frozenset(part for proposal in proposals for part in proposal.parts)
    around = claim.method.around
    others = [other for other in around.methods[claim.method.owner] if other is not claim.method.member]
    features = [
        *(sum(surprisal), sum(surprisal) - nats, nats, surprisal[0], least[0], surprisal[-1]),
        *(max(regrets), regrets[0], max(regrets[1:]), sum(regrets) / len(regrets), min(surprisal[:-1])),
        *(len(claim.parts), len(better), len(claim.unfounded), len(claim.unfounded) / len(claim.parts)),
        sum(is_among(part, proposed) for part in claim.parts) / len(claim.parts),
        sum(is_among(part, named) for part in better) / len(better),
        sum(part in claim.shown for part in better) / len(better),
        sum(part in claim.shown for part in claim.subject) / max(1, len(claim.subject)),
        *(
            claim.verb == better[0],
            claim.verb in claim.unfounded,
            claim.verb in GIVING,
            claim.verb in QUESTIONS,
        ),
        *(claim.verb == "set", claim.is_void, claim.is_boolean, len(claim.parameters)),
        len(claim.method.places("body")),
        any(other.name == claim.name for other in others),
        *_beside_the_class(claim),
        *_by_support(claim, regrets),
        sum(is_meant_among(part, proposed) for part in claim.unfounded) / max(1, len(claim.unfounded)),
        is_meant_among(claim.verb, frozenset(it.parts[0] for it in proposals)),
        sum(math.exp(-it.nats) for it in proposals),
        claim.body.startswith(b"return"),
        claim.body.count(b";"),
    ]
    return Doubt(proposals, features)


def _beside_the_class(claim: Claim) -> list[float]:
    """Whether what the name speaks of is there, but in a field that the method leaves alone."""
    method, missing = claim.method, claim.unfounded
    fields = [parts_of(field.name.encode()) for field in method.around.fields[method.owner]]
    named = frozenset(part for parts in fields for part in parts)
    owner = frozenset(parts_of(method.owner.encode()))
    return [
        any(parts in (claim.subject, claim.parts) and not claim.shown.issuperset(parts) for parts in fields),
        *(sum(is_among(part, parts) for part in missing) / max(1, len(missing)) for parts in (named, owner)),
        sum(not is_meant_among(part, claim.shown | owner) for part in missing),
    ]


def _by_support(claim: Claim, regrets: list[float]) -> list[float]:
    """A part that stands in the method and still surprises says something else than one that is absent."""
    pairs = list(zip(claim.parts, regrets, strict=False))
    return [
        max((nats for part, nats in pairs if (part in claim.unfounded) == absent), default=0)
        for absent in (True, False)
    ]


class Consistency(NamedTuple):
    trees: Any
    # The least score for a plain contradiction, and for a weak one.
    plain: float
    weak: float

    def score(self, doubt: Doubt) -> float:
        """Log-odds that the name is another method's."""
        return float(self.trees.run(None, {"features": np.array([doubt.features], np.float32)})[0][0, 0])


@loaded_once
def shipped_consistency() -> Consistency:
    return Consistency(open_session(TREES_FILE), **json.loads(THRESHOLDS_FILE.read_bytes()))
