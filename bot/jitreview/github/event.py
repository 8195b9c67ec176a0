"""What a workflow run is about, from the standard `GITHUB_*` variables."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from jitreview.errors import UsageError

EVENTS = ("pull_request", "pull_request_target", "merge_group", "push")


class Server(NamedTuple):
    url: str
    api_url: str
    # As `owner/name`.
    repository: str

    @property
    def repository_url(self) -> str:
        return f"{self.url}/{self.repository}"


class Event(NamedTuple):
    # None if a push made the branch.
    base: str | None
    # None if a push deleted the branch.
    head: str | None
    # The commit whose settings, templates and attributes count: never one that is still to be accepted.
    trusted: str | None
    pull_number: int | None = None
    # Why GitHub may have made the token read-only, whatever the workflow asks for.
    restriction: str | None = None
    # Whether an upload to code scanning from this run would be filed under the default branch.
    on_default_branch: bool = False


def read_server() -> Server:
    url, api_url = (_variable(name).rstrip("/") for name in ("GITHUB_SERVER_URL", "GITHUB_API_URL"))
    if not all(re.match(r"https?://[^/@]+(/|$)", address) for address in (url, api_url)):
        raise UsageError("GITHUB_SERVER_URL and GITHUB_API_URL must be http(s) addresses without a user name")
    return Server(url, api_url, _variable("GITHUB_REPOSITORY"))


def read_token() -> str:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    # A library that refuses a header quotes it in its error.
    if not re.fullmatch(r"[!-~]*", token):
        raise UsageError("GITHUB_TOKEN holds characters that no token has")
    return token


def read_event() -> Event:
    name, path = _variable("GITHUB_EVENT_NAME"), _variable("GITHUB_EVENT_PATH")
    if name not in EVENTS:
        raise UsageError(f"a '{name}' event has no change to review; run on {', '.join(EVENTS)}")
    try:
        payload = json.loads(Path(path).read_bytes())
        default = f"refs/heads/{payload['repository']['default_branch']}"
        on_default_branch = name == "pull_request_target" or os.environ.get("GITHUB_REF") == default
        return _event(name, payload)._replace(on_default_branch=on_default_branch)
    except OSError as error:
        raise UsageError(f"cannot read the event in {path}: {error.strerror}") from error
    except KeyError as error:
        raise UsageError(f"{path} is not a {name} event: it lacks {error}") from error
    except (TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a {name} event: {error}") from error


def _event(name: str, payload: dict[str, Any]) -> Event:
    if name == "push":
        after = _commit(payload["after"])
        return Event(_commit(payload["before"]), after, trusted=after)
    if name == "merge_group":
        base = _commit(payload[name]["base_sha"])
        return Event(base, _commit(payload[name]["head_sha"]), trusted=base)
    pull = payload["pull_request"]
    base = _commit(pull["base"]["sha"])
    restriction = _restriction(payload) if name == "pull_request" else None
    return Event(base, _commit(pull["head"]["sha"]), base, int(pull["number"]), restriction)


def _restriction(payload: dict[str, Any]) -> str | None:
    # A fork that has been deleted is null.
    source = payload["pull_request"]["head"].get("repo") or {}
    if source.get("full_name") != payload["repository"]["full_name"]:
        return "a pull request from a fork"
    return "a run that Dependabot starts" if os.environ.get("GITHUB_ACTOR") == "dependabot[bot]" else None


def _commit(name: str) -> str | None:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name):
        raise ValueError(f"'{name}' is not a commit id")
    return name if name.strip("0") else None


def _variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise UsageError(f"{name} is not set; `pr` runs in a GitHub workflow, elsewhere use `check BASE...HEAD`")
