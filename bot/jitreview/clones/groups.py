"""Several copies of the same code, or of the same class, get one finding."""

from collections import defaultdict
from collections.abc import Sequence

from jitreview.results import Finding, Location
from jitreview.wording import count

RULE = "duplicate-code"
MOST_RELATED = 5


def one_for_each_group(findings: Sequence[Finding]) -> list[Finding]:
    """The best finding of each group speaks for it, and links to the others. Other rules' findings pass."""
    # Two copies that got the same edit would each point at the third.
    twins = {it.related[0]: it for it in reversed(findings) if it.rule == "missed-twin"}
    others = [it for it in findings if it.rule not in (RULE, "missed-twin")] + list(twins.values())
    findings = [finding for finding in findings if finding.rule == RULE]
    leaders = list(range(len(findings)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    first_with: dict[object, int] = {}
    for number, finding in enumerate(findings):
        original = finding.related[0]
        files = [(finding.path, original.path)] if finding.path != original.path else []
        for tie in (_place(finding), *finding.related, *files):
            leaders[leader(number)] = leader(first_with.setdefault(tie, number))
    groups = defaultdict(list)
    for number, finding in enumerate(findings):
        groups[leader(number)].append(finding)
    return [*others, *map(_merged, groups.values())]


def _place(finding: Finding) -> Location:
    return Location(finding.path, finding.line, finding.end_line)


def _merged(group: list[Finding]) -> Finding:
    best = max(group, key=lambda found: (found.placement == "inline", found.confidence))
    others = [finding for finding in group if finding is not best]
    if not others:
        return best
    places = (best.related[0], *(place for other in others for place in (_place(other), other.related[0])))
    related = [place for place in dict.fromkeys((*places, *best.related)) if place != _place(best)]
    message = f"{best.message} The change has {count(len(others), 'more such duplicate')}."
    return best._replace(message=message, related=tuple(related[:MOST_RELATED]))
