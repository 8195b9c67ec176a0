"""Decides which files of a change are reviewed, and says why the others are not."""

from itertools import accumulate

from jitreview.changes.change import Change, FileChange
from jitreview.java.generated import is_generated
from jitreview.java.words import DEEPEST_NESTING, is_nested_too_deeply
from jitreview.paths import origin
from jitreview.results import Skipped
from jitreview.settings import SETTINGS_FILE, Settings, matches

MOST_ADDED_LINES = 100_000


def triage(change: Change, settings: Settings) -> tuple[list[FileChange], list[Skipped]]:
    reviewed, skipped = [], list(change.skipped)
    for file in change.files:
        if reason := _reason_to_skip(file, change.marks.get(file.path, {}), settings):
            skipped.append(Skipped(file.path, reason))
        else:
            reviewed.append(file)
    if not change.is_scan:
        by_size = sorted(reviewed, key=FileChange.lines_added)
        totals = accumulate(map(FileChange.lines_added, by_size))
        past = {file.path for file, total in zip(by_size, totals, strict=True) if total > MOST_ADDED_LINES}
        skipped += [
            Skipped(path, f"past the limit of {MOST_ADDED_LINES:,} added lines in one change")
            for path in past
        ]
        reviewed = [file for file in reviewed if file.path not in past]
    return reviewed, skipped


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:1000]


def _reason_to_skip(file: FileChange, marks: dict[str, bool], settings: Settings) -> str | None:
    content = file.new or file.old
    if matches(file.path, settings.exclude):
        return f"excluded in {SETTINGS_FILE}"
    if is_binary(content):
        return "binary, or saved as UTF-16"
    if b"\r" in content.strip() and b"\n" not in content.strip():
        return "its lines end in a lone CR, so git sees only one"
    if any(map(is_nested_too_deeply, (file.old, file.new))):
        return f"brackets nested deeper than the limit of {DEEPEST_NESTING}"
    if matches(file.path, settings.include):
        return None
    # What the team says in .gitattributes, for or against, outranks a guess.
    guess = origin(file.path) or (is_generated(content) and "generated")
    return next((name for name in ("generated", "vendored") if marks.get(name, name == guess)), None)
