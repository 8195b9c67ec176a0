"""Applies fixes to the work tree: to all files, or to none."""

import os
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jitreview.errors import Failure
from jitreview.results import Fix


class Rewrite(NamedTuple):
    file: Path
    old: bytes
    new: bytes


def rewrite(file: Path, fixes: Iterable[Fix]) -> Rewrite:
    """Only the bytes that a fix names change, so the encoding and the line ends stay. No two may overlap."""
    old = file.read_bytes()
    mark = BOM_UTF8 if old.startswith(BOM_UTF8) else b""
    lines = old.removeprefix(mark).split(b"\n")
    for fix in sorted(fixes, reverse=True):
        present = b"\n".join(lines[fix.line - 1 : fix.end_line])
        if present.removesuffix(b"\r") != fix.original:
            raise Failure(f"{file} changed during the review; nothing was written")
        lines[fix.line - 1 : fix.end_line] = [fix.replacement + present.removeprefix(fix.original)]
    return Rewrite(file, old, mark + b"\n".join(lines))


def write_all(rewrites: list[Rewrite]) -> None:
    drafts = [change.file.with_name(f".{change.file.name}.jitreview-{os.getpid()}") for change in rewrites]
    done: list[Rewrite] = []
    try:
        # A full disk or a read-only folder shows while the drafts are written, before any file is touched.
        for change, draft in zip(rewrites, drafts, strict=True):
            draft.write_bytes(change.new)
            shutil.copymode(change.file, draft)
        for change, draft in zip(rewrites, drafts, strict=True):
            draft.replace(change.file)
            done.append(change)
    except OSError as error:
        raise Failure(f"cannot write {change.file}: {error.strerror}; nothing was changed") from error
    finally:
        for change in done if len(done) < len(rewrites) else ():
            change.file.write_bytes(change.old)
        for draft in filter(Path.is_file, drafts):
            draft.unlink()
