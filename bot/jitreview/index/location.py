"""Where indexes are kept: in the user's cache folder, one file for each repository."""

import os
import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from jitreview.changes.git import Repository

CACHE_VARIABLE = "JITREVIEW_CACHE"
# Raise this with any change to the tables, the facts or the steps' hashes.
FORMAT = 1
UNUSED_DAYS = 90


def cache_folder() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).absolute()
    # platformdirs knows these too, but importing it would take a fifth of the clone rules' time.
    variable, usual = {
        "win32": ("LOCALAPPDATA", "~/AppData/Local"),
        "darwin": ("XDG_CACHE_HOME", "~/Library/Caches"),
    }.get(sys.platform, ("XDG_CACHE_HOME", "~/.cache"))
    named = Path(os.environ.get(variable, ""))
    return (named if named.is_absolute() else Path(usual).expanduser()) / "jitreview"


def index_file(repository: Repository) -> Path | None:
    """Linked work trees share one. None if the user has no home folder."""
    name = sha256(os.fsencode(repository.git_path("objects").resolve())).hexdigest()[:16]
    try:
        return cache_folder() / f"index-{FORMAT}-{name}.sqlite"
    except RuntimeError:
        return None


def make_room(file: Path) -> None:
    """Before a new index is made, those of repositories that are long gone or unused are deleted."""
    # The index holds words of the code, which other users may have no right to.
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for other in file.parent.glob("index-*-*.sqlite"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                other.unlink()
    file.touch(mode=0o600)
