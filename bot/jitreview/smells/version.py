"""A method or class on one side of a change. It is lowered and measured only when a rule asks."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from jitreview.java.file import JavaFile
from jitreview.java.members import Member

if TYPE_CHECKING:
    from jitreview.java.lowering import Bodies


class Version(NamedTuple):
    file: JavaFile
    member: Member

    @property
    def bodies(self) -> "Bodies":
        return _bodies(self.file)

    @property
    def metrics(self) -> dict[str, float]:
        return _metrics(self)


# The four rules ask about the same few files in turn.
@lru_cache(maxsize=16)
def _bodies(file: JavaFile) -> "Bodies":
    from jitreview.java.lowering import Bodies

    return Bodies(file)


@lru_cache(maxsize=64)
def _metrics(version: Version) -> dict[str, float]:
    from jitreview.java.class_metrics import measure_class
    from jitreview.java.metrics import measure_method

    (file, member), bodies = version, version.bodies
    if member.kind == "class":
        return measure_class(bodies, member)._asdict()
    return measure_method(file, member, bodies.of(member))._asdict()
