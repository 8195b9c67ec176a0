"""One scale for the findings of all rules: the share of such findings that are worth acting on."""

from jitreview.results import Finding

# How many findings were worth acting on, of how many read. docs/benchmarks.md has the samples.
READINGS = {
    ("likely-slip", "inline"): (58, 65),
    ("misleading-name", "inline"): (5, 5),
    ("duplicate-code", "inline"): (35, 43),
    ("long-method", "inline"): (14, 17),
    ("duplicate-code", "summary"): (6, 20),
    ("missed-twin", "summary"): (6, 25),
    ("long-method", "summary"): (3, 20),
    ("god-class", "summary"): (3, 20),
    ("data-class", "summary"): (0, 6),
    ("misleading-name", "summary"): (1, 18),
    ("likely-slip", "summary"): (2, 50),
}
UNREAD_WORTH = 0.05
# How far a rule's own confidence moves a finding, which is enough to order those of its tier.
SPREAD = 0.1


def on_one_scale(finding: Finding) -> Finding:
    reading = READINGS.get((finding.rule, finding.placement))
    # Laplace's rule keeps a small sample away from 0 and 1.
    worth = (reading[0] + 1) / (reading[1] + 2) if reading else UNREAD_WORTH
    return finding._replace(confidence=worth * (1 + SPREAD * (finding.confidence - 0.5)))
