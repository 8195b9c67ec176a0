"""Puts jitreview's lines into a repository's pre-commit hook, and takes them out."""

import os
import re
import shlex
import sys
from importlib.resources import files
from pathlib import Path

from jitreview.changes.git import Repository
from jitreview.errors import Failure, UsageError

_SHEBANG = b"#!/bin/sh\n"
# Lines that someone has added around ours are theirs, and stay.
_OUR_LINES = re.compile(rb"^# >>> jitreview\b.*?^# <<< jitreview\r?\n?", re.MULTILINE | re.DOTALL)


def hook_path(repository: Repository) -> Path:
    # Not resolved: the hook may be a link, to be left as it is.
    return Path(os.path.normpath(repository.git_path("hooks") / "pre-commit"))


def _our_lines() -> bytes:
    script = files("jitreview_hooks").joinpath("pre-commit").read_bytes().replace(b"\r\n", b"\n")
    # Graphical git clients often start hooks without the user's PATH.
    python = os.fsencode(shlex.quote(Path(sys.executable).as_posix()))
    return script.removeprefix(_SHEBANG).replace(b"jitreview_python=\n", b"jitreview_python=%b\n" % python)


def _read(hook: Path) -> bytes:
    return hook.read_bytes() if hook.is_file() else b""


def _write(hook: Path, script: bytes) -> None:
    target = hook.resolve()
    partial = target.with_name(f"{target.name}.jitreview-{os.getpid()}")
    partial.write_bytes(script)
    partial.chmod(0o755)
    partial.replace(target)


def install(hook: Path) -> None:
    try:
        script, found = _OUR_LINES.subn(lambda _: _our_lines(), _read(hook))
        if not found and os.path.lexists(hook):
            raise UsageError(
                f"{hook} is someone else's hook and stays as it is; "
                "add the line `jitreview hook` to it, or to your hook manager's settings"
            )
        hook.parent.mkdir(parents=True, exist_ok=True)
        _write(hook, script or _SHEBANG + _our_lines())
    except OSError as error:
        raise Failure(f"cannot write {hook}: {error.strerror}") from error


def uninstall(hook: Path) -> bool:
    """Whether there was anything to remove."""
    try:
        script, found = _OUR_LINES.subn(b"", _read(hook))
        if found and script.strip() == _SHEBANG.strip() and not hook.is_symlink():
            hook.unlink()
        elif found:
            _write(hook, script)
    except OSError as error:
        raise Failure(f"cannot change {hook}: {error.strerror}") from error
    return bool(found)
