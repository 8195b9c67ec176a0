"""Input at and past the stated limits, under a cap on memory and time, and runs that are cut short."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from jitreview.java.words import DEEPEST_NESTING
from jitreview.triage import MOST_ADDED_LINES
from repositories import JITREVIEW, ROOT, java, run

SLIP = (ROOT / "examples/Range.java").read_text()
DEEP = DEEPEST_NESTING - 5
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="caps memory and sends signals")


def capped_review(repo):
    command = ["prlimit", f"--data={2 * 2**30}", "--cpu=120", *JITREVIEW, "check", "--format", "json"]
    return json.loads(run(command, repo.path).stdout)


@on_linux
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (java("Big", "f(" * 100_000 + ")" * 100_000 + ";"), "nested deeper than the limit"),
        (java("Big", *["count++;"] * MOST_ADDED_LINES), "added lines in one change"),
        (java("Big", "//" + "x" * 2**22), "larger than the limit"),
        (java("Big", "count++;").replace("\n", "\r"), "lone CR"),
    ],
    ids=["nesting", "change size", "file size", "line ends"],
)
def test_a_file_past_a_limit_is_named_and_hides_no_other(repo, text, reason):
    repo.stage({"Big.java": text, "Range.java": SLIP})
    review = capped_review(repo)
    assert [entry["path"] for entry in review["skipped"] if reason in entry["reason"]] == ["Big.java"]
    assert [finding["path"] for finding in review["findings"]] == ["Range.java"]


@on_linux
def test_files_within_the_limits_are_reviewed_whatever_their_shape(repo):
    shapes = {
        "Calls": ["f(" * DEEP + "count" + ")" * DEEP + ";"],
        "Blocks": ["if (count > 0) {"] * DEEP + ["count--;"] + ["}"] * DEEP,
        "Lambdas": ["run(() -> {"] * (DEEP // 2) + ["});"] * (DEEP // 2),
        "Chain": ["out", *[".add(count)"] * 1200, ";"],
        "Sum": ["int sum = 0" + " + count" * 1500 + ";"],
        "Branches": ["if (count == 0) a();", *(f"else if (count == {n}) a();" for n in range(1, 600))],
        "Smileys": ["// " + ":(" * 500, "add(count);"],
    }
    repo.stage({f"{name}.java": java(name, *statements) for name, statements in shapes.items()})
    review = capped_review(repo)
    assert [entry for entry in review["skipped"] if entry["path"] != "."] == []
    assert {line["path"] for line in review["lines"]} == {f"{name}.java" for name in shapes}


def test_edits_that_damage_any_fixture_cause_no_internal_error(repo):
    chance, fixtures = random.Random(1), sorted((ROOT / "tests/fixtures").rglob("*.java"))
    versions = {f"a{n}/{file.name}": file.read_bytes() for n in range(2) for file in fixtures}
    repo.commit(versions)
    for path, source in versions.items():
        lines = source.split(b"\n")
        for _ in range(6):
            at, other = chance.randrange(len(lines)), chance.choice(lines)
            lines[at] = chance.choice(
                [other, lines[at][:-1], lines[at] + b"\n" + other, chance.randbytes(4).strip(b"\0")]
            )
        repo.write({path: b"\n".join(lines).replace(b"\0", b"")})
    review = repo.review("check", "--worktree")
    assert review["lines"] and [it for it in review["skipped"] if "internal error" in it["reason"]] == []


@pytest.fixture
def history(repo):
    for number in range(45):
        repo.commit({"Range.java": SLIP.replace("return true", f"return price > {number}")})
    return repo


def test_a_long_history_gives_what_each_commit_gives_alone(history):
    # A worker that imported from the repository would end here.
    history.write({f"{name}.py": "import os; os._exit(9)" for name in ("multiprocessing", "numpy")})
    done = run([Path(sys.executable).with_name("jitreview"), "log", "--format", "json"], history.path)
    together = done.stdout.splitlines()
    assert done.stderr == ""
    alone = history.jitreview("log", "-n", "5", "--format", "json").stdout.splitlines()
    assert len(together) == 45 and set(alone) < set(together)


@on_linux
def test_ctrl_c_ends_a_run_quietly(history):
    commits = history.git("rev-list", "HEAD") + "\n"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([*JITREVIEW, "log", "--stdin"], cwd=history.path, text=True, **pipes)
    # A pipe holds less than this, so the write returns only once the program is reading.
    process.stdin.write(commits * 200)
    process.stdin.flush()
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60), process.returncode) == (("", ""), 130)


@on_linux
@pytest.mark.skipif(
    (os.cpu_count() or 1) < 2 or not shutil.which("pgrep"), reason="needs two cores and pgrep"
)
def test_ctrl_c_while_workers_start_is_quiet_and_spoils_no_index(repo):
    repo.commit({f"A{number}.java": java(f"A{number}", "add(count);") for number in range(900)})
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([*JITREVIEW, "index"], cwd=repo.path, start_new_session=True, **pipes)
    find_worker = ["pgrep", "--parent", process.pid, "--full", "spawn_main"]
    while process.poll() is None and not run(find_worker, repo.path, check=False).stdout:
        pass
    # A terminal sends it to every process of the job.
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=60), process.returncode) == ((b"", b""), 130)
    assert "indexed 900 Java files" in repo.jitreview("index").stdout
