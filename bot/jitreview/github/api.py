"""PyGithub with retries of our own. Its own would send a review again after a 502, and post it twice."""

import time
from collections.abc import Callable
from itertools import count
from time import sleep
from typing import Any, TypeVar

from github import Auth, Github, GithubException, RateLimitExceededException
from requests import RequestException

from jitreview import __version__
from jitreview.errors import Failure
from jitreview.github.event import Server

Answer = TypeVar("Answer")

PAGE = 100
TIMEOUT_SECONDS = 30
TRIES = 3
# All the waiting of one run. Past it, showing the findings in the run is better than holding a runner.
PATIENCE_SECONDS = 200


class ApiError(Failure):
    """GitHub did not do it."""


class Forbidden(ApiError):
    """The token may not."""


class Unanswered(ApiError):
    """A server error or a time-out: a write may have landed all the same."""


class RateLimited(ApiError):
    def __init__(self, seconds: float | None) -> None:
        super().__init__("the rate limit is used up")
        self.seconds = seconds


class Api:
    def __init__(self, server: Server, token: str) -> None:
        self._client = Github(
            auth=Auth.Token(token) if token else None,
            base_url=server.api_url,
            user_agent=f"jitreview/{__version__}",
            timeout=TIMEOUT_SECONDS,
            per_page=PAGE,
            retry=None,
            lazy=True,
            # A run makes a handful of requests, one after the other: far below any limit on their pace.
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self.repository = self._client.get_repo(server.repository)
        self._waited = 0.0

    def merge_base(self, base: str, head: str) -> str:
        return self.call(lambda: self.repository.compare(base, head).merge_base_commit.sha)

    def query(self, text: str, **variables: object) -> Any:
        return self.call(lambda: self._client.requester.graphql_query(text, variables))[1]["data"]

    def mutate(self, name: str, **fields: str) -> None:
        self.call(lambda: self._client.requester.graphql_named_mutation(name, fields, "clientMutationId"))

    def call(
        self, request: Callable[[], Answer], *, still_wanted: Callable[[], bool] | None = None
    ) -> Answer:
        """A request that creates something comes with `still_wanted`, which is asked after each wait.

        Such a request is sent again only after a rate limit, the one failure that surely left nothing behind.
        """
        for attempt in count(1):
            try:
                return request()
            except GithubException as cause:
                error = _classified(cause)
            except (RequestException, ValueError) as cause:
                # Only the kind is named, since the text of such an error can quote the request.
                error = Unanswered(f"no usable answer, {type(cause).__name__}")
            if isinstance(error, RateLimited):
                seconds = 60 * attempt if error.seconds is None else error.seconds
            elif isinstance(error, Unanswered) and not still_wanted:
                seconds = attempt
            else:
                break
            if attempt == TRIES or not self.wait(seconds) or (still_wanted and not still_wanted()):
                break
        raise error

    def wait(self, seconds: float) -> bool:
        if self._waited + seconds > PATIENCE_SECONDS:
            return False
        self._waited += seconds
        sleep(seconds)
        return True


def _classified(error: GithubException) -> ApiError:
    headers = error.headers or {}
    answer = error.data if isinstance(error.data, dict) else {}
    # GraphQL answers 200 with typed errors. REST lists strings or objects, whose wording varies.
    details = [entry if isinstance(entry, dict) else {"message": entry} for entry in answer.get("errors", [])]
    kinds = {entry.get("type") for entry in details}
    said = "; ".join(str(part["message"]) for part in (answer, *details) if part.get("message"))[:300]
    cause = said if any(kinds) else f"{error.status} {said}".strip()

    retry_after, used_up = headers.get("retry-after", ""), headers.get("x-ratelimit-remaining") == "0"
    if (
        error.status == 429
        or "RATE_LIMITED" in kinds
        or isinstance(error, RateLimitExceededException)
        or (error.status == 403 and (retry_after or used_up))
    ):
        reset = headers.get("x-ratelimit-reset", "")
        if retry_after.isdecimal():
            return RateLimited(int(retry_after))
        return RateLimited(max(0, int(reset) - time.time()) + 1 if used_up and reset.isdecimal() else None)
    if error.status in (401, 403, 404) or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
        return Forbidden(cause)
    return Unanswered(cause) if error.status >= 500 else ApiError(cause)
