"""Random histories through real git. What is read back must be what was committed."""

import os
import random
import shutil
import sys
from codecs import BOM_UTF8

import pytest

from jitreview.changes import change
from jitreview.changes.git import Repository
from jitreview.changes.listing import differences, java_files
from repositories import java

LINES = [
    *(b"++i;", b"--i;", b"++ b/A.java", b"-- a/A.java", b"@@ -1 +1 @@", b"diff --git a b", b"\\ No newline"),
    *(b"Binary files a and b differ", b"* Unmerged path A.java", b"index 1..2 100644", b"", b"x\ry", b"\xe9"),
    *(b"int a%d = %d;" % (number, number) for number in range(8)),
]
NAMES = [b"A", b"b c", b"tab\t", b"new\nline", b'q"', b"back\\", b"caf\xe9", "日本".encode(), b"-x", b" b/A"]
FILE, PROGRAM, LINK, SUBMODULE = b"100644", b"100755", b"120000", b"160000"


def random_path(chance):
    folders = chance.choices([b"src", b"a b", b"dev", b"x.java.d"], k=chance.randrange(2))
    return b"/".join([*folders, chance.choice(NAMES) + chance.choice([b".java"] * 5 + [b".txt"])])


def edited(chance, content):
    lines = content.removeprefix(BOM_UTF8).split(b"\n")
    at = chance.randint(0, len(lines))
    lines[at : at + chance.randrange(3)] = chance.choices(LINES, k=chance.choice([0, 1, 2, 9]))
    return chance.choice([b"", b"", b"", BOM_UTF8]) + b"\n".join(lines)


def next_tree(chance, tree):
    tree = dict(tree)
    for _ in range(chance.randint(1, 8)):
        path = chance.choice([*tree, *(random_path(chance) for _ in range(4))])
        mode, content = tree.pop(path, (FILE, b""))
        target = chance.choice([path, path, path, random_path(chance), None])
        mode = chance.choice([mode, FILE, FILE, FILE, PROGRAM, LINK, SUBMODULE])
        if target:
            tree[target] = mode, chance.choice([edited(chance, content)] * 4 + [content, b""])
    return tree


def commit_all(repo, trees):
    stream = b""
    for tree in trees:
        stream += b"commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\ndeleteall\n"
        for path, (mode, content) in tree.items():
            name = b'"%b"' % b"".join(b"\\%03o" % byte for byte in path)
            if mode == SUBMODULE:
                stream += b"M %b %040x %b\n" % (mode, len(content) + 1, name)
            else:
                stream += b"M %b inline %b\ndata %d\n%b\n" % (mode, name, len(content), content)
    with Repository(repo.path) as repository:
        repository.run("fast-import", "--quiet", stdin=stream)
    return repo.git("rev-list", "--reverse", "main").split()


def sources(tree):
    regular = {path: content for path, (mode, content) in tree.items() if mode in (FILE, PROGRAM)}
    return {os.fsdecode(path): text for path, text in regular.items() if path.endswith(b".java")}


def lines_of(content):
    return content.removesuffix(b"\n").split(b"\n") if content else []


@pytest.mark.parametrize("seed", range(3))
def test_any_change_is_read_back_whole(repo, seed):
    chance, trees = random.Random(seed), [{}]
    for _ in range(60):
        trees.append(next_tree(chance, trees[-1]))
    commits, seen = commit_all(repo, trees), 0
    with Repository(repo.path) as repository:
        for base, head, old_tree, new_tree in zip(commits, commits[1:], trees, trees[1:], strict=False):
            before, after = sources(old_tree), sources(new_tree)
            found = change.between(repository, base, head)
            paths = [it.path for it in (*found.files, *found.skipped)]
            assert len(paths) == len(set(paths))
            assert after.keys().isdisjoint(entry.path for entry in found.skipped)
            fresh = {path for path, content in after.items() if content and content not in before.values()}
            assert fresh <= set(paths)
            for file in found.files:
                assert file.old == (before[file.old_path] if file.old_path else b"").removeprefix(BOM_UTF8)
                assert file.new in (after.get(file.path, b"").removeprefix(BOM_UTF8), b"")
                lines, new = lines_of(file.old), lines_of(file.new)
                for removed, added in reversed(file.hunks):
                    lines[removed.start - 1 : removed.stop - 1] = new[added.start - 1 : added.stop - 1]
                assert b"\n".join(lines).strip() == file.new.strip()
            seen += len(found.files)

            listed = java_files(repository, base) | differences(repository, base, head)
            assert {path: repository.read(blob) for path, blob in listed.items() if blob} == after
    assert seen > 50


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
@pytest.mark.parametrize("kept_bytes", [0, 20, 70])
def test_a_git_that_dies_in_mid_answer_gives_no_half_file(repo, tmp_path, monkeypatch, kept_bytes):
    repo.commit({"Cart.java": java("Cart", "add(count);")})
    stand_in = tmp_path / "bin/git"
    stand_in.parent.mkdir()
    real = shutil.which("git")
    cut_short = f'head -n 1 | {real} "$@" | head -c {kept_bytes}'
    stand_in.write_text(f'#!/bin/sh\n[ "$1" = cat-file ] || exec {real} "$@"\n{cut_short}\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}")
    with Repository(repo.path) as repository:
        assert [repository.read("HEAD:Cart.java") for _ in range(2)] == [None, None]
