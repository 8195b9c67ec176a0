import random

import pytest

from fake_github.state import BOT, PullRequest
from jitreview.github.anchors import Anchor, anchor, parse_patch
from jitreview.results import Fix
from pull_requests import finding

# Lines that look like the syntax of a patch, or that Python would split.
AWKWARD = ["@@ -1 +900 @@", "++i;", "--i;", "\\ No newline at end of file", "", " ", "a\fb", "a\u2028+b"]


def test_every_anchor_is_one_that_github_takes(repo):
    chance = random.Random(3)

    def text(lines):
        return "\n".join(lines) + chance.choice(["", "\n"])

    def edited(lines):
        for number, line in enumerate(lines):
            yield from chance.choices(
                [[line], [], [f"new {number}"], [line, f"new {number}"]], [30, 1, 1, 1]
            )[0]

    old = {
        f"F{file}.java": [chance.choice([f"old {file} {n}", *AWKWARD]) for n in range(chance.randint(1, 80))]
        for file in range(40)
    }
    new = {path: list(edited(lines)) for path, lines in old.items()}
    sources = {path: text(lines) for path, lines in new.items()}
    repo.commit({path: text(lines) for path, lines in old.items()})
    repo.git("switch", "-q", "-c", "topic")
    repo.commit(sources)
    pull = PullRequest(repo)

    comments, kinds = [], set()
    for file in pull.files():
        path, patch = file["filename"], parse_patch(file["patch"])
        lines = new[path]
        fresh = {number for number, line in enumerate(lines, 1) if line.startswith("new")}
        assert fresh <= patch.added
        for first in range(1, len(lines) + 1):
            last = min(len(lines), first + chance.choice([0, 0, 2, 15]))
            fix = Fix(first, last, "\n".join(lines[first - 1 : last]).encode(), b"fixed")
            place = anchor(finding(line=first, end_line=last, fix=fix), patch, sources[path].encode())
            kinds.add(place and (place.suggests, place.start_line < place.line))
            if not place:
                assert fresh.isdisjoint(range(first, last + 1))
                continue
            assert (place[:2] == (first, last)) if place.suggests else (first <= place.line <= last)
            start = {"start_line": place.start_line, "start_side": "RIGHT"} if place[0] < place[1] else {}
            comments.append({"path": path, "line": place.line, "body": "Here", **start})

    pull.create_review(BOT, {"event": "COMMENT", "body": "All", "comments": comments})
    assert len(pull.threads) == len(comments) > 300
    assert kinds == {None, (True, True), (True, False), (False, False)}


@pytest.mark.parametrize(
    ("source", "original", "replacement", "suggests"),
    [
        (b"a\nb\n", b"b", b"\tc\nd", True),
        (b"a\nb\n", b"b", b"", True),
        ("é\nb\n".encode(), b"b", "ü".encode(), True),
        (b"\xe9\nb\n", b"b", b"c", False),
        (b"a\nb\n", b"b", b"\xe9", False),
        (b"a\r\nb\r\n", b"b", b"c", False),
        (b"a\r\nb\r\n", b"b\r", b"c\r", False),
        (b"a\nb\n", b"stale", b"c", False),
        (b"a\nb\n", b"b", "c\u202e".encode(), False),
        (b"a\nb\n", b"b", b"c" * 70_000, False),
        (b"a\nb\n", b"b", b"`" * 300, False),
    ],
    ids=lambda value: repr(value)[:14],
)
def test_a_button_only_where_it_would_write_exactly_the_fix(source, original, replacement, suggests):
    found = finding(line=2, end_line=2, fix=Fix(2, 2, original, replacement))
    assert anchor(found, parse_patch("@@ -1 +1,2 @@\n a\n+b"), source) == Anchor(2, 2, suggests)
