"""One module a rule. A check sees a parsed file and returns findings; it knows nothing of git or output."""

from collections.abc import Iterable
from importlib import import_module

from jitreview.changed_file import ChangedFile
from jitreview.index.project import Project
from jitreview.reading import Reading
from jitreview.results import Finding

# The modules whose `check` looks at the rest of the project, by the rule that they report.
PROJECT_CHECKS = {
    "misleading-name": "misleading_name",
    "duplicate-code": "duplicate_code",
    "missed-twin": "missed_twin",
    "likely-slip": "pasted_slip",
}


def run_check(rule: str, file: ChangedFile, reading: Reading) -> Iterable[Finding]:
    module = rule.replace("-", "_")
    if module in PROJECT_CHECKS.values():
        return ()
    findings: Iterable[Finding] = import_module(f"{__name__}.{module}").check(file, reading)
    return findings


def run_project_check(rule: str, file: ChangedFile, project: Project) -> list[Finding]:
    return list(import_module(f"{__name__}.{PROJECT_CHECKS[rule]}").check(file, project))
