"""What is asked of a file for each of its methods, worked out once so that a huge file costs linear time."""

import re
from functools import lru_cache
from typing import NamedTuple

from jitreview.changed_file import ChangedFile, MemberChange
from jitreview.java.file import JavaFile
from jitreview.java.members import Member, text_of

FILES_KEPT = 16
_NOT_MAINTAINED = re.compile(rb"@(?:\w+\.)*(?:Deprecated|Generated)\b")


class Digest(NamedTuple):
    """Members are known by the offset at which they start."""

    numbers: dict[int, int]
    owners: dict[int, Member]
    # Deprecated or generated, or inside a class that is.
    retired: set[int]
    member_names: set[bytes]


class Touches(NamedTuple):
    members: list[MemberChange]
    added_lines: set[int]
    # The starts of the touched members, and of those among them that are new.
    touched: set[int]
    added: set[int]


@lru_cache(FILES_KEPT)
def digest(file: JavaFile) -> Digest:
    found = Digest({}, {}, set(), set())
    around: list[Member] = []
    for number, member in enumerate(file.members):
        start, name = member.node.start_byte, member.node.child_by_field_name("name")
        while around and start not in around[-1].span:
            around.pop()
        found.numbers[start] = number
        found.member_names.add(text_of(name, file.code) or member.name.encode())
        if around:
            found.owners[start] = around[-1]
        is_marked = name and _NOT_MAINTAINED.search(file.code, start, name.start_byte)
        if is_marked or (around and around[-1].node.start_byte in found.retired):
            found.retired.add(start)
        if member.kind == "class":
            around.append(member)
    return found


@lru_cache(FILES_KEPT)
def touches(file: ChangedFile) -> Touches:
    members = file.touched_members()
    return Touches(
        members,
        set(file.added_lines),
        {new.node.start_byte for _, new in members if new},
        {new.node.start_byte for old, new in members if new and not old},
    )
