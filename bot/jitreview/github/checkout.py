"""Finds an event's change in whatever `actions/checkout` left, usually one test merge without parents."""

import os
from base64 import b64encode
from pathlib import Path

from jitreview.changes.attributes import read_marks
from jitreview.changes.change import Change, between
from jitreview.changes.fetch import default_branch_tip, fetch_commits, fetch_history
from jitreview.changes.git import Repository
from jitreview.changes.history import merge_base
from jitreview.errors import UsageError
from jitreview.github.api import Api, ApiError
from jitreview.github.event import Event, Server


def open_checkout(server: Server, token: str) -> Repository:
    """Git gets the token in its environment, which keeps it out of files, addresses and process lists."""
    # In a container job the checkout belongs to another user.
    settings = [("safe.directory", Path.cwd().as_posix())]
    if token:
        header = f"http.{server.url}/.extraheader"
        credentials = b64encode(f"x-access-token:{token}".encode()).decode()
        # The empty value drops the header that the checkout may have left: GitHub refuses two.
        settings += [(header, ""), (header, f"Authorization: Basic {credentials}")]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_TERMINAL_PROMPT": "0"}
    for number, (key, value) in enumerate(settings, first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        return Repository(environment=environment)
    except UsageError as error:
        raise UsageError(f"{error}; run actions/checkout first") from error


def change_of(event: Event, repository: Repository, api: Api) -> Change:
    if not event.head or not event.trusted:
        return Change(event.base, None, [], [], {})
    base = event.base or default_branch_tip(repository)
    try:
        start = api.merge_base(base, event.head)
    except ApiError:
        # Slower, but the findings can then still be shown in the run.
        fetch_history(repository, [base, event.head])
        start = merge_base(repository, base, event.head)
    fetch_commits(repository, [start, event.head, event.trusted])
    change = between(repository, start, event.head)
    # Otherwise a pull request could hide its files by calling them generated.
    return change._replace(marks=read_marks(repository, [file.path for file in change.files], event.trusted))
