"""The JSON report. docs/output.md describes its fields."""

import json
from collections.abc import Sequence

from jitreview.results import Finding, Fix, Location, NamedMethod, RankedLine, Review, Skipped, Touched

SCHEMA = 1


def render(review: Review, **more: object) -> str:
    """One line of ASCII, which survives any pipe and any path."""
    risk = review.risk and {"probability": round(review.risk.probability, 4), "reasons": review.risk.reasons}
    return json.dumps(
        {
            "schema": SCHEMA,
            "base": review.base,
            "head": review.head,
            **more,
            "risk": risk,
            "lines": [_line(line) for line in review.lines],
            "findings": [_finding(finding) for finding in review.findings],
            "skipped": [entry._asdict() for entry in review.skipped],
            "touched": [_touched(entry) for entry in review.touched],
        }
    )


def render_names(methods: Sequence[NamedMethod], skipped: Sequence[Skipped]) -> str:
    def entry(method: NamedMethod) -> dict[str, object]:
        suggestions = [{"name": name, "probability": round(odds, 4)} for name, odds in method.suggestions]
        return method._asdict() | {"suggestions": suggestions}

    return json.dumps(
        {"schema": SCHEMA, "methods": [*map(entry, methods)], "skipped": [it._asdict() for it in skipped]}
    )


def _line(line: RankedLine) -> dict[str, object]:
    surprise = {"token": line.excerpt.marked, "expected": line.expected} if line.expected else None
    return {"path": line.path, "line": line.line, "score": round(line.score, 6), "surprise": surprise}


def _finding(finding: Finding) -> dict[str, object]:
    fields = {name: value for name, value in finding._asdict().items() if name != "excerpt"}
    return fields | {
        "confidence": round(finding.confidence, 4),
        "fix": finding.fix and _fix(finding.fix),
        "related": [_location(place) for place in finding.related],
    }


def _fix(fix: Fix) -> dict[str, object]:
    return {
        "line": fix.line,
        "end_line": fix.end_line,
        "replacement": fix.replacement.decode(errors="replace"),
    }


def _location(place: Location | None) -> dict[str, object] | None:
    return place._asdict() if place else None


def _touched(entry: Touched) -> dict[str, object]:
    return entry._asdict() | {"old": _location(entry.old), "new": _location(entry.new)}
