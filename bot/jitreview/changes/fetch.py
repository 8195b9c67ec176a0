"""Brings commits into a clone as objects only: no branch moves and nothing is checked out."""

import os
from collections.abc import Iterable

from jitreview.changes.git import GitError, Repository
from jitreview.changes.listing import present
from jitreview.errors import Failure

REMOTE = "origin"
_FETCH = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "maintenance.auto=false", "fetch"),
    *("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"),
)


def fetch_commits(repository: Repository, commits: Iterable[str]) -> None:
    """A shallow clone gets them without their history. A full clone stays full."""
    wanted = set(commits)
    if missing := wanted - present(repository, wanted):
        _fetch(repository, missing, if_shallow="--depth=1")


def fetch_history(repository: Repository, commits: Iterable[str]) -> None:
    _fetch(repository, set(commits), if_shallow="--unshallow")


def default_branch_tip(repository: Repository) -> str:
    return repository.text("ls-remote", "--exit-code", REMOTE, "HEAD").split()[0]


def _fetch(repository: Repository, commits: set[str], if_shallow: str) -> None:
    depth = [if_shallow] if repository.text("rev-parse", "--is-shallow-repository") == "true" else []
    try:
        repository.run(*_FETCH, *depth, REMOTE, *sorted(commits))
    except GitError as error:
        named = ", ".join(commit[:10] for commit in sorted(commits))
        raise Failure(f"cannot fetch {named} from {REMOTE}: {error}") from error
