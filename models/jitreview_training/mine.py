"""Mines the corpus's history for the commits that brought in bugs, and for one-token fixes."""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from jitreview.java.words import is_text_literal, tokens
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import cloned_projects
from jitreview_training.labels import Row
from jitreview_training.szz import Step, replay

# A younger commit may look clean only because its bugs have not been found yet.
SECONDS_TO_SURFACE = 150 * 24 * 3600
_OPERATORS = set(b"< <= > >= == != && || & | + - * / % += -= *= /= |= &= ++ -- << >> >>>".split())


def slip_kind(old: list[bytes], new: list[bytes]) -> str | None:
    """How two lines of tokens differ, if by one slip."""
    if abs(len(old) - len(new)) == 1:
        shorter, longer = sorted((old, new), key=len)
        negated = any(
            longer[:i] + longer[i + 1 :] == shorter for i, token in enumerate(longer) if token == b"!"
        )
        return "negation" if negated else None
    changed = [(was, now) for was, now in zip(old, new, strict=False) if was != now]
    if len(old) != len(new) or not changed or any(map(is_text_literal, changed[0])):
        return None
    if len(changed) == 2 and changed[0] == changed[1][::-1]:
        return "swap"
    if len(changed) > 1:
        return None
    if set(changed[0]) == {b"true", b"false"}:
        return "boolean"
    if set(changed[0]) <= _OPERATORS:
        return "operator"
    keywords = {b"public", b"private", b"protected", b"int", b"long", b"float", b"double", b"var", b"null"}
    names = all(token.isascii() and token.decode().isidentifier() for token in changed[0])
    return "identifier" if names and keywords.isdisjoint(changed[0]) else None


def slips(step: Step) -> Iterator[Row]:
    edits = [edit for edit in step.edits if any(edit.old) or any(edit.new)]
    pairs = [
        (edit, offset, tokens(old), tokens(new))
        for edit in edits
        if len(edit.old) == len(edit.new)
        for offset, (old, new) in enumerate(zip(edit.old, edit.new, strict=True))
    ]
    # The same replacement on many lines is a rename.
    replacements = Counter(frozenset(old) ^ frozenset(new) for _, _, old, new in pairs)
    for edit, offset, old, new in pairs:
        kind = slip_kind(old, new)
        if kind and (kind != "identifier" or replacements[frozenset(old) ^ frozenset(new)] == 1):
            yield {
                "fix": step.commit,
                "parent": step.parent,
                "path": edit.old_path,
                "line": edit.removed[offset],
                "fix_path": edit.new_path,
                "fix_line": edit.added[offset],
                "kind": kind,
                "sole_change": len(edits) == 1 and len(edit.old) == 1,
            }


def mine(clone: Path, head: str, most_commits: int, settling_seconds: int) -> tuple[list[Row], list[Row]]:
    """Rows shaped like those of JIT-Defects4J, and rows for the slips."""
    times: dict[str, int] = {}
    buggy: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    found: list[Row] = []
    for step in replay(clone, head, most_commits):
        if any(any(edit.new) for edit in step.edits):
            times[step.commit] = step.time
        for commit, path, line in step.blamed:
            buggy[commit][path].add(line)
        if step.is_fix:
            found += slips(step)
    settled = max(times.values(), default=0) - settling_seconds
    commits: list[Row] = [
        {
            "commit": commit,
            "buggy": commit in buggy,
            "buggy_lines": {path: sorted(lines) for path, lines in buggy.get(commit, {}).items()},
        }
        for commit, time in times.items()
        if time <= settled
    ]
    return commits, found


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("mined", type=Path, help="folder to write to; projects already in it are kept")
    parser.add_argument("--most-commits", type=int, default=6000, help="the latest of each project")
    options = parser.parse_args(arguments)

    for project in sorted(cloned_projects(options.corpus, options.clones), key=lambda p: p.split):
        name = project.name.replace("/", "+") + ".jsonl"
        if (options.mined / "commits" / name).exists():
            continue
        commits, found = mine(project.clone, project.commit, options.most_commits, SECONDS_TO_SURFACE)
        for kind, rows in (("slips", found), ("commits", commits)):
            (options.mined / kind).mkdir(parents=True, exist_ok=True)
            lines = [json.dumps({"repo": project.name, "split": project.split} | row) + "\n" for row in rows]
            (options.mined / kind / name).write_text("".join(lines), encoding="utf-8")
        buggy = sum(bool(row["buggy"]) for row in commits)
        print(f"{project.name}: {buggy} buggy of {len(commits)} commits, {len(found)} slips", file=sys.stderr)


if __name__ == "__main__":
    main()
