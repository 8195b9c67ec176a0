"""The report as SARIF 2.1.0."""

import json
import os
from contextlib import suppress
from urllib.parse import quote

from jitreview import __version__
from jitreview.report.escaping import prose
from jitreview.results import Finding, Review
from jitreview.rules import RULES
from jitreview.wording import printable

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

# In a message, braces would be placeholders and brackets would be links.
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_BRACKETS = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})


def render(review: Review) -> str:
    # A scan adds every line, so there each finding keeps its own.
    added = {(line.path, line.line) for line in review.lines} if review.base else set()
    rules = [
        {"id": rule, "shortDescription": _message(sentence), "help": _message(sentence)}
        for rule, sentence in RULES.items()
    ]
    skipped = [
        {"level": "note", "message": _message(f"skipped: {reason}"), "locations": [_location(path)]}
        for path, reason in review.skipped
    ]
    run = {
        "tool": {"driver": {"name": "jitreview", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": skipped}],
        "results": [_result(finding, added) for finding in review.findings],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(finding: Finding, added: set[tuple[str, int]]) -> dict[str, object]:
    # GitHub shows an alert on a pull request only if all of its lines are in the diff.
    lines = range(finding.line, finding.end_line + 1)
    line = next((line for line in lines if (finding.path, line) in added), finding.line)
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": "warning" if finding.placement == "inline" else "note",
        "rank": round(100 * finding.confidence, 2),
        "message": _message(finding.message),
        "locations": [_location(finding.path, startLine=line)],
        "relatedLocations": [
            {"id": number, **_location(place.path, startLine=place.line, endLine=place.end_line)}
            for number, place in enumerate(finding.related, 1)
        ],
        "partialFingerprints": {"jitreview/v1": finding.fingerprint},
    }
    if fix := finding.fix:
        # SARIF's text is Unicode, so a fix in another encoding cannot be given as text.
        with suppress(UnicodeDecodeError):
            replacement = {
                "deletedRegion": {"startLine": fix.line, "endLine": fix.end_line},
                "insertedContent": {"text": fix.replacement.decode()},
            }
            change = {"artifactLocation": _artifact(finding.path), "replacements": [replacement]}
            result["fixes"] = [{"artifactChanges": [change]}]
    return result


def _message(text: str) -> dict[str, str]:
    return {
        "text": printable(text).translate(_BRACKETS | _BRACES),
        "markdown": prose(text).translate(_BRACES),
    }


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}


def _location(path: str, **region: int) -> dict[str, object]:
    return {
        "physicalLocation": {"artifactLocation": _artifact(path), **({"region": region} if region else {})}
    }
