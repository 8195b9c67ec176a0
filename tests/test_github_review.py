"""The first review of a pull request, and the runs that follow it."""

import json
from pathlib import Path

import pytest

from fake_github.state import BOT
from jitreview.cli.reviewing import review_of
from jitreview.results import Fix
from pull_requests import CART, RULE, Rendered, finding, source
from repositories import ROOT

SEVEN = {3 * rank: f"slip(n{rank}, {100 - rank});" for rank in range(1, 8)}


def test_one_review_best_first_and_one_summary(project):
    head = project.push({5: "slip(weak, 81);", 10: "slip(strong, 95);", 20: "smell(faint, 99);"})
    result = project.run()

    (review,) = project.pull.reviews
    assert (review.state, review.commit) == ("COMMENTED", head)
    assert project.commented == ["strong", "weak"]
    strong = project.pull.threads[0]
    assert (strong.path, strong.start_line, strong.line) == (CART, 10, 10)
    assert "```suggestion\n        safe(strong, 95);\n```" in strong.body
    assert f"// jitreview: ignore[{RULE}]" in strong.body

    commented, further = project.summary.split("Further findings")
    assert f"#discussion_r{strong.id})" in commented
    assert "`faint` is wrong. Suggested: `safe(faint, 99);`" in further
    assert f"{project.github.url}/shop/cart/blob/{head}/{CART}#L20" in Rendered(further).links
    assert project.summary == "<!-- jitreview:v1 summary -->\n\n" + result.step_summary.strip()
    assert (result.outputs["findings"], result.outputs["new-comments"]) == ("3", "2")
    assert "**Risk 25%**: no test changes" in project.summary
    assert result.outputs["risk"] == "0.2500"
    assert result.annotations == []
    assert project.github.requests == ["compare", "files", "query", "review", "query", "comment"]


def test_a_real_slip_gets_a_suggestion_that_fixes_it(project, monkeypatch):
    monkeypatch.setattr("jitreview.cli.pr.review_of", review_of)
    lines = (ROOT / "examples/Range.java").read_text().split("\n")
    project.commit("topic", {"src/Range.java": "\n".join(lines)})
    project.run()
    (thread,) = project.pull.threads
    lines[thread.line - 1] = thread.body.split("```suggestion\n")[1].split("\n```")[0]
    assert lines[16] == "        if (upper != null && price > upper.longValue()) {"

    project.commit("topic", {"src/Range.java": "\n".join(lines)})
    outputs = project.run().outputs
    assert (outputs["findings"], outputs["fixed"]) == ("0", "1")


def test_a_change_without_findings_gets_only_the_step_summary_unless_asked(project):
    project.push({10: "step(total);"})
    assert "no findings in 1 file" in project.run().step_summary
    assert project.github.writes == []

    project.run("--always-summarize")
    assert project.github.writes == ["comment"]
    assert "`step(total);`" in project.summary


@pytest.mark.parametrize(
    ("options", "posted"), [([], 5), (["--max-comments=2"], 2), (["--max-comments=0"], 0)]
)
def test_findings_past_the_budget_go_to_the_summary(project, options, posted):
    project.push(SEVEN)
    project.run(*options)
    assert project.commented == [f"n{rank}" for rank in range(1, posted + 1)]
    assert all(f"`n{rank}` is wrong" in project.summary for rank in range(1, 8))


def test_a_finding_outside_the_hunks_moves_to_the_summary_and_leaves_its_place_to_the_next(project):
    project.start_from({CART: source({108: "slip(far, 99);"}, length=200)})
    project.push({10: "slip(near, 85);", 108: "slip(far, 99);"}, length=200)
    project.run("--max-comments=1")
    assert project.commented == ["near"]
    assert "`far` is wrong" in project.summary.split("Further findings")[1]


def test_a_range_across_hunks_is_anchored_on_one_changed_line_without_a_button(project):
    project.start_from({CART: source(length=44)})
    changed = {3: "first();", 42: "last();"}
    project.push(changed, length=44)
    method = "\n".join(source(changed, length=44).split("\n")[1:43]).encode()
    project.adjust = lambda _: [finding(line=2, end_line=43, fix=Fix(2, 43, method, b"    void fill() {}"))]
    project.run()
    (thread,) = project.pull.threads
    assert (thread.start_line, thread.line) == (3, 3)
    assert "```diff\n" in thread.body
    assert "```suggestion" not in thread.body


def test_a_suggestion_covers_exactly_the_lines_that_it_replaces(project):
    project.push({10: "open();", 11: "close();"})
    fix = Fix(10, 12, b"        open();\n        close();\n        step(12);", b"        once();")
    project.adjust = lambda _: [finding(line=11, end_line=11, fix=fix)]
    project.run()
    (thread,) = project.pull.threads
    assert (thread.start_line, thread.line) == (10, 12)
    assert "```suggestion\n        once();\n```" in thread.body


def test_lines_are_those_of_the_head_not_of_the_test_merge(project):
    project.push({20: "slip(a, 90);"})
    project.commit("main", {CART: source(above=20), "src/Later.java": source(name="Later")})
    job = project.job()
    assert "slip" in (job.checkout.path / CART).read_text().split("\n")[39]
    assert "1 finding in 1 file" in project.run(job=job).step_summary
    assert [thread.line for thread in project.pull.threads] == [20]


def test_a_renamed_file_takes_comments_under_its_new_path(project):
    project.repo.git("switch", "-q", "topic")
    project.repo.git("rm", "-q", CART)
    project.commit("topic", {"lib/büro 1/Cart.java": source({10: "slip(a, 90);"})})
    project.run()
    assert [(thread.path, thread.line) for thread in project.pull.threads] == [("lib/büro 1/Cart.java", 10)]
    assert "/lib/b%C3%BCro%201/Cart.java#L10" in project.summary


def test_a_second_run_writes_nothing(project):
    project.push(SEVEN)
    project.run()
    assert project.run().outputs["new-comments"] == "0"
    assert project.github.writes == []


def test_moved_lines_and_a_rebase_only_update_the_summary(project):
    project.push({10: "slip(a, 90);"})
    project.run()
    project.start_from({"README.md": "Cart\n"})
    project.push({10: "    slip(a, 90) ;"}, above=5)
    project.run()
    assert project.github.writes == ["updateIssueComment"]
    assert "Cart.java:15" in project.summary


def test_a_push_gets_comments_on_its_new_findings_only(project):
    project.push({10: "slip(old, 90);"})
    project.run()
    project.push({10: "slip(old, 90);", 20: "slip(young, 95);"})
    project.run()
    assert project.commented == ["old", "young"]
    assert "2 findings" in project.summary


def test_open_comments_count_against_the_budget_and_a_fix_makes_room(project):
    project.push({5: "slip(a, 85);", 10: "slip(b, 84);"})
    project.run("--max-comments=2")
    project.push({5: "slip(a, 85);", 10: "slip(b, 84);", 20: "slip(c, 99);"})
    project.run("--max-comments=2")
    assert project.commented == ["a", "b"]
    project.push({5: "slip(a, 85);", 20: "slip(c, 99);"})
    project.run("--max-comments=2")
    assert project.commented == ["a", "b", "c"]


def test_a_dismissal_calls_up_no_weaker_finding_but_leaves_room_for_a_stronger(project):
    project.push(SEVEN)
    project.run()
    project.pull.threads[0].resolved = True
    project.run()
    assert project.github.writes == ["updateIssueComment"]
    project.push(SEVEN | {25: "slip(worst, 100);"})
    project.run()
    assert project.commented[5:] == ["worst"]


def test_a_resolved_thread_stays_dismissed_even_if_the_code_leaves_and_returns(project, tmp_path):
    project.push({10: "slip(a, 90);"})
    assert project.run("--fail-on=inline", status=1).annotations[0].startswith("::error file=src/Cart.java,")
    project.pull.threads[0].resolved = True
    project.push({10: "other();"})
    project.run()
    project.push({10: "slip(a, 90);"}, above=2)
    result = project.run("--fail-on=inline", "--reports", tmp_path / "reports")
    assert project.commented == ["a"]
    assert "is wrong" not in project.summary
    assert "1 dismissed" in project.summary
    assert (result.outputs["findings"], result.outputs["dismissed"]) == ("0", "1")
    assert json.loads(Path(result.outputs["json-report"]).read_text())["findings"] == []


def test_a_deleted_comment_does_not_return(project):
    project.push({10: "slip(a, 90);"})
    project.run()
    project.pull.threads.clear()
    project.run()
    assert project.github.writes == ["updateIssueComment"]
    assert "`a` is wrong" in project.summary


def test_a_fixed_finding_is_marked_once_and_is_new_again_if_it_returns(project):
    project.push({10: "slip(a, 90);"})
    project.run()
    head = project.push({10: "safe(a, 90);"})
    assert project.run().outputs["fixed"] == "1"
    (thread,) = project.pull.threads
    assert f"**Fixed**: no longer found as of {head[:10]}" in thread.body
    assert "```suggestion" not in thread.body
    assert not thread.resolved
    assert "no findings" in project.summary
    assert "1 fixed" in project.summary
    project.run()
    assert project.github.writes == []

    project.push({10: "slip(a, 90);"})
    project.run()
    project.run()
    assert project.commented == ["a", "a"]
    assert "fixed" not in project.summary


@pytest.mark.parametrize("settings", [f'exclude = "{CART}"', "max-comments = 0", None])
def test_a_finding_that_was_not_looked_for_is_not_fixed(project, settings):
    project.push({10: "slip(a, 90);"})
    project.run()
    project.commit("main", {".jitreview.toml": settings or ""})
    assert project.run(*([] if settings else ["--only=ranking"])).outputs["fixed"] == "0"
    assert "Fixed" not in project.pull.threads[0].body


@pytest.mark.parametrize("contents", ["read", "write"])
def test_resolving_needs_contents_write_and_a_refusal_is_said_once(project, contents):
    project.github.account.permissions["contents"] = contents
    project.push({10: "slip(a, 90);", 20: "slip(b, 90);"})
    project.run()
    project.push({10: "other();"})
    result = project.run("--resolve-fixed")
    assert [thread.resolved for thread in project.pull.threads] == [contents == "write"] * 2
    assert all("**Fixed**" in thread.body for thread in project.pull.threads)
    assert result.log.count("`contents: write`") == (contents == "read")
    assert "resolved" not in project.summary


def test_markers_count_only_at_the_start_of_our_own_comments(project):
    project.push({10: "slip(a, 90);"})
    project.github.account.login = "mimic"
    project.run()
    project.pull.threads[0].resolved = True
    copied = project.summary
    project.github.account.login = BOT
    quoting = project.pull.create_comment(BOT, f"Another workflow quotes:\n{copied}")
    project.run()
    assert project.github.writes == ["review", "comment"]
    assert (project.pull.comments[0].body, quoting.body) == (copied, f"Another workflow quotes:\n{copied}")


def test_the_stored_markers_keep_their_form(project):
    project.push({10: "other();"})
    project.adjust = lambda _: [finding(fingerprint="0123456789abcdef0123")]
    project.run()
    assert project.pull.reviews[0].body.startswith("<!-- jitreview:v1 review 0123456789abcdef0123 -->\n")
    thread = project.pull.threads[0]
    assert thread.body.startswith("<!-- jitreview:v1 finding likely-slip 0123456789abcdef0123 -->\n")
    project.adjust = lambda _: []
    project.run()
    assert thread.body.startswith("<!-- jitreview:v1 fixed likely-slip 0123456789abcdef0123 -->\n")


def test_our_comments_are_found_behind_pages_of_others(project):
    project.push({10: "slip(a, 90);"})
    for number in range(230):
        project.pull.create_comment("reader", f"Remark {number}")
    remarks = [{"path": CART, "line": 10, "body": "Why?"}] * 120
    project.pull.create_review("reader", {"event": "COMMENT", "body": "Questions", "comments": remarks})
    project.run()
    project.pull.threads[-1].resolved = True
    assert project.run().outputs["dismissed"] == "1"
    assert project.github.requests == ["compare", "files", "query", "query", "query", "updateIssueComment"]


def test_a_dry_run_prints_what_it_would_post(project):
    project.push({10: "slip(a, 90);"})
    result = project.run("--dry-run")
    assert project.github.writes == []
    assert f"would comment on {CART}:10" in result.log
    assert "safe(a, 90);" in result.log
    assert "### jitreview: 1 finding" in result.log
    assert result.outputs["new-comments"] == "0"


def test_a_dry_run_leaves_earlier_comments_alone(project):
    project.push({10: "slip(a, 90);"})
    project.run()
    project.pull.create_review(BOT, {"body": "<!-- jitreview:v1 review -->"})
    project.push({10: "slip(b, 90);"})
    log = project.run("--dry-run", "--resolve-fixed").log
    assert project.github.writes == []
    assert all(f"would {verb}" in log for verb in ("delete", "post a review", "edit the summary", "resolve"))
