"""jitreview as users install it: from a wheel, from a git URL, and through pre-commit."""

import os
import shutil
import sys
import venv

import pytest

from repositories import JITREVIEW, ROOT, Repo, isolated_environment, java, run

PIP = [sys.executable, "-m", "pip", "--quiet"]
PRE_COMMIT = [sys.executable, "-m", "pre_commit"]
ONE = java("Cart", "add(count);")
TWO = java("Cart", "add(count);", "log(count);")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """This work tree as a repository of its own, as it would be once committed and pushed."""
    folder = tmp_path_factory.mktemp("published")
    names = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT).stdout
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolated_environment(monkeypatch, folder)
        repo = Repo.create(folder / "jitreview")
        repo.commit(
            {name: (ROOT / name).read_bytes() for name in names.split("\0") if (ROOT / name).is_file()}
        )
    return repo


def test_a_wheel_is_small_and_reviews_a_commit_without_torch(published, repo, tmp_path):
    run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", published.path], tmp_path)
    home = tmp_path / "with space"
    venv.create(home, symlinks=os.name != "nt")
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    run([*PIP, "--python", home, "install", *(tmp_path / "dist").glob("*.whl")], tmp_path)

    files = [file for file in home.rglob("*") if file.is_file() and not file.is_symlink()]
    assert sum(file.stat().st_size for file in files) < 250 * 2**20
    assert run([scripts / "python", "-c", "import torch"], tmp_path, check=False).returncode == 1

    run([scripts / "jitreview", "install"], repo.path)
    repo.stage({"Cart.java": ONE})
    assert "look first at Cart.java:" in run(["git", "commit", "-m", "Add"], repo.path).stderr


def test_a_git_url_brings_the_model_and_the_hook_script(published, repo, tmp_path):
    target = tmp_path / "site"
    run([*PIP, "install", "--no-deps", "--target", target, f"git+{published.path.as_uri()}"], tmp_path)
    assert (target / "jitreview_hooks/pre-commit").exists()
    repo.stage({"Cart.java": ONE})
    assert len(repo.review(PYTHONPATH=str(target))["lines"]) == 3
    # The review above did use this copy of the model.
    (target / "jitreview_models/line/model.onnx").write_text("damaged")
    done = repo.jitreview("check", check=False, PYTHONPATH=str(target))
    assert (done.returncode, "cannot load the model" in done.stderr) == (3, True)


def test_through_pre_commit(published, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "store"))
    config = f"""repos:
  - repo: {published.path.as_posix()}
    rev: {published.git("rev-parse", "HEAD")}
    hooks:
      - {{id: jitreview, verbose: true}}
      - {{id: jitreview-files, verbose: true, stages: [manual]}}
"""
    repo.commit({".pre-commit-config.yaml": config, "Cart.java": ONE, "Shop.java": ONE})
    run([*PRE_COMMIT, "install"], repo.path)

    repo.stage({"Cart.java": TWO})
    repo.write({"Cart.java": TWO + "// not staged\n"})
    assert "look first at Cart.java:4" in run(["git", "commit", "-m", "Log"], repo.path).stderr
    assert repo.git("log", "-1", "--format=%s") == "Log"

    between = run([*PRE_COMMIT, "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD"], repo.path).stdout
    assert "look first at Cart.java:4" in between
    whole = run(
        [*PRE_COMMIT, "run", "jitreview-files", "--all-files", "--hook-stage", "manual"], repo.path
    ).stdout
    assert "no findings in 2 files" in whole


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_review_opens_no_socket(repo, tmp_path):
    def sockets_of(command):
        log = tmp_path / "calls"
        run(["strace", "--follow-forks", "--trace=socket,connect", "--output", log, *command], repo.path)
        return [line for line in log.read_text().splitlines() if "AF_INET" in line]

    repo.stage({"Cart.java": ONE})
    assert sockets_of([sys.executable, "-c", "import socket; socket.socket()"])
    assert sockets_of([*JITREVIEW, "check"]) == []


def test_telemetry_is_off_before_onnxruntime_loads(repo, tmp_path):
    watch = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("disabled:", os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(watch)
from jitreview.cli import main
main()
"""
    home = tmp_path / "home"
    home.mkdir()
    repo.stage({"Cart.java": ONE})
    variables = {"ORT_DISABLE_TELEMETRY": "0", "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    assert run([sys.executable, "-c", watch, "check"], repo.path, **variables).stdout.startswith(
        "disabled: 1\n"
    )
    # With telemetry on, onnxruntime stores an identifier of the machine here.
    assert list(home.iterdir()) == []
