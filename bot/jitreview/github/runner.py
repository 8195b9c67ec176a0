"""Speaks to the workflow's runner, which needs no permission: annotations, the step summary and outputs."""

import os
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from jitreview.errors import Failure
from jitreview.report.markdown import one_line_fix
from jitreview.results import Finding
from jitreview.settings import Settings
from jitreview.wording import printable

# The runner drops a step summary over 1 MiB, and shows ten annotations of each level.
STEP_SUMMARY_BYTES = 1_000_000
ANNOTATIONS_PER_LEVEL = 10

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotate(notes: Sequence[str], findings: Sequence[Finding], settings: Settings) -> None:
    if notes:
        _command("notice", "\n".join(map(printable, notes)), title="jitreview")
    shown = Counter(notice=int(bool(notes)))
    for finding in findings:
        level = (
            "error"
            if settings.fails_on(finding)
            else "warning"
            if finding.placement == "inline"
            else "notice"
        )
        shown[level] += 1
        if shown[level] <= ANNOTATIONS_PER_LEVEL:
            message = printable(finding.message)
            if replacement := one_line_fix(finding):
                message += f"\nSuggested: {printable(replacement)}"
            place = {"file": printable(finding.path), "line": finding.line, "endLine": finding.end_line}
            _command(level, message, **place, title=f"jitreview {finding.rule}")


def _command(name: str, message: str, **properties: object) -> None:
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    print(f"::{name} {listed}::{message.translate(_IN_MESSAGE)}")


def print_verbatim(heading: str, text: str = "") -> None:
    """The runner obeys `::name` at the start of a line and `##[name]` anywhere in it, unless told not to."""
    shown = f"jitreview: {printable(heading)}\n{text}".strip()
    if os.environ.get("GITHUB_ACTIONS"):
        password = secrets.token_hex(16)
        shown = f"::stop-commands::{password}\n{shown}\n::{password}::"
    print(shown, end="\n\n")


def write_step_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown + "\n")


def write_outputs(outputs: Mapping[str, object]) -> None:
    _append("GITHUB_OUTPUT", "".join(f"{name}={printable(str(value))}\n" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with Path(path).open("ab") as file:
                file.write(text.encode())
        except OSError as error:
            raise Failure(f"cannot write {variable}, {path}: {error.strerror}") from error
