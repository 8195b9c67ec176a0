"""The project index: what it holds, and that no state of its file changes a review."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from copies import RULES, TOTAL, findings, holding, links
from jitreview.changes.change import staged
from jitreview.changes.git import Repository
from jitreview.index import cache, project
from jitreview.index.store import Store, Unavailable
from jitreview.review import review
from jitreview.rules import RANKING
from jitreview.rules import RULES as ALL_RULES
from jitreview.settings import Settings
from repositories import JITREVIEW, Repo, java

PASTE = [("Cart.java", "shop/Order.java")]


@pytest.fixture
def pasted(repo):
    """A copy of a committed method is staged."""
    repo.commit(
        {"shop/Order.java": holding("Order", TOTAL), "shop/Shelf.java": java("Shelf", "stock(count);")}
    )
    repo.stage({"Cart.java": holding("Cart", TOTAL)})
    return repo


def index_files():
    return list(Path(os.environ["JITREVIEW_CACHE"]).glob("*.sqlite"))


def indexed_blobs():
    with closing(sqlite3.connect(*index_files())) as database:
        return database.execute("SELECT count(*) FROM blobs").fetchone()[0]


def review_here(repo, **options):
    settings = Settings(disable=tuple({RANKING, *ALL_RULES} - {"duplicate-code"}))
    with Repository(repo.path) as repository:
        return review(repository, staged(repository), settings, **options)


def fillers(number):
    return {f"fill/F{n}.java": java(f"F{n}", f"add(count, {n});") for n in range(number)}


def test_declarations_sub_tokens_and_calls(pasted):
    with Repository(pasted.path) as repository:
        change = staged(repository)
        seen = project.Project(repository, change, change.files, Settings())
        [(path, fill)] = seen.callers("stock")
        assert (path, *fill) == (
            "shop/Shelf.java",
            "method",
            "fill",
            "Shelf.fill",
            2,
            4,
            "stock count",
            ["stock"],
        )
        assert [path for path, _ in seen.named("total")] == ["Cart.java", "shop/Order.java"]
        assert "item unit price multiply" in seen.declarations("Cart.java")[1].sub_tokens
        assert list(seen.named("stock")) == []


def test_the_index_command_writes_only_to_the_cache(pasted):
    before = {path: path.stat().st_mtime_ns for path in pasted.path.rglob("*")}
    assert pasted.jitreview("index").stdout == f"jitreview: indexed 3 Java files in {index_files()[0]}\n"
    assert "indexed 2 Java files" in pasted.jitreview("index", "HEAD").stdout
    assert {path: path.stat().st_mtime_ns for path in pasted.path.rglob("*")} == before


def test_install_builds_the_index_when_asked(pasted):
    assert "`jitreview index` builds" in pasted.jitreview("install").stdout
    assert index_files() == []
    assert "indexed 3 Java files" in pasted.jitreview("install", "--index").stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "built"), [(b"\n", 1), (b"n\n", 0)])
def test_install_asks_on_a_terminal(pasted, answer, built):
    ours, theirs = os.openpty()
    os.write(ours, answer)
    subprocess.run(
        [*JITREVIEW, "install"], cwd=pasted.path, stdin=theirs, stdout=theirs, check=True, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert len(index_files()) == built


def test_a_small_change_opens_no_index(repo):
    repo.commit({"Order.java": holding("Order", TOTAL)})
    repo.stage({"Cart.java": java("Cart", "add(count);")})
    assert "sqlite3" not in repo.jitreview("check", "--only", RULES, PYTHONPROFILEIMPORTTIME="1").stderr
    assert index_files() == []


def test_a_commit_does_not_wait_for_a_cold_index(pasted, monkeypatch):
    monkeypatch.setattr(project, "PATIENCE_SECONDS", 0)
    hurried = review_here(pasted, hurried=True)
    assert hurried.findings == []
    assert "2 of 3 files are not in the index yet; `jitreview index`" in hurried.skipped[0].reason
    pasted.jitreview("index")
    warm = review_here(pasted, hurried=True)
    assert (len(warm.findings), warm.skipped) == (1, [])


def test_a_warm_index_reads_only_what_changed(pasted, tmp_path):
    pasted.commit(fillers(20))
    pasted.jitreview("index")
    for number in range(4):
        pasted.commit({f"N{number}.java": holding(f"N{number}", TOTAL)})
    trace = tmp_path / "trace"
    log = pasted.jitreview("log", "-n4", "--only", RULES, GIT_TRACE=str(trace)).stdout
    assert log.count("duplicate-code") == 4
    assert "ls-tree" not in trace.read_text()
    assert indexed_blobs() == 27


def test_each_state_of_the_project_is_searched_as_it_is(pasted, tmp_path):
    pasted.jitreview("index")
    pasted.git("mv", "shop/Order.java", "shop/Moved.java")
    assert links(findings(pasted)) == [("Cart.java", "shop/Moved.java")]
    first = pasted.commit()
    pasted.git("rm", "-q", "shop/Moved.java", "Cart.java")
    pasted.commit()
    pasted.write({"Late.java": holding("Late", TOTAL)})
    assert findings(pasted, "check", "--worktree") == []
    pasted.write({"Later.java": holding("Later", TOTAL)})
    assert links(findings(pasted, "check", "--worktree")) == [("Later.java", "Late.java")]
    for clone in (pasted, pasted.clone(tmp_path / "bare", "--bare", "--depth=3")):
        assert links(findings(clone, "check", first)) == [("Cart.java", "shop/Moved.java")]


def test_a_first_commit_in_a_sha256_repository(tmp_path):
    repo = Repo.create(tmp_path / "new", "--object-format=sha256")
    assert "indexed 0 Java files" in repo.jitreview("index").stdout
    repo.stage({"A.java": holding("A", TOTAL), "B.java": holding("B", TOTAL)})
    assert links(findings(repo)) == [("B.java", "A.java")]
    assert indexed_blobs() == 2


def test_the_indexed_commit_may_be_gone(pasted):
    pasted.jitreview("index")
    pasted.git("commit", "-q", "--amend", "-m", "Reworded", "--only")
    pasted.git("reflog", "expire", "--expire=now", "--all")
    pasted.git("gc", "-q", "--prune=now")
    assert links(findings(pasted)) == PASTE


def test_a_partial_clone_fetches_nothing_for_the_index(pasted, tmp_path):
    pasted.commit()
    clone = pasted.clone(tmp_path / "partial", "--filter=blob:none", "--sparse")
    clone.stage({"Quote.java": holding("Quote", TOTAL)})
    packs = clone.git("count-objects", "-v")
    found = clone.review("check", "--only", RULES)
    assert links(found["findings"]) == [("Quote.java", "Cart.java")]
    assert "2 of 4 files are not in this partial clone" in found["skipped"][0]["reason"]
    assert "2 more are not in this partial clone" in clone.jitreview("index").stdout
    assert clone.git("count-objects", "-v") == packs
    clone.git("sparse-checkout", "disable")
    assert links(findings(clone)) == [("Quote.java", "Cart.java", "shop/Order.java")]


def test_damage_is_mended(pasted):
    pasted.jitreview("index")
    [file], dice = index_files(), random.Random(0)
    sound = file.read_bytes()
    pages = [sound[:at] + dice.randbytes(4096) + sound[at + 4096 :] for at in range(0, len(sound), 4096)]
    for damaged in (b"", b"not a database", sound[: len(sound) // 2], *pages):
        file.write_bytes(damaged)
        found = review_here(pasted, hurried=True)
        assert (len(found.findings), found.skipped) == (1, [])
    file.write_bytes(pages[-1])
    assert "indexed 3 Java files" in pasted.jitreview("index").stdout
    assert indexed_blobs() == 3


def test_a_cache_that_cannot_be_made(pasted, tmp_path):
    (tmp_path / "file").touch()
    nowhere = str(tmp_path / "file" / "cache")
    assert links(findings(pasted, JITREVIEW_CACHE=nowhere)) == PASTE
    done = pasted.jitreview("index", check=False, JITREVIEW_CACHE=nowhere)
    assert (done.returncode, "cannot write" in done.stderr) == (3, True)


@pytest.mark.parametrize("limit", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_index_is_still_read(pasted, monkeypatch, limit):
    pasted.jitreview("index", "HEAD")
    pasted.stage(fillers(60))
    set_up = Store._set_up

    def limited(store):
        set_up(store)
        if store._rows("PRAGMA database_list")[0][2]:
            store._rows(f"PRAGMA {limit}")

    monkeypatch.setattr(Store, "_set_up", limited)
    # With no time to read it again, the original can only come from the file.
    monkeypatch.setattr(project, "PATIENCE_SECONDS", 0)
    found = review_here(pasted, hurried=True)
    assert (len(found.findings), found.skipped, indexed_blobs()) == (1, [], 2)


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_commit_does_not_wait_for_another_runs_lock(pasted, lock):
    pasted.jitreview("index", "HEAD")
    with closing(sqlite3.connect(*index_files(), isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        with pytest.raises(Unavailable), closing(Store(*index_files())) as store:
            store.add({})
        assert links(findings(pasted)) == PASTE


def test_runs_side_by_side_and_killed(pasted):
    pasted.git("reset", "-q")
    pasted.commit(fillers(800))
    pasted.stage({"Cart.java": holding("Cart", TOTAL)})
    runs = [
        subprocess.Popen([*JITREVIEW, "index"], cwd=pasted.path, stdout=subprocess.DEVNULL) for _ in range(3)
    ]
    while not index_files() and runs[0].poll() is None:
        time.sleep(0.01)
    runs[0].kill()
    assert links(findings(pasted, "scan", "Cart.java")) == PASTE
    assert [run.wait(60) for run in runs][1:] == [0, 0]
    assert (indexed_blobs(), links(findings(pasted))) == (803, PASTE)


def test_a_kill_in_the_middle_of_a_write_leaves_no_trace(pasted):
    pasted.jitreview("index")
    half = "import os, sqlite3, sys; d = sqlite3.connect(sys.argv[1]); d.execute('PRAGMA cache_size = 1'); "
    half += "d.execute('DELETE FROM keys'); "
    half += "d.execute('UPDATE blobs SET declarations = zeroblob(99999)'); os._exit(0)"
    subprocess.run([sys.executable, "-c", half, *index_files()], check=True)
    assert Path(f"{index_files()[0]}-journal").exists()
    assert links(findings(pasted)) == PASTE


def test_old_versions_are_dropped(pasted, monkeypatch):
    pasted.commit(fillers(20))
    pasted.jitreview("index")
    pasted.git("rm", "-qr", "fill")
    pasted.commit()
    pasted.stage({"Quote.java": holding("Quote", TOTAL)})
    monkeypatch.setattr(cache, "MOST_STALE", 0)
    monkeypatch.setattr(cache, "MOST_DRIFT", 0)
    assert len(review_here(pasted).findings[0].related) == 2
    assert indexed_blobs() == 4
