"""The `linguist-generated` and `linguist-vendored` marks of `.gitattributes`."""

import os
from pathlib import Path, PurePosixPath

from jitreview.changes.git import Repository

ORIGINS = ("generated", "vendored")


def read_marks(repository: Repository, paths: list[str], commit: str | None) -> dict[str, dict[str, bool]]:
    """For each path, the origins that it is said to have or not to have, at `commit` or in the work tree."""
    if not paths:
        return {}
    if commit is None:
        return _ask(repository, paths)

    folders = {folder for path in paths for folder in PurePosixPath(path).parents}
    names = [str(folder / ".gitattributes") for folder in folders]
    marking = [name for name in names if b"linguist-" in (repository.read(f"{commit}:{name}") or b"")]
    if not marking:
        return {}
    # Before version 2.40 git reads attributes only from a work tree or an index, so it gets a tiny index.
    from tempfile import TemporaryDirectory

    entries = "".join(f"100644 {repository.find(f'{commit}:{name}')}\t{name}\0" for name in marking)
    with TemporaryDirectory() as scratch:
        index = str(Path(scratch, "index"))
        # Writing an index would otherwise run a hook, and leave a shared index in the repository.
        quietly = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={scratch}")
        write = ("update-index", "-z", "--index-info")
        repository.run(*quietly, *write, stdin=os.fsencode(entries), GIT_INDEX_FILE=index)
        return _ask(repository, paths, "--cached", GIT_INDEX_FILE=index)


def _ask(
    repository: Repository, paths: list[str], *options: str, **variables: str
) -> dict[str, dict[str, bool]]:
    top = ("-C", str(repository.work_tree or "."))
    command = ("check-attr", "-z", "--stdin", *options, *(f"linguist-{origin}" for origin in ORIGINS))
    fields = os.fsdecode(repository.run(*top, *command, stdin=os.fsencode("\0".join(paths)), **variables))
    marks: dict[str, dict[str, bool]] = {}
    for path, attribute, value in zip(*[iter(fields.split("\0"))] * 3, strict=False):
        if value != "unspecified":
            marks.setdefault(path, {})[attribute.removeprefix("linguist-")] = value in ("set", "true")
    return marks
