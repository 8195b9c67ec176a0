"""Whatever GitHub does, no review is posted twice and no finding is lost."""

import time

import pytest

from fake_github.server import preceded_by, refuse
from fake_github.state import BOT, LONGEST_BODY, Refusal, Review
from pull_requests import CART, Rendered, finding, source

SECONDARY = "You have exceeded a secondary rate limit."


@pytest.fixture(autouse=True)
def _two_findings(project):
    project.push({10: "slip(a, 95);", 20: "slip(b, 90);"})


def hang_after_landing(handle):
    handle()
    raise TimeoutError


def names_both(text):
    return "`a` is wrong" in text and "`b` is wrong" in text


@pytest.mark.parametrize(
    "comment",
    [
        {"line": 15},
        {"start_line": 10, "start_side": "RIGHT", "line": 20},
        {"start_line": 10, "start_side": "RIGHT"},
        {"start_line": 9},
        {"side": "UP"},
        {"position": 1},
        {"path": "Other.java"},
        {"body": "x" * (LONGEST_BODY + 1)},
    ],
    ids=lambda comment: ",".join(comment),
)
def test_the_fake_refuses_a_whole_review_for_one_bad_comment(project, comment):
    good = {"path": CART, "line": 10, "body": "Fine"}
    with pytest.raises(Refusal):
        project.pull.create_review(
            BOT, {"event": "COMMENT", "body": "Hi", "comments": [good, good | comment]}
        )
    assert (project.pull.reviews, project.pull.threads) == ([], [])


@pytest.mark.parametrize(
    "errors", [["Line could not be resolved"], [{"message": "Line could not be resolved"}]]
)
def test_after_a_422_the_findings_are_in_the_summary(project, errors):
    project.github.fail("review", refuse(422, "Unprocessable Entity", errors=errors))
    result = project.run()
    assert project.github.writes == ["review", "comment"]
    assert names_both(project.summary)
    assert "Line could not be resolved" in project.summary
    assert result.outputs["new-comments"] == "0"


def test_a_422_that_leaves_the_body_is_not_repeated_on_every_run(project, monkeypatch):
    def leave_the_body(author, request):
        project.pull.reviews.append(Review(author, request["body"], "COMMENTED", request["commit_id"]))
        raise Refusal(422, "Unprocessable Entity")

    monkeypatch.setattr(project.pull, "create_review", leave_the_body)
    project.run()
    project.run()
    assert len(project.pull.reviews) == 1
    assert names_both(project.summary)


@pytest.mark.parametrize("write", ["review", "comment"])
@pytest.mark.parametrize("fault", [refuse(502, landed=True), hang_after_landing], ids=["502", "time-out"])
def test_a_write_that_landed_unanswered_is_not_sent_again(project, monkeypatch, write, fault):
    monkeypatch.setattr("jitreview.github.api.TIMEOUT_SECONDS", 1)
    project.github.fail(write, fault)
    result = project.run()
    assert project.github.writes == ["review", "comment"]
    assert project.commented == ["a", "b"]
    assert project.summary.count("#discussion_r") == 2
    assert result.outputs["new-comments"] == "2"
    assert "::" not in result.log


def test_a_review_that_lands_after_the_run_has_given_up_is_not_doubled(project):
    late = []

    def land_later(handle):
        late.append(handle)
        raise Refusal(504, "Gateway Timeout")

    project.github.fail("review", land_later)
    project.run()
    assert names_both(project.summary)
    late[0]()
    project.run()
    assert project.commented == ["a", "b"]


def test_a_review_that_a_502_lost_is_posted_by_the_next_run(project):
    project.github.fail("review", refuse(502))
    project.run()
    assert project.commented == []
    assert names_both(project.summary)
    assert "502" in project.summary
    project.run()
    assert project.commented == ["a", "b"]
    assert "502" not in project.summary


def test_without_a_summary_comment_the_findings_that_have_no_comment_are_annotations(project):
    project.github.fail("comment", refuse(502))
    result = project.run("--max-comments=1")
    assert project.github.writes == ["review", "comment"]
    assert [line.split("::")[2] for line in result.annotations] == ["`b` is wrong.%0ASuggested: safe(b, 90);"]


def test_a_read_is_tried_again(project):
    for name in ("compare", "files", "query"):
        project.github.fail(name, refuse(503))
    project.run()
    assert project.commented == ["a", "b"]


def test_with_the_api_down_the_run_itself_shows_the_findings(project):
    project.commit("main", {"src/Later.java": source(name="Later")})
    for name in ("compare", "files", "query"):
        project.github.fail(name, *[refuse(502)] * 9)
    result = project.run()
    assert project.github.writes == []
    assert "2 findings in 1 file" in result.step_summary
    assert "502" in result.step_summary
    assert len(result.annotations) == 2


def test_without_the_list_of_files_the_summary_is_still_posted(project):
    project.github.fail("files", refuse(422, "Sorry, this diff is taking too long to generate."))
    project.run()
    assert project.github.writes == ["comment"]
    assert names_both(project.summary)


@pytest.mark.parametrize(
    ("fault", "waits"),
    [
        (refuse(403, "Slow down", {"Retry-After": "7"}), [7, 7]),
        (refuse(429, "Slow down", {"Retry-After": "7"}), [7, 7]),
        (refuse(403, SECONDARY), [60, 120]),
        (refuse(429, "Slow down"), [60, 120]),
    ],
)
def test_a_rate_limit_is_waited_out(project, fault, waits):
    project.github.fail("review", fault, fault)
    project.run()
    assert project.waits == waits
    assert project.commented == ["a", "b"]


def test_a_used_up_limit_is_waited_out_until_its_reset(project):
    def used_up(_handle):
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 40}
        return 200, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}, headers

    project.github.fail("query", used_up)
    project.run()
    assert project.waits == [pytest.approx(40, abs=5)]
    assert project.commented == ["a", "b"]


def test_a_long_rate_limit_is_not_waited_for(project):
    for name in ("review", "comment"):
        project.github.fail(name, refuse(403, SECONDARY, {"Retry-After": "3600"}))
    result = project.run()
    assert project.waits == []
    assert "rate limit" in result.step_summary
    assert "permission" not in result.step_summary
    assert len(result.annotations) == 2


def test_a_review_that_another_run_posted_during_the_wait_is_not_sent_again(project):
    project.github.fail("review", refuse(429, "Slow down", landed=True))
    project.run()
    assert project.commented == ["a", "b"]


def test_a_stranded_review_of_ours_is_replaced(project):
    project.run()
    project.pull.reviews[0].state = "PENDING"
    project.run()
    assert project.github.writes[:2] == ["deletePullRequestReview", "review"]
    assert [review.state for review in project.pull.reviews] == ["COMMENTED"]
    assert project.commented == ["a", "b"]


def test_a_pending_review_that_is_not_ours_is_left_alone(project):
    draft = project.pull.create_review(BOT, {"body": "Half a thought"})
    project.run()
    assert project.pull.reviews == [draft]
    assert "pending review" in project.summary
    assert names_both(project.summary)


def test_a_run_for_an_old_head_leaves_the_pull_request_to_the_newer_run(project):
    job = project.job()
    project.push({10: "slip(a, 95);", 25: "slip(c, 90);"})
    project.run()
    result = project.run(job=job)
    assert project.github.writes == []
    assert f"moved on to {project.pull.head[:10]}" in result.step_summary
    assert names_both(result.step_summary)


def test_a_push_just_before_the_write_does_not_shift_the_comments(project):
    analysed = project.pull.head
    project.github.fail("review", preceded_by(lambda: project.push({10: "slip(a, 95);"}, above=15)))
    project.run()
    assert [(thread.review.commit, thread.line) for thread in project.pull.threads] == [
        (analysed, 10),
        (analysed, 20),
    ]
    assert project.pull.comments == []


def test_a_force_push_just_before_the_write_loses_no_finding(project):
    def force_push():
        project.repo.git("branch", "--force", "topic", "main")
        project.push({5: "other();"})

    project.github.fail("review", preceded_by(force_push))
    result = project.run()
    assert (project.pull.reviews, project.pull.comments) == ([], [])
    assert len(result.annotations) == 2


@pytest.mark.parametrize("files", [41, 301])
def test_every_page_of_files_is_read(project, files):
    others = {f"lib/A{number}.java": f"class A{number} {{}}\n" for number in range(files - 1)}
    project.commit("topic", others)
    assert f"in {files} files" in project.run().step_summary
    assert project.pull.files()[-1]["filename"] == CART
    assert project.commented == ["a", "b"]


def test_a_file_past_the_3000_that_github_lists_is_still_reviewed(project):
    others = {f"data/{number}.txt": "x\n" for number in range(2999)}
    project.commit("topic", others | {"lib/Last.java": source({10: "slip(last, 85);"}, name="Last")})
    project.run(job=project.job("pull_request_target"))
    assert project.github.requests.count("files") == 30
    assert project.commented == ["last"]
    assert names_both(project.summary)


def test_a_file_without_a_patch_is_named_and_costs_no_other_comment(project):
    large = source({10: "slip(large, 99);"}, name="Large") + f"// {'x' * 1000}\n" * 2000
    project.commit("topic", {"src/Large.java": large})
    project.run()
    assert project.commented == ["a", "b"]
    assert "GitHub shows no diff of `src/Large.java`" in project.summary
    assert "`large` is wrong" in project.summary


def test_2000_findings_are_cut_between_entries_and_counted(project):
    many = [finding(message=f"`v{number}` is wröng.", fingerprint=f"{number:020}") for number in range(2000)]
    project.adjust = lambda _: many
    result = project.run()
    shown = [name for name in Rendered(project.summary).code if name.startswith("v")]
    assert shown == [f"v{number}" for number in range(len(shown))]
    assert project.summary.count("is wröng.") == len(shown) > 200
    assert f"Left out for lack of room: {2000 - len(shown):,} findings" in project.summary
    assert "Read in this order" in project.summary
    assert result.step_summary.count("is wröng.") == 2000
