"""One pull request: what earlier runs left on it, and the writes that a run can make."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from github.PullRequest import ReviewComment

from jitreview.github.anchors import Patch, parse_patch
from jitreview.github.api import PAGE, Api
from jitreview.github.markers import Marked, read_marker

MOST_FILES_LISTED = 3000

# Only GraphQL says whether a thread is resolved, and whether a comment is by whoever holds the token.
CONVERSATION = """
query($owner: String!, $name: String!, $number: Int!,
      $comments: String, $reviews: String, $reviewThreads: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      headRefOid
      comments(first: 100, after: $comments) {
        pageInfo { hasNextPage endCursor }
        nodes { id body viewerDidAuthor }
      }
      reviews(first: 100, after: $reviews) {
        pageInfo { hasNextPage endCursor }
        nodes { id body viewerDidAuthor state }
      }
      reviewThreads(first: 100, after: $reviewThreads) {
        pageInfo { hasNextPage endCursor }
        nodes { id path isResolved comments(first: 1) { nodes { id body viewerDidAuthor state url } } }
      }
    }
  }
}
"""


class Comment(NamedTuple):
    id: str
    text: str


class Thread(NamedTuple):
    id: str
    comment: Comment
    url: str
    path: str
    rule: str
    fingerprint: str
    is_resolved: bool
    is_fixed: bool


class Draft(NamedTuple):
    """A review that was never submitted. An account can have one, and it blocks any other."""

    id: str
    is_ours: bool


class Conversation(NamedTuple):
    head: str
    summary: Comment | None
    threads: list[Thread]
    # How many submitted reviews were sent with each fingerprint.
    sent: Counter[str]
    draft: Draft | None


class Pull:
    def __init__(self, api: Api, repository: str, number: int) -> None:
        owner, _, name = repository.partition("/")
        self.api, self._identity = api, {"owner": owner, "name": name, "number": number}
        self._pull, self._issue = api.repository.get_pull(number), api.repository.get_issue(number)

    def patches(self) -> dict[str, Patch]:
        """The files that GitHub shows a diff of, and so takes comments on."""
        files = self._pull.get_files()
        patches: dict[str, Patch] = {}
        for number in range(MOST_FILES_LISTED // PAGE):
            page = self.api.call(partial(files.get_page, number))
            patches |= {file.filename: parse_patch(file.patch) for file in page if file.patch}
            if len(page) < PAGE:
                break
        return patches

    def conversation(self) -> Conversation:
        head, nodes = self._read_all_pages()
        reviews = [review for review in nodes["reviews"] if review["viewerDidAuthor"]]
        submitted = [review for review in reviews if review["state"] != "PENDING"]
        summaries = [Comment(node["id"], marked.text) for node, marked in _ours(nodes["comments"], "summary")]
        drafts = [
            Draft(review["id"], is_ours=any(_ours([review], "review")))
            for review in reviews
            if review["state"] == "PENDING"
        ]
        return Conversation(
            head,
            next(iter(summaries), None),
            list(_threads(nodes["reviewThreads"])),
            Counter(word for _, marked in _ours(submitted, "review") for word in marked.words),
            next(iter(drafts), None),
        )

    def _read_all_pages(self) -> tuple[str, dict[str, list[Any]]]:
        nodes: dict[str, list[Any]] = {"comments": [], "reviews": [], "reviewThreads": []}
        cursors: dict[str, str] = {}
        while True:
            pull = self.api.query(CONVERSATION, **self._identity, **cursors)["repository"]["pullRequest"]
            for name, found in nodes.items():
                found += filter(None, pull[name]["nodes"])
                # An empty page has no cursor, and without one its list would start over.
                if cursor := pull[name]["pageInfo"]["endCursor"]:
                    cursors[name] = cursor
            if not any(pull[name]["pageInfo"]["hasNextPage"] for name in nodes):
                return pull["headRefOid"], nodes

    def create_review(
        self, head: str, body: str, comments: list[ReviewComment], still_wanted: Callable[[], bool]
    ) -> None:
        # Without the commit GitHub assumes the newest, and without the event the review stays a draft.
        commit = self.api.repository.get_commit(head)
        self.api.call(
            lambda: self._pull.create_review(commit, body, "COMMENT", comments), still_wanted=still_wanted
        )

    def create_summary(self, body: str, still_wanted: Callable[[], bool]) -> None:
        self.api.call(lambda: self._issue.create_comment(body), still_wanted=still_wanted)

    def edit_summary(self, summary: Comment, body: str) -> None:
        self.api.mutate("updateIssueComment", id=summary.id, body=body)

    def edit_thread(self, thread: Thread, body: str) -> None:
        self.api.mutate(
            "updatePullRequestReviewComment", pullRequestReviewCommentId=thread.comment.id, body=body
        )

    def resolve(self, thread: Thread) -> None:
        self.api.mutate("resolveReviewThread", threadId=thread.id)

    def delete(self, draft: Draft) -> None:
        self.api.mutate("deletePullRequestReview", pullRequestReviewId=draft.id)


def _ours(nodes: Iterable[Any], *kinds: str) -> Iterator[tuple[Any, Marked]]:
    """Anyone can type a marker, so it counts only in what this account wrote."""
    for node in nodes:
        if (
            node
            and node["viewerDidAuthor"]
            and (marked := read_marker(node["body"]))
            and marked.kind in kinds
        ):
            yield node, marked


def _threads(nodes: list[Any]) -> Iterator[Thread]:
    for thread in nodes:
        for first, marked in _ours(thread["comments"]["nodes"], "finding", "fixed"):
            if first["state"] != "PENDING" and len(marked.words) == 2:
                rule, fingerprint = marked.words
                yield Thread(
                    thread["id"],
                    Comment(first["id"], marked.text),
                    first["url"],
                    thread["path"],
                    rule,
                    fingerprint,
                    thread["isResolved"],
                    is_fixed=marked.kind == "fixed",
                )
