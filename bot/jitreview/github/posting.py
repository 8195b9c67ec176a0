"""Brings a pull request up to date with a review: new comments, fixed ones, and the summary.

The pull request is the only memory. Each run reads it just before writing, and again after a write that
failed, so that nothing is said twice. The summary lists every finding, so that none depends on the review.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from github.PullRequest import ReviewComment

from jitreview.github.anchors import Anchor, Patch, anchor
from jitreview.github.api import ApiError, Forbidden, Unanswered
from jitreview.github.event import Event
from jitreview.github.markers import mark
from jitreview.github.pull import Conversation, Pull, Thread
from jitreview.report.markdown import COMMENT_BYTES, Discussion, Markdown
from jitreview.results import Finding, Review
from jitreview.rules import RULES
from jitreview.settings import Settings

# How long a write that got no answer is given to show up.
SETTLING_SECONDS = 3
MOST_PATHS_NAMED = 5
_SUGGESTION = re.compile(r"^(`{3,})suggestion(?=\r?$)", re.MULTILINE)


class Wishes(NamedTuple):
    always_summarize: bool
    resolve_fixed: bool


class Outcome(NamedTuple):
    discussion: Discussion
    new_comments: int = 0
    # Whether the pull request shows every finding. If not, the run itself has to.
    is_delivered: bool = False


class _HeadMoved(Exception):
    pass


class Poster:
    """`review` must hold each finding at its own tier, since the budget is spent here."""

    def __init__(
        self, pull: Pull, review: Review, sources: Mapping[str, bytes], settings: Settings, markdown: Markdown
    ) -> None:
        self._pull, self._review, self._sources = pull, review, sources
        self._settings, self._markdown = settings, markdown
        self._head = review.head or ""
        self._found = {finding.fingerprint for finding in review.findings}
        self._seen = Conversation(self._head, None, [], Counter(), None)
        self._posted: list[str] = []
        self._notes: list[str] = []

    def post(self, event: Event, wishes: Wishes) -> Outcome:
        try:
            # In this order: the patches are the analysed head's only if that is still the head afterwards.
            patches = self._read_patches()
            self._refresh()
            self._post_review(self._choose(patches))
            self._mark_fixed(wishes.resolve_fixed)
            self._post_summary(wishes.always_summarize)
            return Outcome(self._discussion(), len(self._posted), is_delivered=True)
        except _HeadMoved:
            cause = f"its head has moved on to {self._seen.head[:10]}, which gets a run of its own"
        except Forbidden as error:
            cause = f"the token needs the permission `pull-requests: write` (`{error}`)"
            if event.restriction:
                cause = (
                    f"GitHub gives {event.restriction} a read-only token; `pull_request_target` can comment"
                )
        except ApiError as error:
            cause = f"a request to GitHub failed (`{error}`)"
        self._notes.append(f"The pull request is not up to date, so this run shows the findings: {cause}.")
        return Outcome(self._discussion(), len(self._posted))

    def _refresh(self) -> None:
        self._seen = self._pull.conversation()
        if self._seen.head != self._head:
            raise _HeadMoved

    def _is_unchanged(self) -> bool:
        return self._pull.conversation() == self._seen

    def _see_what_landed(self, error: ApiError) -> None:
        if isinstance(error, Forbidden):
            raise error
        if isinstance(error, Unanswered):
            self._pull.api.wait(SETTLING_SECONDS)
        self._refresh()

    def _discussion(self) -> Discussion:
        live = [thread for thread in self._seen.threads if not thread.is_fixed]
        return Discussion(
            dict.fromkeys(self._posted, "")
            | {thread.fingerprint: thread.url for thread in live if not thread.is_resolved},
            frozenset(thread.fingerprint for thread in live if thread.is_resolved),
            len({thread.fingerprint for thread in self._seen.threads if self._is_gone(thread)}),
            tuple(self._notes),
        )

    def _is_gone(self, thread: Thread) -> bool:
        """A finding that nobody looked for is not fixed."""
        was_sought = thread.rule in RULES and self._settings.runs(thread.rule)
        was_read = all(thread.path != entry.path for entry in self._review.skipped)
        return thread.fingerprint not in self._found and was_sought and was_read

    def _read_patches(self) -> dict[str, Patch]:
        if not self._settings.max_comments or all(f.placement != "inline" for f in self._review.findings):
            return {}
        try:
            patches = self._pull.patches()
        except Forbidden:
            raise
        except ApiError as error:
            self._notes.append(
                f"GitHub did not list the changed files (`{error}`), so no comments were added."
            )
            return {}
        if unseen := [path for path, source in self._sources.items() if source and path not in patches]:
            named = ", ".join(f"`{path}`" for path in unseen[:MOST_PATHS_NAMED])
            more = f" and {len(unseen) - MOST_PATHS_NAMED:,} more" if unseen[MOST_PATHS_NAMED:] else ""
            self._notes.append(f"GitHub shows no diff of {named}{more}, and takes no comments there.")
        return patches

    def _choose(self, patches: Mapping[str, Patch]) -> list[tuple[Finding, Anchor]]:
        """The best findings that have no comment yet, as far as the open comments leave room."""
        budget, threads = self._settings.max_comments, self._seen.threads
        best: dict[str, tuple[Finding, Anchor]] = {}
        # Dismissed findings keep their place among the best, or each dismissal would call up a weaker one.
        for finding in self._review.findings:
            if len(best) < budget and finding.placement == "inline" and finding.path in patches:
                place = anchor(finding, patches[finding.path], self._sources[finding.path])
                if place:
                    best.setdefault(finding.fingerprint, (finding, place))
        # Sent counts even without a thread: someone deleted the comment, or a refused review left its body.
        said = set(self._seen.sent - Counter(thread.fingerprint for thread in threads if thread.is_fixed))
        said.update(thread.fingerprint for thread in threads if not thread.is_fixed)
        room = max(0, budget - len(self._found & self._discussion().comments.keys()))
        return [entry for fingerprint, entry in best.items() if fingerprint not in said][:room]

    def _post_review(self, chosen: list[tuple[Finding, Anchor]]) -> None:
        if not chosen:
            return
        draft = self._seen.draft
        if draft and not draft.is_ours:
            self._notes.append(
                "No comments were added: this account has a pending review here that jitreview did not "
                "start. Submit or delete it."
            )
            return
        fingerprints = [finding.fingerprint for finding, _ in chosen]
        body = mark("review", self._markdown.review_body(len(chosen)), *fingerprints)
        comments = [self._comment(finding, place) for finding, place in chosen]
        try:
            if draft:
                self._pull.delete(draft)
                self._seen = self._seen._replace(draft=None)
            self._pull.create_review(self._head, body, comments, self._is_unchanged)
        except ApiError as error:
            # Never sent again in this run: it may still land, and a submitted review cannot be deleted.
            self._see_what_landed(error)
            self._posted = [name for name in fingerprints if name in self._discussion().comments]
            if self._posted != fingerprints:
                self._notes.append(f"GitHub did not take the comments (`{error}`), so they are listed here.")
        else:
            self._posted = fingerprints
            self._refresh()

    def _comment(self, finding: Finding, place: Anchor) -> ReviewComment:
        text = self._markdown.comment(finding, suggest=place.suggests)
        body = mark("finding", text, finding.rule, finding.fingerprint)
        comment = ReviewComment(path=finding.path, body=body, line=place.line, side="RIGHT")
        if place.start_line < place.line:
            comment.update({"start_line": place.start_line, "start_side": "RIGHT"})
        return comment

    def _mark_fixed(self, resolve: bool) -> None:
        # A resolved thread is left as it is, so that it still dismisses its finding if that comes back.
        gone = [t for t in self._seen.threads if not t.is_fixed and not t.is_resolved and self._is_gone(t)]
        marked = []
        try:
            for thread in gone:
                text = self._markdown.fixed(_SUGGESTION.sub(r"\1java", thread.comment.text))
                self._pull.edit_thread(thread, mark("fixed", text, thread.rule, thread.fingerprint))
                marked.append(thread)
        except ApiError as error:
            self._notes.append(f"A comment could not be marked as fixed (`{error}`).")
        try:
            for thread in marked if resolve else []:
                self._pull.resolve(thread)
        except ApiError as error:
            hint = ": that needs the permission `contents: write`" if isinstance(error, Forbidden) else ""
            self._notes.append(f"The conversations on fixed findings were left open{hint} (`{error}`).")

    def _post_summary(self, always: bool) -> None:
        discussion, summary = self._discussion(), self._seen.summary
        if not (summary or always or discussion.standing(self._review)):
            return
        text = self._markdown.summary(discussion, COMMENT_BYTES)
        if summary:
            if summary.text != text:
                self._pull.edit_summary(summary, mark("summary", text))
            return
        try:
            self._pull.create_summary(mark("summary", text), self._is_unchanged)
        except ApiError as error:
            self._see_what_landed(error)
            if not self._seen.summary:
                raise
