"""The class that a method would rather be in."""

import re
from collections import Counter
from typing import NamedTuple

from jitreview.java.file import JavaFile
from jitreview.java.lowering import Bodies
from jitreview.java.members import Member
from jitreview.java.metrics import accesses_of
from jitreview.java.outline import simple_name

LEAST_MEMBERS = 3
_PACKAGE = re.compile(rb"^\s*+package\s++(\w++(?:\.\w++)?)", re.MULTILINE)
_IMPORT = re.compile(rb"^[ \t]*+import\s++([\w.]+)\.(\w++|\*)\s*+;", re.MULTILINE)
_JAVA_LANG = re.compile(
    rb"String(?:Builder|Buffer)?|CharSequence|Object|Class|Thread|Throwable|Process|\w*Exception"
)


class Envied(NamedTuple):
    variable: bytes
    type: bytes
    members: Counter[bytes]


def envied_by(bodies: Bodies, member: Member) -> Envied | None:
    """The parameter or field that the method uses most, if that is more than it uses its own class."""
    accesses = accesses_of(bodies.of(member))
    candidates = [value for value in accesses.foreign if value.kind in ("parameter", "field")]
    if not candidates:
        return None
    variable = max(candidates, key=lambda value: accesses.foreign[value].total())
    used, name = accesses.foreign[variable], simple_name(variable.type)
    # Going through a field to its object is no use of the method's own class.
    own = accesses.own_methods.total() + accesses.own_fields.total() - accesses.own_fields[variable.text]
    is_own = name.decode(errors="replace") in member.symbol.split(".")[:-1]
    if (
        len(used) < LEAST_MEMBERS
        or used.total() <= own
        or is_own
        or not _is_of_project(bodies.outline.file, name)
    ):
        return None
    return Envied(variable.text, name, used)


def _is_of_project(file: JavaFile, name: bytes) -> bool:
    """No method can be moved into a library. A project's packages share their first two parts."""
    if any(member.kind == "class" and member.name.encode() == name for member in file.members):
        return True
    package, imports = _PACKAGE.search(file.source), _IMPORT.findall(file.source)
    homes = [home for home, imported in imports if imported == name]
    homes = homes or [home for home, imported in imports if imported == b"*"]
    is_class = len(name) > 1 and name[:1].isupper() and name.isalnum() and not _JAVA_LANG.fullmatch(name)
    return is_class and all(package and (home + b".").startswith(package[1] + b".") for home in homes)
