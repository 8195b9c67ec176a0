"""`pr --dry-run`: reads the pull request, and prints each write instead of making it."""

from collections.abc import Callable

from github.PullRequest import ReviewComment

from jitreview.github.pull import Comment, Draft, Pull, Thread
from jitreview.github.runner import print_verbatim


class Rehearsal(Pull):
    def create_review(
        self, head: str, body: str, comments: list[ReviewComment], still_wanted: Callable[[], bool]
    ) -> None:
        print_verbatim(f"would post a review of {head[:10]}", body)
        for comment in comments:
            print_verbatim(f"would comment on {comment['path']}:{comment['line']}", comment["body"])

    def create_summary(self, body: str, still_wanted: Callable[[], bool]) -> None:
        print_verbatim("would post the summary", body)

    def edit_summary(self, summary: Comment, body: str) -> None:
        print_verbatim("would edit the summary", body)

    def edit_thread(self, thread: Thread, body: str) -> None:
        print_verbatim(f"would edit {thread.url}", body)

    def resolve(self, thread: Thread) -> None:
        print_verbatim(f"would resolve {thread.url}")

    def delete(self, draft: Draft) -> None:
        print_verbatim("would delete the pending review that an earlier run left")
