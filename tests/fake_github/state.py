"""The pull request, and the rules that GitHub holds a write to. Hunks come from real git."""

import re
from dataclasses import dataclass, field
from itertools import count

from repositories import run

BOT = "github-actions[bot]"
NUMBER = 7
LONGEST_BODY = 65_536
LARGEST_PATCH = 500_000
MOST_FILES = 3000
STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}

_ids = count(1000)


class Refusal(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.status, self.answer, self.headers = status, {"message": message, **more}, headers or {}


def require(condition, complaint):
    if not condition:
        raise Refusal(422, "Unprocessable Entity", errors=[complaint])


def checked(body):
    require(isinstance(body, str) and body.strip(), "Body can't be blank")
    require(len(body) <= LONGEST_BODY, f"Body is too long (maximum is {LONGEST_BODY} characters)")
    return body


@dataclass
class Comment:
    author: str
    body: str
    id: int = field(default_factory=lambda: next(_ids), kw_only=True)


@dataclass
class Review(Comment):
    state: str
    commit: str


@dataclass
class Thread(Comment):
    review: Review
    path: str
    start_line: int
    line: int
    resolved: bool = False


class PullRequest:
    """From the branch `topic` of `repo` into `main`. A commit on `topic` moves its head."""

    def __init__(self, repo):
        self.repo = repo
        self.comments, self.reviews, self.threads = [], [], []
        self._files = {}

    @property
    def head(self):
        return self.repo.git("rev-parse", "topic")

    @property
    def base(self):
        return self.repo.git("rev-parse", "main")

    def merge_base(self, base, head):
        found = self.repo.git("merge-base", base, head, check=False)
        if not found:
            raise Refusal(404, "Not Found")
        return found

    def files(self, head="topic"):
        ends = tuple(self.repo.git("rev-parse", "main", head).split())
        if ends not in self._files:
            self._files[ends] = list(self._diff("...".join(ends)))[:MOST_FILES]
        return self._files[ends]

    def _diff(self, revisions):
        diff = ["git", "diff", "--find-renames", revisions]
        fields = iter(run([*diff, "--name-status", "-z"], self.repo.path).stdout.split("\0")[:-1])
        sections = re.split(r"^diff --git ", run(diff, self.repo.path).stdout, flags=re.MULTILINE)[1:]
        for status, section in zip(fields, sections, strict=True):
            paths = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
            file = {"filename": paths[-1], "status": STATUSES[status[0]], "sha": None}
            start = section.find("\n@@ ")
            if start > 0 and len(section) <= LARGEST_PATCH:
                file["patch"] = section[start + 1 : -1].encode(errors="replace").decode()
            yield file

    def create_review(self, author, request):
        require(set(request) <= {"commit_id", "body", "event", "comments"}, "unknown field")
        commit = request.get("commit_id", self.head)
        require(
            commit in self.repo.git("rev-list", "main..topic").split(), "commit is not in the pull request"
        )
        require(
            not any(review.author == author and review.state == "PENDING" for review in self.reviews),
            {"resource": "PullRequestReview", "message": "User can only have one pending review"},
        )
        event = request.get("event")
        require(event in (None, "COMMENT"), "this account may not approve or request changes")
        body = checked(request.get("body")) if event else request.get("body", "")
        review = Review(author, body, "COMMENTED" if event else "PENDING", commit)
        patches = {file["filename"]: file.get("patch") for file in self.files(commit)}
        # All or nothing: one bad comment loses the others.
        self.threads += [self._thread(review, comment, patches) for comment in request.get("comments", [])]
        self.reviews.append(review)
        return review

    def _thread(self, review, comment, patches):
        require(set(comment) <= {"path", "body", "line", "side", "start_line", "start_side"}, "unknown field")
        require(comment.get("path") in patches, "Path is invalid")
        require(patches[comment["path"]], "Path diff too large")
        require(comment.get("side", "RIGHT") == "RIGHT", "only the right side is served")
        line, start = comment["line"], comment.get("start_line", comment["line"])
        if "start_line" in comment:
            require(start < line and comment.get("start_side") == "RIGHT", "Start line must precede the end")
        headers = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", patches[comment["path"]], re.MULTILINE)
        hunks = [range(int(first), int(first) + int(length or 1)) for first, length in headers]
        require(any(start in hunk and line in hunk for hunk in hunks), "Line could not be resolved")
        return Thread(review.author, checked(comment.get("body")), review, comment["path"], start, line)

    def create_comment(self, author, body):
        self.comments.append(Comment(author, checked(body)))
        return self.comments[-1]

    def delete_review(self, review):
        require(review.state == "PENDING", "Can not delete a non-pending pull request review")
        self.reviews.remove(review)
        self.threads = [thread for thread in self.threads if thread.review is not review]
