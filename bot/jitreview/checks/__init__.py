"""One module a rule. A check sees a parsed file and returns findings; it knows nothing of git or output."""

from collections.abc import Iterable
from importlib import import_module

from jitreview.changed_file import ChangedFile
from jitreview.reading import Reading
from jitreview.results import Finding


def run_check(rule: str, file: ChangedFile, reading: Reading) -> Iterable[Finding]:
    findings: Iterable[Finding] = import_module(f"{__name__}.{rule.replace('-', '_')}").check(file, reading)
    return findings
