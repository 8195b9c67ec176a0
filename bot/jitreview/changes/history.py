"""Commits, their parents, and ranges of them."""

from typing import NamedTuple

from jitreview.changes.git import GitError, Repository
from jitreview.errors import Failure, UsageError


class Commit(NamedTuple):
    id: str
    parents: list[str]
    subject: str


def read_commit(repository: Repository, revision: str) -> Commit:
    # The object itself is read because a shallow clone hides the parents of its oldest commits.
    commit = repository.commit_id(revision)
    header, _, message = (repository.read(commit) or b"").partition(b"\n\n")
    parents = [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]
    return Commit(commit, parents, message.partition(b"\n")[0].decode(errors="replace"))


def list_commits(repository: Repository, revisions: str, most: int | None) -> list[str]:
    for end in revisions.replace("...", "..").split(".."):
        repository.commit_id(end or "HEAD")
    limit = [] if most is None else [f"--max-count={most}"]
    try:
        return repository.text("rev-list", *limit, "--end-of-options", revisions, "--").split()
    except GitError as error:
        raise UsageError(f"cannot list the commits of '{revisions}': {error}") from error


def merge_base(repository: Repository, one: str, other: str) -> str:
    try:
        return repository.text("merge-base", one, other)
    except GitError as error:
        raise Failure(
            f"{one[:10]} and {other[:10]} share no history here; if the clone is shallow, deepen it"
        ) from error


def commits_being_merged(repository: Repository) -> list[str]:
    merge_head = repository.git_path("MERGE_HEAD")
    return merge_head.read_text(encoding="ascii").split() if merge_head.exists() else []
