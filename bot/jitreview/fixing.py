"""Applies fixes and renames to the work tree: to all files, or to none."""

import os
import shutil
from codecs import BOM_UTF8
from collections.abc import Container
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from jitreview.changes.git import Repository
from jitreview.changes.work_files import java_sources, other_code_mentioning
from jitreview.errors import Failure, UsageError
from jitreview.java.hierarchy import Declared, Sources
from jitreview.names.renaming import Refusal, Rename
from jitreview.results import Fix


class Rewrite(NamedTuple):
    file: Path
    old: bytes
    new: bytes


class Draft:
    """Edits not yet written. Only the bytes that they name change, so encodings and line ends stay."""

    def __init__(self, repository: Repository) -> None:
        assert repository.work_tree
        self._repository, self._top = repository, repository.work_tree
        # By path, without a byte order mark.
        self._read: dict[str, bytes] = {}
        self._edited: dict[str, bytes] = {}
        self._has_read_all = False

    def apply(self, path: str, fix: Fix) -> None:
        if path not in self._read:
            self._read[path] = (self._top / path).read_bytes().removeprefix(BOM_UTF8)
        lines = self._edited.get(path, self._read[path]).split(b"\n")
        present = b"\n".join(lines[fix.line - 1 : fix.end_line])
        if present.removesuffix(b"\r") != fix.original:
            raise Refusal(f"{path}:{fix.line} is no longer what the review saw")
        lines[fix.line - 1 : fix.end_line] = [fix.replacement + present.removeprefix(fix.original)]
        self._edited[path] = b"\n".join(lines)

    def rename(self, method: str, new: str) -> int:
        """`method` is `Class.method` or `PATH:LINE`. Gives the number of places."""
        if not self._has_read_all:
            self._read, self._has_read_all = java_sources(self._repository) | self._read, True
        texts = self._read | self._edited
        sources = Sources(texts)
        rename = Rename(sources, _find(sources, method, texts), new)
        found = rename.offsets()
        for path in (
            [] if rename.is_private else other_code_mentioning(self._repository, os.fsdecode(rename.old))
        ):
            raise Refusal(f"{path} is not Java, and has the name")
        for path, offsets in found.items():
            starts = [0, *(offset + len(rename.old) for offset in offsets)]
            self._edited[path] = rename.new.join(
                texts[path][a:b] for a, b in zip(starts, [*offsets, None], strict=True)
            )
        return sum(map(len, found.values()))

    def rewrites(self) -> dict[str, Rewrite]:
        found = {}
        for path, new in sorted(self._edited.items()):
            old = (self._top / path).read_bytes()
            if old.removeprefix(BOM_UTF8) != self._read[path]:
                raise Failure(f"{path} changed during the review; nothing was written")
            found[path] = Rewrite(self._top / path, old, old.removesuffix(self._read[path]) + new)
        return found


def _find(sources: Sources, method: str, paths: Container[str]) -> Declared:
    path, _, line = method.rpartition(":")
    if path in paths and line.isdecimal():
        unit = sources.unit(path)
        member = unit.file.member_on(int(line)) if unit.file.is_code(int(line)) else None
        members = [(unit, member)] if member else []
    else:
        units = sources.mentioning(os.fsencode(method.rpartition(".")[2]))
        members = [
            (unit, it)
            for unit in units
            for it in unit.file.members
            if f".{unit.package.decode()}.{it.symbol}".endswith(f".{method}")
        ]
    found = [
        Declared(holder, it.node)
        for unit, it in members
        if it.kind == "method"
        for holder in islice(unit.classes_around(it.node), 1)
    ]
    if not found:
        raise UsageError(f"no method {method}; name one as Class.method, or as PATH:LINE from the top folder")
    if len(found) > 1:
        raise UsageError(f"{method} is ambiguous; name one of {', '.join(it.place for it in found[:5])}")
    return found[0]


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
