"""The commands as a user runs them."""

import json
import os
import re
import subprocess
import sys

import pytest

from jitreview import progress
from repositories import JITREVIEW, ROOT, java, places, run

LEDGER = (ROOT / "tests/fixtures/Ledger.java").read_text(encoding="utf-8")
ONE = java("Cart", "add(count);")


def test_json_follows_the_contract(repo):
    base = repo.commit({"README.md": ""})
    head = repo.commit({"src/Ledger.java": LEDGER})
    review = repo.review("check", "HEAD")
    assert (review["schema"], review["base"], review["head"]) == (1, base, head)
    assert (review["findings"], review["skipped"]) == ([], [])
    assert 0 < review["risk"]["probability"] < 1
    assert review["risk"]["reasons"]
    scores = [line["score"] for line in review["lines"]]
    assert scores == sorted(scores, reverse=True)
    assert 1 > scores[0] > scores[-1] > 0
    assert repo.review("scan")["risk"] is None


@pytest.mark.parametrize(
    "content",
    [
        LEDGER.replace("\n", "\r\n").encode(),
        LEDGER.encode("utf-8-sig"),
        LEDGER.encode("latin-1"),
        LEDGER.replace("    ", "\t").encode(),
        LEDGER.replace("\n", "  \n").rstrip().encode(),
    ],
    ids=["crlf", "bom", "latin-1", "tabs", "trailing blanks"],
)
def test_the_way_a_file_is_saved_changes_nothing(repo, content):
    repo.stage({"Ledger.java": LEDGER})
    clean = repo.review()
    repo.stage({"Ledger.java": content})
    assert repo.review() == clean


def test_the_surprising_token_is_marked_with_what_was_expected(repo):
    repo.commit({"Ledger.java": LEDGER})
    repo.stage({"Ledger.java": LEDGER.replace("this.cents = cents;", "/* 値 */ this.cents = label;")})
    assert repo.jitreview("check", "--only", "ranking").stdout.split("\n")[:4] == [
        "Look first at",
        "Ledger.java:66",
        "  | /* 値 */ this.cents = label;",
        "                          ^^^^^ expected cents",
    ]


def test_colour_follows_the_terminal(repo):
    pty = pytest.importorskip("pty")
    repo.stage({"Cart.java": ONE})

    def on_a_terminal(**variables):
        screen, terminal = pty.openpty()
        variables = os.environ | {"TERM": "xterm"} | variables
        subprocess.run([*JITREVIEW, "check"], cwd=repo.path, stdout=terminal, env=variables, check=True)
        return os.read(screen, 10_000).decode()

    assert "\x1b[" in on_a_terminal()
    assert "\x1b[" not in on_a_terminal(NO_COLOR="1")
    assert "\x1b[" not in repo.jitreview("check").stdout


def test_long_work_shows_progress_on_a_terminal_only(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", -1)
    assert list(progress.with_progress("abc", 3, "file")) == ["a", "b", "c"]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(progress.with_progress("abc", 3, "file")) == ["a", "b", "c"]
    assert "1/3" in capsys.readouterr().err


def test_text_from_the_repository_cannot_drive_the_terminal(repo):
    repo.commit({"\x1b[2J.java": java("Cart", 'show("\x1b]0;owned\x07 \u202e", count);')}, "\x1b[31mRed")
    for command in (["check", "HEAD"], ["log"]):
        output = repo.jitreview(*command).stdout
        assert "\\x1b[2J.java" in output
        assert output.replace("\n", "").isprintable()


def test_a_terminal_without_unicode_gets_escapes(repo):
    repo.stage({"名前.java": ONE})
    assert "\\u540d\\u524d.java" in repo.jitreview("check", PYTHONIOENCODING="ascii").stdout


def test_scan_takes_paths_from_the_current_folder(repo):
    one = "class A {}\n"
    repo.commit({"a/A.java": one, "a/deep/B.java": one, "b/C.java": one, "b/notes.txt": ""})
    repo.write({"a/New.java": one})
    assert [path for path, _ in places(repo.review("-C", "a", "scan", "."))] == [
        "a/A.java",
        "a/New.java",
        "a/deep/B.java",
    ]
    assert places(repo.review("-C", "a", "scan", "--rev", "HEAD", "../b", "deep/B.java")) == [
        ("a/deep/B.java", 1),
        ("b/C.java", 1),
    ]
    assert len(repo.review("-C", "b", "scan")["lines"]) == 4
    assert len(repo.review("scan", str(repo.path))["lines"]) == 4
    assert repo.review("scan", "b/notes.txt")["skipped"] == [
        {"path": "b/notes.txt", "reason": "not a Java file"}
    ]


def test_log_gives_each_commit_its_own_review_riskiest_first(repo):
    small = repo.commit({"Cart.java": "class Cart {}\n"})
    large = repo.commit({"Ledger.java": LEDGER})
    prose = repo.commit({"README.md": "Hello\n"})

    def heads(*arguments, **options):
        lines = repo.jitreview("log", *arguments, "--format", "json", **options).stdout.splitlines()
        return [json.loads(line)["head"] for line in lines]

    assert heads() == [large, small, prose]
    assert heads("HEAD~2..HEAD") == [large, prose]
    assert heads("-n", "1") == [prose]
    assert heads("--stdin", stdin=f"{small[:9]} Subject\r\n\nHEAD~1\n") == [large, small]
    assert repo.review("log", "HEAD~2..HEAD~1") == repo.review("check", large) | {"subject": "Change"}
    text = repo.jitreview("log").stdout
    assert re.match(rf"{large[:10]} +\d+%  Change\n +look first at Ledger.java:\d+\n", text)
    assert text.endswith("jitreview: 3 commits, 1 without Java\n")


def test_log_in_a_shallow_clone_reviews_what_it_can(repo, tmp_path):
    commits = [repo.commit({f"{name}.java": java(name)}) for name in "ABC"]
    done = repo.clone(tmp_path / "clone", "--depth=2").jitreview("log", "--format", "json", check=False)
    newest, oldest = map(json.loads, done.stdout.splitlines())
    assert (newest["head"], len(newest["lines"])) == (commits[2], 2)
    assert (oldest["head"], oldest["lines"]) == (commits[1], [])
    assert "shallow" in oldest["skipped"][0]["reason"]
    assert done.returncode == 3


def test_an_empty_repository_has_nothing_to_review(repo):
    for command in ("check", "scan"):
        assert repo.jitreview(command).stdout == "jitreview: no Java to review\n"
    assert repo.jitreview("log", "--format", "json").stdout == ""


def assert_refused(done, cause, status=2):
    assert (done.returncode, done.stdout) == (status, "")
    assert re.fullmatch(rf"jitreview: .*{re.escape(cause)}.*\n", done.stderr)


@pytest.mark.parametrize("command", ["check", "scan", "log", "install", "uninstall"])
def test_outside_a_repository(tmp_path, command):
    done = run([*JITREVIEW, command], tmp_path, check=False, GIT_CEILING_DIRECTORIES=str(tmp_path.parent))
    assert_refused(done, "not a git repository")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "nope"], "unknown revision 'nope'"),
        (["check", "HEAD..nope"], "unknown revision 'nope'"),
        (["check", "HEAD:Cart.java"], "unknown revision 'HEAD:Cart.java'"),
        (["check", "--", "--output=x"], "unknown revision '--output=x'"),
        (["check", "HEAD", "--worktree"], "not allowed with"),
        (["check", "--only", "speling"], "unknown name 'speling'"),
        (["check", "--fail-on", "often"], "unknown name 'often'"),
        (["check", "--format", "xml"], "invalid choice: 'xml'"),
        (["log", "nope..HEAD"], "unknown revision 'nope'"),
        (["scan", "--rev", "nope"], "unknown revision 'nope'"),
        (["scan", "Nope.java"], "no such path: Nope.java"),
        (["scan", "--rev", "HEAD", "Nope.java"], "no such path in HEAD: Nope.java"),
        (["scan", "../Other.java"], "outside the repository"),
        (["-C", "nowhere", "check"], "cannot enter nowhere"),
        ([], "required: COMMAND"),
    ],
)
def test_bad_input_gets_one_line(repo, arguments, cause):
    repo.commit({"Cart.java": ONE})
    assert_refused(repo.jitreview(*arguments, check=False), cause)


def test_without_git(repo):
    assert_refused(repo.jitreview("check", check=False, PATH=""), "cannot run git", status=3)


def test_a_reader_that_stops_early_is_no_error(repo):
    repo.stage({"Cart.java": ONE})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*JITREVIEW, "check"], cwd=repo.path, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
