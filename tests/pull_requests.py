"""`jitreview pr` run against the fake GitHub, with findings planted wherever a test needs them.

The real review ranks the lines. In place of the rules, each call of `slip(NAME, CONFIDENCE)` in a changed
file is an inline finding whose fix calls `safe` instead, and each `smell(NAME, CONFIDENCE)` a summary one.
test_action.py runs the rules themselves.
"""

import re
from html.parser import HTMLParser
from itertools import count
from typing import NamedTuple

import cmarkgfm
import pytest

from fake_github.server import FakeGitHub
from fake_github.workflow import Job
from jitreview import cli
from jitreview.cli.reviewing import review_of
from jitreview.fingerprint import fingerprint
from jitreview.results import Excerpt, Finding, Fix, Risk
from jitreview.rules import RULES

RULE = "likely-slip"
CART = "src/Cart.java"
_PLANTED = re.compile(rb"(slip|smell)\((\w+), (\d+)\)")


def source(statements=None, *, length=30, above=0, name="Cart"):
    """A class with `statements` by line number, all moved down by `above` lines."""
    body = [(statements or {}).get(line, f"step({line});") for line in range(3, length - 1)]
    lines = [*["// moved"] * above, f"class {name} {{", "    void fill() {", *(" " * 8 + row for row in body)]
    return "\n".join([*lines, "    }", "}", ""])


def finding(**fields):
    plain = Finding(RULE, CART, 10, 10, "Cart.fill", 0.9, "inline", "It is wrong.", Excerpt("x"), "f" * 20)
    return plain._replace(**fields)


def _planted(file):
    for number, line in enumerate(file.new.split(b"\n"), 1):
        if call := _PLANTED.search(line):
            yield finding(
                path=file.path,
                line=number,
                end_line=number,
                confidence=int(call[3]) / 100,
                placement="inline" if call[1] == b"slip" else "summary",
                message=f"`{call[2].decode()}` is wrong.",
                fingerprint=fingerprint(RULE, file.path, "Cart.fill", line),
                fix=Fix(number, number, line, line.replace(call[1], b"safe")),
            )


class Result(NamedTuple):
    status: int
    log: str
    errors: str
    outputs: dict
    step_summary: str

    @property
    def annotations(self):
        return [line for line in self.log.split("\n") if re.match(r"::\w+ file=", line)]


class Project:
    """A repository on GitHub with an open pull request, as its developers see it."""

    def __init__(self, github, folder, monkeypatch, capsys):
        self.github, self.pull, self.repo = github, github.pull, github.pull.repo
        self._folders = (folder / f"job{number}" for number in count())
        self._monkeypatch, self._capsys = monkeypatch, capsys
        # Changes the findings of the runs that follow.
        self.adjust = lambda findings: findings
        self.waits = []
        monkeypatch.setattr("jitreview.github.api.sleep", self.waits.append)
        monkeypatch.setattr("jitreview.cli.pr.review_of", self._review_of)

    def _review_of(self, repository, change, settings, **options):
        review = review_of(
            repository, change, settings._replace(disable=(*settings.disable, *RULES)), **options
        )
        skipped = {entry.path for entry in review.skipped}
        files = [file for file in change.files if file.path not in skipped and settings.runs(RULE)]
        planted = sorted(
            (found for file in files for found in _planted(file)),
            key=lambda found: (found.placement != "inline", -found.confidence),
        )
        return review._replace(findings=self.adjust(planted), risk=Risk(0.25, ("no test changes",)))

    def commit(self, branch, files):
        self.repo.git("switch", "-q", branch)
        commit = self.repo.commit(files)
        # The branch that is checked out is the default branch of the repository.
        self.repo.git("switch", "-q", "main")
        return commit

    def push(self, statements, **layout):
        return self.commit("topic", {CART: source(statements, **layout)})

    def start_from(self, files):
        self.commit("main", files)
        self.repo.git("branch", "--force", "topic", "main")

    def job(self, *arguments, **options):
        return Job(self.github, next(self._folders), *arguments, **options)

    def run(self, *arguments, job=None, status=0, **variables):
        job = job or self.job()
        job.start_step()
        self.github.requests.clear()
        with self._monkeypatch.context() as patch:
            patch.chdir(job.checkout.path)
            for name, value in (job.variables | {"GITHUB_TOKEN": self.github.token} | variables).items():
                patch.setenv(name, value)
            ended = cli.run(["pr", *map(str, arguments)])
        result = Result(ended, *self._capsys.readouterr(), job.outputs, job.step_summary)
        assert result.status == status, result.errors
        assert "internal error" not in result.step_summary
        return result

    @property
    def commented(self):
        """The name in each planted finding that has a comment, in the order of posting."""
        return [re.search(r"`(\w+)` is wrong", thread.body)[1] for thread in self.pull.threads]

    @property
    def summary(self):
        (comment,) = [
            comment for comment in self.pull.comments if comment.author == self.github.account.login
        ]
        return comment.body


@pytest.fixture
def project(request, repo, tmp_path, monkeypatch, capsys):
    repo.commit({CART: source()})
    repo.git("branch", "topic")
    with FakeGitHub(repo, **getattr(request, "param", {})) as github:
        yield Project(github, tmp_path, monkeypatch, capsys)


def to_html(markdown):
    """By the parser that GitHub uses. HTML passes through, so that a test sees any that gets in."""
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE)


class Rendered(HTMLParser):
    """`prose` is the text outside code: the only text in which GitHub looks for mentions and references."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.code, self.text, self.prose = [], [], [], "", ""
        self._in_code = False
        self.feed(to_html(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name == "href"]
        if tag == "code":
            self._in_code = True
            self.code.append("")

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_data(self, data):
        self.text += data
        if self._in_code:
            self.code[-1] += data
        self.prose += " " if self._in_code else data
