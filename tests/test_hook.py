"""Real commits through the installed hook."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from repositories import ROOT, Repo, java, run

ONE = java("Cart", "add(count);")
TWO = java("Cart", "add(count);", "log(count);")
ONE_LINE = r"jitreview: no findings in 1 file, risk \d+%; look first at {}\n"


@pytest.fixture
def hooked(repo):
    repo.commit({"Cart.java": ONE, "Shop.java": ONE})
    repo.jitreview("install")
    return repo


def commit(repo, *options, **variables):
    """What the hook printed. The commit must have been made."""
    before = repo.git("rev-parse", "HEAD", check=False)
    done = run(["git", "commit", "-q", "-m", "Change", *options], repo.path, **variables)
    assert repo.git("rev-parse", "HEAD") != before
    return done.stdout + done.stderr


def test_a_java_change_gets_one_line_and_is_committed_as_staged(hooked):
    hooked.stage({"Cart.java": TWO})
    hooked.write({"Cart.java": "\n" + TWO})
    tree = hooked.git("write-tree")
    assert re.fullmatch(ONE_LINE.format("Cart.java:4"), commit(hooked))
    assert hooked.git("rev-parse", "HEAD^{tree}") == tree
    assert (hooked.path / "Cart.java").read_text() == "\n" + TWO


def test_a_change_without_java_gets_nothing(hooked):
    hooked.stage({"README.md": "Hello\n", ".jitreview.toml": "not even valid"})
    assert hooked.jitreview("hook").stdout == ""
    assert commit(hooked) == ""


def test_a_change_without_java_loads_no_parser_and_no_model(hooked):
    hooked.stage({"README.md": "Hello\n"})
    for command in ("hook", "check"):
        imported = hooked.jitreview(command, PYTHONPROFILEIMPORTTIME="1").stderr
        assert "jitreview.changes" in imported
        assert not re.search(r"numpy|onnxruntime|tree_sitter", imported)


def test_commit_all(hooked):
    hooked.write({"Cart.java": TWO})
    assert re.fullmatch(ONE_LINE.format("Cart.java:4"), commit(hooked, "--all"))


def test_commit_only_ignores_what_else_is_staged(hooked):
    hooked.stage({"Shop.java": TWO})
    hooked.write({"Cart.java": TWO})
    assert re.fullmatch(ONE_LINE.format("Cart.java:4"), commit(hooked, "--only", "Cart.java"))


def test_the_first_commit_from_a_subfolder(repo):
    repo.jitreview("install")
    repo.stage({"src/Cart.java": "class Cart {}\n"})
    assert re.fullmatch(ONE_LINE.format("src/Cart.java:1"), commit(Repo(repo.path / "src")))


def test_a_linked_worktree_shares_the_hook(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.write({"Cart.java": TWO})
    assert re.fullmatch(ONE_LINE.format("Cart.java:4"), commit(linked, "--all"))


def test_skipped_files_are_named_on_the_same_line(hooked):
    hooked.stage({"Lexer.java": "// Generated from Lexer.g4 by ANTLR\n" + ONE})
    assert commit(hooked) == "jitreview: no Java to review; skipped Lexer.java (generated)\n"


def test_a_finding_is_shown_and_blocks_only_when_asked(hooked):
    slip = (ROOT / "examples/Range.java").read_bytes()
    hooked.stage({"Range.java": slip})
    assert commit(hooked).startswith("Range.java:17 likely-slip: ")

    hooked.git("reset", "--soft", "HEAD~")
    hooked.stage({".jitreview.toml": 'fail-on = "inline"\n'})
    blocked = run(["git", "commit", "-m", "Change"], hooked.path, check=False)
    assert (blocked.returncode, "fail-on stops this commit" in blocked.stderr) == (1, True)
    assert hooked.jitreview("check", check=False).returncode == 1
    assert hooked.jitreview("check", "--fail-on", "never").returncode == 0


def test_findings_that_are_not_inline_get_a_line_each_and_only_the_best_five(hooked):
    slips = (ROOT / "tests/fixtures/LikelySlip.java").read_bytes()
    hooked.stage({"Parcel.java": slips, ".jitreview.toml": 'max-comments = 1\ndisable = ["misleading-name"]'})
    inline, mentions, _ = (block.split("\n") for block in commit(hooked).split("\n\n"))
    assert inline[1].startswith("  | ")
    assert [line.partition(":")[0] for line in mentions[:-1]] == ["Also worth a look", *["Parcel.java"] * 5]
    assert mentions[-1] == "and 2 more, which `jitreview check HEAD` lists"


def test_a_bad_setting_is_named_and_does_not_block(hooked):
    hooked.stage({"Cart.java": TWO, ".jitreview.toml": 'fail-on = "any"\ncolour = true\n'})
    assert re.fullmatch(r"jitreview: .*unknown setting 'colour'.*goes ahead unreviewed\n", commit(hooked))


@pytest.mark.parametrize("broken", ["onnxruntime", "argparse"])
def test_a_broken_installation_does_not_block(hooked, tmp_path, broken):
    (tmp_path / f"{broken}.py").write_text("raise ImportError('damaged')")
    hooked.stage({"Cart.java": TWO})
    assert "damaged" in commit(hooked, PYTHONPATH=str(tmp_path))


def test_a_removed_installation_does_not_block(hooked, tmp_path):
    hook = hooked.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace(Path(sys.executable).as_posix(), "/gone/python"))
    (tmp_path / "git").symlink_to(shutil.which("git"))
    hooked.stage({"Cart.java": TWO})
    assert "jitreview: not found" in commit(hooked, PATH=str(tmp_path))


def test_python_files_of_the_repository_never_run(hooked):
    planted = "open('ran', 'w')"
    hooked.stage({"Cart.java": TWO, "numpy.py": planted, "argparse.py": planted})
    assert "Cart.java:4" in run([sys.executable, "-m", "jitreview", "check"], hooked.path).stdout
    hooked.stage({"jitreview.py": planted})
    assert "Cart.java:4" in commit(hooked)
    assert not (hooked.path / "ran").exists()


def test_install_follows_hooks_path(repo):
    repo.git("config", "core.hooksPath", "tools/hooks")
    repo.stage({"src/Cart.java": "class Cart {}\n"})
    Repo(repo.path / "src").jitreview("install")
    assert (repo.path / "tools/hooks/pre-commit").exists()
    assert "src/Cart.java:1" in commit(repo)


def test_someone_elses_hook_is_never_touched(repo):
    theirs = "#!/bin/sh\nmake lint\n"
    repo.write({".git/hooks/pre-commit": theirs})
    refused = repo.jitreview("install", check=False)
    assert refused.returncode == 2
    assert "add the line `jitreview hook`" in refused.stderr
    assert "was not installed" in repo.jitreview("uninstall").stdout
    assert (repo.path / ".git/hooks/pre-commit").read_text() == theirs


def test_install_twice_then_uninstall(hooked):
    hook = hooked.path / ".git/hooks/pre-commit"
    once = hook.read_bytes()
    hooked.jitreview("install")
    assert hook.read_bytes() == once
    hooked.jitreview("uninstall")
    assert not hook.exists()


def test_lines_added_to_our_hook_run_and_outlive_it(hooked):
    hook = hooked.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text() + "echo mine\n")
    hooked.jitreview("install")
    hooked.stage({"Cart.java": TWO})
    assert commit(hooked).endswith("Cart.java:4\nmine\n")
    hooked.jitreview("uninstall")
    assert hook.read_text() == "#!/bin/sh\necho mine\n"


def test_the_husky_snippet(repo):
    repo.stage({"Cart.java": "class Cart {}\n"})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    assert "Cart.java:1" in run(["sh", "-e", ROOT / "hooks/husky"], repo.path, PATH=path).stdout
