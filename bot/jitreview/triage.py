"""Decides which files of a change are reviewed, and says why the others are not."""

from jitreview.changes.change import Change, FileChange
from jitreview.java.generated import is_generated
from jitreview.paths import origin
from jitreview.results import Skipped
from jitreview.settings import SETTINGS_FILE, Settings, matches


def triage(change: Change, settings: Settings) -> tuple[list[FileChange], list[Skipped]]:
    reviewed, skipped = [], list(change.skipped)
    for file in change.files:
        if reason := _reason_to_skip(file, change.marks.get(file.path, {}), settings):
            skipped.append(Skipped(file.path, reason))
        else:
            reviewed.append(file)
    return reviewed, skipped


def _reason_to_skip(file: FileChange, marks: dict[str, bool], settings: Settings) -> str | None:
    content = file.new or file.old
    if matches(file.path, settings.exclude):
        return f"excluded in {SETTINGS_FILE}"
    if b"\0" in content[:1000]:
        return "binary, or saved as UTF-16"
    if matches(file.path, settings.include):
        return None
    # What the team says in .gitattributes, for or against, outranks a guess.
    guess = origin(file.path) or (is_generated(content) and "generated")
    return next((name for name in ("generated", "vendored") if marks.get(name, name == guess)), None)
