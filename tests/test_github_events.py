"""Events, checkouts and tokens: what is reviewed, what is trusted, and what happens without permission."""

import re

import pytest

from fake_github.server import refuse
from pull_requests import CART, finding, source

SUMMARY_TEMPLATE = ".jitreview/templates/summary.md.jinja"


@pytest.fixture(autouse=True)
def _one_finding(project):
    project.push({10: "slip(a, 95);"})


@pytest.mark.parametrize(
    ("source_repository", "actor", "permission", "reason"),
    [
        ("visitor/cart", "visitor", "read", "a pull request from a fork"),
        ("shop/cart", "dependabot[bot]", "read", "Dependabot"),
        ("shop/cart", "author", "read", "`pull-requests: write`"),
        ("shop/cart", "author", "none", "`pull-requests: write`"),
    ],
)
def test_without_permission_the_run_shows_the_findings_and_says_why(
    project, source_repository, actor, permission, reason
):
    project.github.account.permissions["pull-requests"] = permission
    result = project.run(job=project.job(source=source_repository), GITHUB_ACTOR=actor)
    assert result.annotations == [
        "::warning file=src/Cart.java,line=10,endLine=10,title=jitreview likely-slip"
        "::`a` is wrong.%0ASuggested: safe(a, 95);"
    ]
    assert reason in result.log
    assert reason in result.step_summary
    assert "`a` is wrong" in result.step_summary
    assert len(project.github.writes) <= 1


@pytest.mark.parametrize(
    "fault",
    [
        refuse(403, "Resource not accessible by integration"),
        refuse(404, "Not Found"),
        lambda _: (200, {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible"}]}, {}),
    ],
)
def test_nothing_is_posted_if_earlier_comments_cannot_be_read(project, fault):
    project.github.fail("query", fault)
    result = project.run()
    assert project.github.writes == []
    assert "`pull-requests: write`" in result.step_summary
    assert len(result.annotations) == 1


def test_without_a_token_the_checkouts_credentials_fetch_the_change(project):
    assert len(project.run(GITHUB_TOKEN="").annotations) == 1


def test_annotations_are_the_best_ten_of_each_level(project):
    project.push({line: f"{'slip' if line % 2 else 'smell'}(n{line}, {99 - line});" for line in range(3, 29)})
    project.github.account.permissions["pull-requests"] = "read"
    result = project.run()
    assert re.findall(r"::warning .*?line=(\d+)", result.log) == [str(line) for line in range(3, 23, 2)]
    assert result.log.count("::notice ") == 10
    assert result.step_summary.count("is wrong") == 26


def test_code_and_paths_are_no_workflow_commands(project):
    text = "::error::one\n::error::two ##[error]three 100%0A"
    project.adjust = lambda _: [finding(path="a,b::c\n::error::d.java", message=text)]
    lines = project.run(job=project.job("push")).log.splitlines()
    assert lines[:-1] == [
        r"::warning file=a%2Cb%3A%3Ac\n%3A%3Aerror%3A%3Ad.java,line=10,endLine=10,title=jitreview likely-slip"
        r"::::error::one\n::error::two ##[error]three 100%250A"
    ]

    project.adjust = lambda found: [found[0]._replace(fix=found[0].fix._replace(replacement=text.encode()))]
    log = project.run("--dry-run").log
    assert "\n::error::two" in log
    obeyed = re.sub(r"::stop-commands::(\w{32})\n.*?\n::\1::", "", log, flags=re.DOTALL)
    assert "error" not in obeyed


def test_a_pull_request_cannot_change_how_it_is_reviewed(project):
    project.commit("main", {SUMMARY_TEMPLATE: "Ours: {{ findings[0].message }}"})
    theirs = {
        ".jitreview.toml": 'exclude = "src"',
        ".gitattributes": "*.java linguist-generated",
        ".jitreview/templates/comment.md.jinja": "Theirs",
    }
    project.commit("topic", theirs)
    for event in ("pull_request_target", "pull_request"):
        job = project.job(event, source="visitor/cart")
        refs = job.checkout.git("show-ref", "--head")
        assert project.run(job=job).step_summary == "Ours: `a` is wrong.\n"
        assert project.commented == ["a"]
        assert (job.checkout.git("show-ref", "--head"), job.checkout.git("status", "--porcelain")) == (
            refs,
            "",
        )


def test_settings_and_marks_are_those_at_the_tip_of_the_base(project):
    project.commit("topic", {"lib/Made.java": source({10: "slip(made, 99);"}, name="Made")})
    project.commit(
        "main", {"ci/review.toml": 'fail-on = "inline"', ".gitattributes": "lib/* linguist-generated"}
    )
    result = project.run("--settings=./ci/review.toml", status=1)
    assert project.commented == ["a"]
    assert "`lib/Made.java`: generated" in project.summary
    assert result.outputs["skipped"] == "1"
    project.run("--settings=ci/review.toml", "--fail-on=never")


def test_a_merge_group_is_reviewed_without_posting(project):
    project.commit("main", {"src/Later.java": source(name="Later")})
    result = project.run("--fail-on=inline", job=project.job("merge_group"), status=1)
    assert "1 finding in 1 file" in result.step_summary
    assert [line.split(",")[0] for line in result.annotations] == ["::error file=src/Cart.java"]
    assert project.github.requests == ["compare"]


def test_a_push_is_reviewed_from_where_the_branch_was_or_began(project):
    first = project.pull.head
    project.commit("topic", {"src/Order.java": source({10: "slip(b, 90);"}, name="Order")})
    project.commit("main", {"src/Later.java": source(name="Later")})
    assert "1 finding in 1 file" in project.run(job=project.job("push", before=first)).step_summary
    assert "2 findings in 2 files" in project.run(job=project.job("push")).step_summary
    assert project.github.requests == ["compare"]


def test_a_force_push_is_reviewed_from_what_it_kept(project):
    dropped = project.commit("topic", {"src/Dropped.java": source(name="Dropped")})
    project.repo.git("branch", "--force", "topic", "main")
    project.push({20: "slip(b, 90);"})
    assert "1 finding in 1 file" in project.run(job=project.job("push", before=dropped)).step_summary


def test_a_push_that_deletes_a_branch_has_nothing_to_review(project):
    job = project.job("push", before=project.pull.head)
    job.payload["after"] = "0" * 40
    assert "no Java to review" in project.run(job=job).step_summary


def test_no_sarif_is_offered_where_it_would_close_the_default_branchs_alerts(project, tmp_path):
    def reports(event, **variables):
        outputs = project.run("--reports", tmp_path / event, job=project.job(event), **variables).outputs
        return {name for name in outputs if name.endswith("-report")}

    assert reports("pull_request") == {"json-report", "markdown-report", "sarif-report"}
    assert reports("push", GITHUB_REF="refs/heads/main") == {"json-report", "markdown-report"}
    assert reports("pull_request_target") == {"json-report", "markdown-report"}


@pytest.mark.parametrize("project", [{"enterprise": True}], indirect=True)
def test_enterprise_server(project):
    project.run()
    assert project.commented == ["a"]
    assert "/api/graphql" in project.github.targets
    assert f"({project.github.url}/shop/cart/blob/" in project.summary


@pytest.mark.parametrize("fetch", [[], ["--depth=1"], ["--depth=1", "--filter=blob:none"]], ids=str)
def test_any_checkout_will_do_and_the_token_is_left_nowhere(project, fetch):
    project.commit("main", {CART: source(above=3)})
    job = project.job(fetch=fetch)
    job.checkout.git("config", "--unset", job.header_setting)
    result = project.run("--reports", job.temp / "reports", job=job, GIT_TRACE=str(job.temp / "git-trace"))
    assert project.commented == ["a"]
    assert job.checkout.git("rev-parse", "--is-shallow-repository") == str(bool(fetch)).lower()
    files = [path.read_bytes().decode("latin-1") for path in job.temp.parent.rglob("*") if path.is_file()]
    everything = "".join([*files, result.log, result.errors, *project.github.targets, project.summary])
    assert project.github.token not in everything
    assert project.github.git_credentials not in everything


def test_a_fix_in_another_encoding_is_shown_without_a_button(project):
    project.commit("topic", {CART: source({10: "slip(a, 95); // café"}).encode("latin-1")})
    project.run()
    assert "```diff\n-        slip(a, 95);" in project.pull.threads[0].body


def test_bad_input_gets_one_line_that_names_the_cause(project):
    job = project.job()

    def complaint(*arguments, status=2, **variables):
        errors = project.run(*arguments, job=job, status=status, **variables).errors
        assert errors.count("\n") == 1
        assert project.github.writes == []
        return errors

    assert "GITHUB_API_URL is not set" in complaint(GITHUB_API_URL="")
    assert "must be http(s) addresses" in complaint(GITHUB_API_URL="127.0.0.1")
    assert "a 'schedule' event has no change" in complaint(GITHUB_EVENT_NAME="schedule")
    assert "is not a push event: it lacks 'after'" in complaint(GITHUB_EVENT_NAME="push")
    assert "cannot read the event" in complaint(GITHUB_EVENT_PATH="absent.json")
    assert "absent.toml is not in" in complaint("--settings=absent.toml")
    assert "'few' is not a whole number" in complaint("--max-comments=few")
    assert (
        complaint(GITHUB_TOKEN="top\nsecret")
        == "jitreview: GITHUB_TOKEN holds characters that no token has\n"
    )
    job.payload["pull_request"]["head"]["sha"] = "--all"
    assert "'--all' is not a commit id" in complaint()
    job.payload["pull_request"]["head"]["sha"] = "1" * 40
    assert "cannot fetch" in complaint(status=3)
    (job.checkout.path / ".git").rename(job.temp / "git")
    assert "run actions/checkout first" in complaint()
