"""A change as the rest of jitreview sees it, and the ways to choose one."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jitreview.changes.attributes import read_marks
from jitreview.changes.diff import ALL_JAVA, LARGEST_FILE, MISSING, TOO_LARGE, FileDiff, Hunk, diff
from jitreview.changes.git import Repository
from jitreview.changes.history import Commit, commits_being_merged, merge_base, read_commit
from jitreview.errors import Failure, UsageError
from jitreview.results import Skipped

NOT_A_FILE = "a link or a submodule, not a file"


class FileChange(NamedTuple):
    """Contents are the file's bytes without a byte order mark; the side that does not exist is empty."""

    path: str
    old_path: str | None
    old: bytes
    new: bytes
    hunks: list[Hunk]

    def lines_added(self) -> int:
        return sum(len(hunk.added) for hunk in self.hunks)


class Change(NamedTuple):
    base: str | None
    head: str | None
    files: list[FileChange]
    skipped: list[Skipped]
    # See `read_marks`.
    marks: dict[str, dict[str, bool]]
    # Whole files read as if they were new: there is no edit whose risk could be judged.
    is_scan: bool = False


def staged(repository: Repository) -> Change:
    return _compare(repository, _next_parents(repository), None, ("diff-index", "--cached"))


def work_tree(repository: Repository) -> Change:
    """All that `git add --all` would stage, on top of what is staged."""
    change = _compare(repository, _next_parents(repository), None, ("diff-index",), on_disk=True)
    return _with_whole_files(repository, change, _list_files(repository, ALL_JAVA, "--others"))


def of_commit(repository: Repository, commit: Commit) -> Change:
    if not all(map(repository.find, commit.parents)):
        raise Failure(
            f"the parent of {commit.id[:10]} is not in this shallow clone; run `git fetch --deepen=1`"
        )
    return _compare(repository, commit.parents, commit.id)


def between(repository: Repository, base: str, head: str) -> Change:
    return _compare(repository, [repository.commit_id(base)], repository.commit_id(head))


def of_revisions(repository: Repository, revisions: str) -> Change:
    """`REV`, `A..B` or `A...B`; the ranges mean what they mean to `git diff`."""
    for dots in ("...", ".."):
        if dots in revisions:
            base, head = (repository.commit_id(end or "HEAD") for end in revisions.split(dots, 1))
            return between(repository, merge_base(repository, base, head) if dots == "..." else base, head)
    return of_commit(repository, read_commit(repository, revisions))


def whole_files(repository: Repository, paths: Sequence[str], revision: str | None) -> Change:
    """The Java files at or under `paths`, which are relative to the current folder."""
    named = {path: _from_top(repository, path) for path in paths}
    pathspecs = [_pathspec(path) for path in named.values()] or list(ALL_JAVA)
    if revision is not None:
        head = repository.commit_id(revision)
        for given, path in named.items():
            if path and not repository.run("--literal-pathspecs", "ls-tree", "--full-tree", head, "--", path):
                raise UsageError(f"no such path in {revision}: {given}")
        return _compare(repository, [], head, pathspecs=pathspecs)._replace(is_scan=True)

    top = _require_work_tree(repository)
    for given, path in named.items():
        if not os.path.lexists(top / path):
            raise UsageError(f"no such path: {given}")
    # A file that is asked for by name is read even if git ignores it.
    asked = [path for path in named.values() if path and not (top / path).is_dir()]
    others = [Skipped(path, "not a Java file") for path in asked if not path.endswith(".java")]
    found = [*_list_files(repository, pathspecs, "--cached", "--others"), *asked]
    present = [path for path in found if path.endswith(".java") and os.path.lexists(top / path)]
    return _with_whole_files(repository, Change(None, None, [], others, {}, is_scan=True), present)


def _require_work_tree(repository: Repository) -> Path:
    if repository.work_tree is None:
        raise UsageError("there is no work tree here; name a revision")
    return repository.work_tree


def _next_parents(repository: Repository) -> list[str]:
    _require_work_tree(repository)
    head = repository.find("HEAD")
    return [head, *commits_being_merged(repository)] if head else []


def _from_top(repository: Repository, given: str) -> str:
    path = Path(os.path.normpath(repository.folder / given))
    try:
        inside = (path.parent.resolve() / path.name).relative_to(repository.work_tree or repository.folder)
    except ValueError:
        raise UsageError(f"{given} is outside the repository") from None
    return "/".join(inside.parts)


def _pathspec(path: str) -> str:
    if path.endswith(".java"):
        return f":(top,literal){path}"
    folder = re.sub(r"[\\*?\[]", r"\\\g<0>", path)
    return f":(top){folder}/*.java" if path else ALL_JAVA[0]


def _list_files(repository: Repository, pathspecs: Sequence[str], *kinds: str) -> list[str]:
    listed = repository.run("ls-files", "-z", "--full-name", "--exclude-standard", *kinds, "--", *pathspecs)
    return os.fsdecode(listed).split("\0")[:-1]


def _compare(
    repository: Repository,
    parents: list[str],
    head: str | None,
    command: Sequence[str] = ("diff-tree", "-r"),
    pathspecs: Sequence[str] = ALL_JAVA,
    on_disk: bool = False,
) -> Change:
    def against(parent: str) -> tuple[list[FileDiff], list[Skipped]]:
        return diff(repository, [*command, parent, *filter(None, [head])], pathspecs)

    diffs, skipped = against(parents[0] if parents else repository.empty_tree)
    for parent in parents[1:]:
        others, unread = against(parent)
        skipped += [file for file in unread if any(file.path == mine.new_path for mine in diffs)]
        diffs = _new_to_both(diffs, others)

    files = []
    for file in diffs:
        path = file.path
        try:
            if not file.is_regular_file:
                raise Failure(NOT_A_FILE)
            old = _read_blob(repository, file.old_blob) if file.old_path else b""
            new = b""
            if file.new_path:
                new = _read_file(repository, path) if on_disk else _read_blob(repository, file.new_blob)
            files.append(FileChange(path, file.old_path, old, new, file.hunks))
        except Failure as cause:
            skipped.append(Skipped(path, str(cause)))
    marks = read_marks(repository, [file.path for file in files], head)
    return Change(parents[0] if parents else None, head, files, skipped, marks)


def _new_to_both(diffs: list[FileDiff], others: list[FileDiff]) -> list[FileDiff]:
    """A merge's own work is what none of its parents has."""
    new_to_other = {file.new_path: {line for hunk in file.hunks for line in hunk.added} for file in others}
    kept = []
    for file in diffs:
        hunks: list[Hunk] = []
        for removed, added in file.hunks:
            for line in sorted(new_to_other.get(file.new_path, set()).intersection(added)):
                start = hunks.pop().added.start if hunks and hunks[-1].added.stop == line else line
                hunks.append(Hunk(removed, range(start, line + 1)))
        if hunks:
            kept.append(file._replace(hunks=hunks))
    return kept


def _with_whole_files(repository: Repository, change: Change, paths: list[str]) -> Change:
    # A file that was taken out of the index but left on disk is listed both as removed and as untracked.
    whole = dict.fromkeys(sorted(paths))
    files, skipped = [file for file in change.files if file.path not in whole], list(change.skipped)
    for path in whole:
        try:
            content = _read_file(repository, path)
        except Failure as cause:
            skipped.append(Skipped(path, str(cause)))
            continue
        lines = content.count(b"\n") + (not content.endswith(b"\n"))
        files.append(FileChange(path, None, b"", content, [Hunk(range(1, 1), range(1, lines + 1))]))
    marks = change.marks | read_marks(repository, list(whole), None)
    return change._replace(files=files, skipped=skipped, marks=marks)


def _read_blob(repository: Repository, blob: str) -> bytes:
    content = repository.read(blob)
    if content is None:
        raise Failure(MISSING)
    return content.removeprefix(BOM_UTF8)


def _read_file(repository: Repository, path: str) -> bytes:
    file = _require_work_tree(repository) / path
    try:
        if file.is_symlink() or not file.is_file():
            raise Failure(NOT_A_FILE)
        if file.stat().st_size > LARGEST_FILE:
            raise Failure(TOO_LARGE)
        return file.read_bytes().removeprefix(BOM_UTF8)
    except OSError as error:
        raise Failure(f"cannot be read: {error.strerror}") from error
