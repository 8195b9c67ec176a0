"""What a runner prepares for a job: the checkout, the event, and the variables."""

import json
from pathlib import Path

from fake_github.server import REPOSITORY
from fake_github.state import NUMBER
from repositories import Repo


class Job:
    """The checkout is what `actions/checkout` leaves by default: one commit, and a header with the token."""

    def __init__(self, github, folder, event="pull_request", *, source=REPOSITORY, before=None, fetch=None):
        pull = github.pull
        self.temp = Path(folder, "temp")
        self.temp.mkdir(parents=True)
        base, head = pull.base, pull.head
        if event == "push":
            ref, commit = "refs/heads/topic", head
            payload = {"before": before or "0" * 40, "after": head}
        elif event == "merge_group":
            ref, commit = f"refs/heads/gh-readonly-queue/main/pr-{NUMBER}", _test_merge(pull.repo)
            payload = {"merge_group": {"base_sha": base, "head_sha": commit}}
        else:
            is_target = event == "pull_request_target"
            ref = "refs/heads/main" if is_target else f"refs/pull/{NUMBER}/merge"
            commit = base if is_target else _test_merge(pull.repo)
            ends = {"base": {"sha": base}, "head": {"sha": head, "repo": {"full_name": source}}}
            payload = {"pull_request": {"number": NUMBER, **ends}}
        self.payload = payload | {"repository": {"full_name": REPOSITORY, "default_branch": "main"}}

        self.checkout = Repo.create(Path(folder, "workspace"))
        self.header_setting = f"http.{github.url}/.extraheader"
        self.checkout.git("remote", "add", "origin", f"{github.url}/{REPOSITORY}")
        self.checkout.git("config", self.header_setting, f"AUTHORIZATION: basic {github.git_credentials}")
        options = ["--depth=1"] if fetch is None else fetch
        self.checkout.git("fetch", "-q", "--no-tags", *options, "origin", f"+{commit}:refs/remotes/checkout")
        self.checkout.git("checkout", "-q", "--detach", commit)

        self.variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTOR": "author",
            "GITHUB_API_URL": github.url + github.rest_prefix,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_GRAPHQL_URL": github.url + github.graphql_path,
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_REF": ref,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_SHA": commit,
            "GITHUB_STEP_SUMMARY": str(self.temp / "step-summary"),
            "RUNNER_TEMP": str(self.temp),
            # A proxy would not find this machine's loopback.
            "no_proxy": "127.0.0.1",
        }

    def start_step(self):
        (self.temp / "event.json").write_text(json.dumps(self.payload))
        for name in ("output", "step-summary"):
            (self.temp / name).write_text("")

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in (self.temp / "output").read_text().splitlines())

    @property
    def step_summary(self):
        return (self.temp / "step-summary").read_text(encoding="utf-8")


def _test_merge(repo):
    tree = repo.git("merge-tree", "--write-tree", "main", "topic")
    return repo.git("commit-tree", "-m", "Merge", "-p", "main", "-p", "topic", tree)
