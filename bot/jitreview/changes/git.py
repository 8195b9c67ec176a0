"""Runs git. Only the git command reads every kind of repository, so nothing else is used."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from jitreview.errors import Failure, UsageError

# These would change what a path pattern means, or add context to hunks whatever the options say.
_MISLEADING = ("GIT_DIFF_OPTS", *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")))


class GitError(Failure):
    pass


class Repository:
    """The repository around a folder. `GIT_INDEX_FILE` passes through: it says what a hook is committing."""

    def __init__(self, folder: Path = Path(), environment: Mapping[str, str] | None = None) -> None:
        self.folder = folder.resolve()
        self._environment = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
        self._environment.update(environment or {})
        self._readers: dict[str, subprocess.Popen[bytes]] = {}
        try:
            inside, *up = self.text("rev-parse", "--is-inside-work-tree", "--show-cdup").split("\n")
        except GitError as error:
            raise UsageError(str(error)) from error
        self.work_tree = self.folder.joinpath(*up).resolve() if inside == "true" else None

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets the same repository, with git processes of its own."""
        return Repository, (self.folder, self._environment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for reader in self._readers.values():
            reader.kill()
            reader.communicate()
        self._readers.clear()

    def _start(self, arguments: tuple[str, ...], errors: int, **variables: str) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder,
                env=self._environment | variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise Failure(f"cannot run git: {error.strerror}") from error

    def run(self, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
        process = self._start(arguments, subprocess.PIPE, **variables)
        output, errors = process.communicate(stdin)
        if process.returncode:
            lines = errors.decode(errors="replace").strip().split("\n")
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            raise GitError(cause.removeprefix("fatal: ") or f"git ended with status {process.returncode}")
        return output

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def git_path(self, name: str) -> Path:
        """Where git keeps `name`, given linked worktrees, `core.hooksPath` and the environment."""
        return self.folder / self.text("rev-parse", "--git-path", name)

    @cached_property
    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin")

    def _look_up(self, mode: str, name: str) -> tuple[str, bytes, int] | None:
        """The id, content and size of an object. One git process answers all of a run's questions."""
        if "\n" in name:
            return None
        if mode not in self._readers:
            self._readers[mode] = self._start(("cat-file", mode), subprocess.DEVNULL)
        reader = self._readers[mode]
        assert reader.stdin and reader.stdout
        with suppress(BrokenPipeError):
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
        answer = reader.stdout.readline()
        header = answer.split()
        is_found = len(header) == 3 and header[2].isdigit()
        size = int(header[2]) if is_found else 0
        wanted = size + 1 if is_found and mode == "--batch" else 0
        content = reader.stdout.read(wanted)
        if not answer.endswith(b"\n") or len(content) < wanted:
            # Git was killed, or is of a version that dies when a partial clone cannot fetch an object.
            self._readers.pop(mode).communicate()
            return None
        return (header[0].decode(), content[:-1], size) if is_found else None

    def read(self, name: str) -> bytes | None:
        """The content of the object that `name` denotes, such as an id or `HEAD:pom.xml`."""
        found = self._look_up("--batch", name)
        return found[1] if found else None

    def size(self, name: str) -> int | None:
        found = self._look_up("--batch-check", name)
        return found[2] if found else None

    def find(self, name: str) -> str | None:
        found = self._look_up("--batch", name)
        return found[0] if found else None

    def commit_id(self, revision: str) -> str:
        named = self.find(revision)
        commit = named and self.find(named + "^{commit}")
        if not commit:
            raise UsageError(f"unknown revision '{revision}'")
        return commit
