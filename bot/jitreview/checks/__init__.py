"""One module a rule. A check sees a parsed file and returns findings; it knows nothing of git or output."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from jitreview.changed_file import ChangedFile
from jitreview.index.project import Project
from jitreview.reading import Reading
from jitreview.results import Finding


class Context(NamedTuple):
    """Neither does any work until a check asks it something."""

    reading: Reading
    project: Project


def run_check(rule: str, file: ChangedFile, context: Context) -> Iterator[Finding]:
    findings: Iterator[Finding] = import_module(f"{__name__}.{rule.replace('-', '_')}").check(file, context)
    return findings
