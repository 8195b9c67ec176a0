"""A contradiction, the model's doubt and the vetoes, taken together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from jitreview.names import contradictions
from jitreview.names.claims import Claim
from jitreview.names.contradictions import Contradiction
from jitreview.names.spelling import spell
from jitreview.names.vetoes import is_explained_by_javadoc, veto

if TYPE_CHECKING:
    from jitreview.names.consistency import Doubt


class Objection(NamedTuple):
    sentence: str
    is_inline: bool
    # None if every name that comes to mind is taken.
    better: str | None
    # How far the score lies above its threshold, in log-odds.
    margin: float


def doubted(claim: Claim) -> "tuple[Doubt, Contradiction, bool] | None":
    """With the strongest contradiction, and whether that is plain. Most names never reach the model."""
    if not claim.unfounded or is_explained_by_javadoc(claim):
        return None
    from jitreview.names.consistency import doubt_about

    if doubt := doubt_about(claim):
        for test in (*contradictions.PLAIN, *contradictions.WEAK):
            is_plain = test in contradictions.PLAIN
            for proposal in doubt.proposals[: 1 if is_plain else None]:
                if found := test(claim, proposal.parts):
                    return doubt, found, is_plain
    return None


def objection_to(claim: Claim) -> Objection | None:
    if veto(claim):
        return None
    for test in contradictions.CERTAIN:
        if found := test(claim):
            return Objection(found.sentence, found.is_stark, next(_free_names(claim, found, None), None), 2.0)
    if not (case := doubted(claim)):
        return None
    from jitreview.names.consistency import shipped_consistency

    (doubt, found, is_plain), consistency = case, shipped_consistency()
    margin = consistency.score(doubt) - (consistency.plain if is_plain else consistency.weak)
    better = next(_free_names(claim, found, doubt), None)
    return Objection(found.sentence, found.is_stark, better, margin) if margin >= 0 else None


def _free_names(claim: Claim, found: Contradiction, doubt: "Doubt | None") -> Iterator[str]:
    method = claim.method
    names = [spell(found.better, [method.name])] if found.better else []
    if doubt and not names:
        from jitreview.names.suggesting import spelled

        names = [suggestion.name for suggestion in spelled(method, doubt.proposals)]
    taken = {other.name for other in method.around.methods[method.owner]}
    return (name for name in names if name not in taken)
