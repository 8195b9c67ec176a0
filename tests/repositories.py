"""Real git repositories, and the real command run inside them."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
JITREVIEW = [sys.executable, "-P", "-m", "jitreview"]


def isolated_environment(monkeypatch, home):
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT", "JITREVIEW")) or name.endswith("_COLOR"):
            monkeypatch.delenv(name)
    settings = home / "gitconfig"
    settings.write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("JITREVIEW_CACHE", str(home / "cache"))


def run(command, folder, *, stdin=None, check=True, **variables):
    done = subprocess.run(
        [str(part) for part in command],
        cwd=folder,
        input=stdin,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=300,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        run(["git", "init", "-q", *options], path)
        return cls(path)

    def clone(self, path, *options):
        run(["git", "clone", "-q", *options, self.path.as_uri(), path], self.path)
        return Repo(path)

    def git(self, *arguments, **options):
        return run(["git", *arguments], self.path, **options).stdout.strip()

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def stage(self, files):
        self.write(files)
        self.git("--literal-pathspecs", "add", "--", *files)

    def commit(self, files=None, message="Change"):
        if files:
            self.stage(files)
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def jitreview(self, *arguments, **options):
        return run([*JITREVIEW, *arguments], self.path, **options)

    def review(self, *arguments, **options):
        """The JSON report of a command; of `check` if none is given."""
        return json.loads(self.jitreview(*(arguments or ["check"]), "--format", "json", **options).stdout)


def java(name="Cart", *statements):
    """A class whose statements stand on line 3 and after."""
    body = "".join(f"        {statement}\n" for statement in statements)
    return f"class {name} {{\n    void fill(int count) {{\n{body}    }}\n}}\n"


def places(review):
    return sorted((line["path"], line["line"]) for line in review["lines"])
