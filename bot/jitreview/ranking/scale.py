"""One scale for the findings of all rules: the share of such findings that are worth acting on."""

from jitreview.results import Finding

# Estimates, not fitted. docs/benchmarks.md has the few readings behind some of them.
INLINE_WORTH = 0.85
SUMMARY_WORTH = {
    "missed-twin": 0.25,
    "duplicate-code": 0.4,
    "long-method": 0.3,
    "god-class": 0.2,
    "likely-slip": 0.12,
    "misleading-name": 0.08,
    "data-class": 0.08,
    "feature-envy": 0.08,
}
# Among inline findings, a fault comes before a matter of design.
_FAULTS = ("likely-slip", "misleading-name")
FAULT_LEAD = 0.1


def on_one_scale(finding: Finding) -> Finding:
    """A rule's own confidence then only orders the findings of its tier."""
    if finding.placement == "inline":
        worth = INLINE_WORTH + FAULT_LEAD * (finding.rule in _FAULTS)
    else:
        worth = SUMMARY_WORTH[finding.rule]
    return finding._replace(confidence=worth * (0.85 + 0.15 * finding.confidence))
