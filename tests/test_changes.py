"""Which lines count as added, in every state that a repository can be in."""

import os
import shutil

import pytest

from jitreview.changes import change
from jitreview.changes.diff import LARGEST_FILE
from jitreview.changes.git import Repository
from repositories import Repo, java, places

ONE = java("Cart", "add(count);")
TWO = java("Cart", "add(count);", "log(count);")
LONG = java("Cart", *(f"add(count, {number});" for number in range(30)))


def added(repo, choose=change.staged, *arguments):
    with Repository(repo.path) as repository:
        files = choose(repository, *arguments).files
    return {file.path: [line for hunk in file.hunks for line in hunk.added] for file in files}


def test_the_first_commit_is_all_new(repo):
    repo.stage({"Cart.java": ONE})
    staged = repo.review()
    assert (staged["base"], staged["head"]) == (None, None)
    assert places(staged) == [("Cart.java", 1), ("Cart.java", 2), ("Cart.java", 3)]

    commit = repo.commit()
    assert repo.review("check", "HEAD") == staged | {"head": commit}


def test_a_partly_staged_file_is_read_from_the_index(repo):
    base = repo.commit({"Cart.java": ONE})
    repo.stage({"Cart.java": TWO})
    repo.write({"Cart.java": "\n\n" + TWO.replace("log(", "show(")})
    review = repo.review()
    assert (review["base"], places(review)) == (base, [("Cart.java", 4)])
    assert "log(count);" in repo.jitreview("check").stdout
    assert places(repo.review("check", "--worktree")) == [("Cart.java", 6)]


def test_the_work_tree_includes_new_files_that_are_not_ignored(repo):
    repo.commit({"Cart.java": ONE, ".gitignore": "out/\n"})
    repo.write({"New.java": ONE, "out/Built.java": ONE, "Intended.java": ONE})
    repo.git("add", "--intent-to-add", "Intended.java")
    assert added(repo) == {}
    assert added(repo, change.work_tree) == {"Intended.java": [1, 2, 3, 4, 5], "New.java": [1, 2, 3, 4, 5]}


def test_two_dots_compare_the_ends_and_three_start_at_the_fork(repo):
    fork = repo.commit({"Cart.java": TWO})
    repo.git("switch", "-qc", "topic")
    topic = repo.commit({"Shop.java": "class Shop {}\n"})
    repo.git("switch", "-q", "main")
    main = repo.commit({"Cart.java": ONE})

    ends, forked = repo.review("check", "main..topic"), repo.review("check", "...topic")
    assert (ends["base"], ends["head"], places(ends)) == (main, topic, [("Cart.java", 4), ("Shop.java", 1)])
    assert (forked["base"], places(forked)) == (fork, [("Shop.java", 1)])


def test_a_renamed_file_adds_only_its_edits(repo):
    repo.commit({"Cart.java": LONG, "Same.java": TWO})
    repo.git("mv", "Same.java", "Moved.java")
    repo.git("rm", "-q", "Cart.java")
    repo.stage({"shop/Cart.java": LONG.replace("count, 7", "count, 70")})
    assert added(repo) == {"shop/Cart.java": [10]}


def test_a_merge_adds_only_what_neither_parent_has(repo):
    repo.commit({"Cart.java": LONG})
    repo.git("switch", "-qc", "topic")
    theirs = LONG.replace("count, 20", "theirs")
    repo.commit({"Cart.java": theirs.replace("count, 1)", "left)"), "Topic.java": TWO})
    repo.git("switch", "-q", "main")
    repo.commit({"Cart.java": LONG.replace("count, 1)", "right)")})
    repo.git("merge", "topic", check=False)
    assert repo.review()["skipped"] == [{"path": "Cart.java", "reason": "has unresolved conflicts"}]

    repo.stage({"Cart.java": theirs.replace("count, 1)", "both)")})
    assert added(repo) == {"Cart.java": [4]}
    repo.commit()
    assert added(repo, change.of_revisions, "HEAD") == {"Cart.java": [4]}


@pytest.mark.parametrize(
    "command",
    [
        ("update-index", "--split-index"),
        ("update-index", "--index-version", "4"),
        ("sparse-checkout", "set", "--sparse-index", "a"),
        ("config", "diff.noprefix", "true"),
        ("config", "diff.external", "false"),
        ("config", "diff.renames", "false"),
        ("config", "diff.context", "9"),
        ("config", "color.ui", "always"),
        ("config", "core.autocrlf", "true"),
    ],
    ids=" ".join,
)
def test_index_formats_and_diff_settings_change_nothing(repo, command):
    repo.commit({"a/Cart.java": ONE, "b/Other.java": ONE})
    repo.git(*command)
    repo.stage({"a/Cart.java": TWO})
    assert added(repo) == {"a/Cart.java": [4]}


def test_variables_that_alter_diffs_change_nothing(repo, monkeypatch):
    repo.commit({"Cart.java": ONE})
    repo.stage({"Cart.java": TWO})
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=5")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert added(repo) == {"Cart.java": [4]}


@pytest.mark.parametrize("attribute", ["-diff", "binary", "diff=loud"])
def test_attributes_neither_hide_java_nor_run_programs(repo, attribute):
    repo.git("config", "diff.loud.textconv", "touch ran; cat")
    repo.commit({"Cart.java": ONE, ".gitattributes": f"*.java {attribute}\n"})
    repo.stage({"Cart.java": TWO})
    assert added(repo) == {"Cart.java": [4]}
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_newer_repository_formats(tmp_path, option):
    try:
        repo = Repo.create(tmp_path / "project", option)
    except AssertionError:
        pytest.skip(f"this git has no {option}")
    repo.stage({"Cart.java": ONE})
    assert added(repo) == {"Cart.java": [1, 2, 3, 4, 5]}
    repo.commit()
    head = repo.commit({"Cart.java": TWO})
    review = repo.review("check", "HEAD")
    assert (review["head"], places(review)) == (head, [("Cart.java", 4)])


def test_a_subfolder_of_a_linked_worktree(repo, tmp_path):
    repo.commit({"a/Cart.java": ONE, "b/Other.java": ONE})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    Repo(tmp_path / "linked").stage({"a/Cart.java": TWO})
    assert added(Repo(tmp_path / "linked" / "b")) == {"a/Cart.java": [4]}
    assert added(repo) == {}


@pytest.mark.parametrize(
    "options",
    [
        ["--bare"],
        ["--no-checkout"],
        ["--depth=2"],
        ["--filter=blob:none", "-n"],
        ["--filter=tree:0", "--bare"],
    ],
    ids=" ".join,
)
def test_every_kind_of_clone_gives_the_same_review(repo, tmp_path, options):
    marks = {
        ".gitattributes": "Made.java linguist-generated\n",
        ".jitreview.toml": 'exclude = ["Old.java"]\n',
    }
    repo.commit({"Cart.java": ONE, **marks})
    repo.commit({"Cart.java": TWO, "Made.java": ONE, "Old.java": ONE})
    clone = repo.clone(tmp_path / "clone", *options)
    expected = repo.review("check", "HEAD")
    assert [entry["path"] for entry in expected["skipped"]] == ["Made.java", "Old.java"]
    assert clone.review("check", "HEAD") == expected
    assert clone.review("scan", "--rev", "HEAD", "Cart.java") == repo.review(
        "scan", "--rev", "HEAD", "Cart.java"
    )


def test_the_oldest_commit_of_a_shallow_clone_is_not_taken_for_a_first_commit(repo, tmp_path):
    repo.commit({"Cart.java": ONE})
    repo.commit({"Cart.java": TWO})
    done = repo.clone(tmp_path / "clone", "--depth=1").jitreview("check", "HEAD", check=False)
    assert (done.returncode, done.stdout) == (3, "")
    assert "shallow clone" in done.stderr


def test_a_blob_that_cannot_be_fetched_is_named_and_hides_nothing(repo, tmp_path):
    repo.commit({"Cart.java": ONE})
    repo.commit({"Cart.java": TWO, "Shop.java": "class Shop {}\n"})
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none")
    shutil.move(repo.path, tmp_path / "gone")
    review = clone.review("check", "HEAD")
    assert places(review) == [("Shop.java", 1)]
    assert [(entry["path"], "could not be fetched" in entry["reason"]) for entry in review["skipped"]] == [
        ("Cart.java", True)
    ]


@pytest.mark.parametrize("command", [["check"], ["check", "--worktree"], ["scan"]], ids=" ".join)
def test_files_that_cannot_be_read_are_named_and_hide_nothing(repo, command):
    repo.commit({"logo.png": b"\x89PNG\0"})
    repo.git("rm", "-q", "logo.png")
    repo.stage(
        {"Huge.java": b"//\n" * LARGEST_FILE, "Wide.java": ONE.encode("utf-16"), "song.mp3": b"\0\xff"}
    )
    repo.stage({"Shop.java": "class Shop {}\n"})
    (repo.path / "Link.java").symlink_to("Shop.java")
    repo.git("add", "Link.java")
    review = repo.review(*command)
    assert places(review) == [("Shop.java", 1)]
    assert review["skipped"] == [
        {"path": "Huge.java", "reason": "larger than the limit of 4 MiB"},
        {"path": "Link.java", "reason": "a link or a submodule, not a file"},
        {"path": "Wide.java", "reason": "binary, or saved as UTF-16"},
    ]


@pytest.mark.parametrize(
    "folder", ["a b", "日本語", 'q"uo\\te', "[x]*", "new\nline", "-dash", ":colon", os.fsdecode(b"caf\xe9")]
)
def test_odd_paths(repo, folder):
    path = f"{folder}/Cart.java"
    repo.commit({path: ONE, "x/Other.java": ONE})
    repo.commit({path: TWO})
    assert added(repo, change.of_revisions, "HEAD") == {path: [4]}
    assert list(added(repo, change.whole_files, [folder], None)) == [path]
    assert list(added(repo, change.whole_files, [path], "HEAD")) == [path]


def test_new_line_ends_add_no_lines(repo):
    repo.commit({"Cart.java": ONE})
    repo.stage({"Cart.java": TWO.replace("\n", "\r\n")})
    assert added(repo) == {"Cart.java": [4]}
