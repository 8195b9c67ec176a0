"""A class that holds data and does nothing with it, and that nothing marks as meant to."""

from collections.abc import Iterator

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.results import Finding
from jitreview.smells.survey import Smell, introduced
from jitreview.smells.version import Version
from jitreview.wording import quote


def _loses_methods(old: Version, new: Version) -> bool:
    """One more getter turns no class into a data class. Taking its behaviour away does."""

    def behaviour(version: Version) -> int:
        members, prefix = version.file.members, version.member.symbol + "."
        methods = [it.name for it in members if it.kind == "method" and it.symbol == prefix + it.name]
        return sum(not name.startswith(("get", "set", "is")) for name in methods)

    return behaviour(new) < behaviour(old)


DATA_CLASS = Smell(
    "data-class",
    is_of_classes=True,
    least_lines=4,
    least_probability=0.5,
    creates=_loses_methods,
    worsens=lambda old, new: False,
)


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    for case in introduced(DATA_CLASS, file):
        from jitreview.smells.exemptions import data_class_excuse, data_class_exemption

        if data_class_exemption(case.new, file.path) or (not file.is_scanned and data_class_excuse(case.new)):
            continue
        verb = "is left with" if case.old else "holds"
        yield case.finding(
            f"{quote(case.new.member.name.encode())} {verb} data and little else: "
            f"fields {case.move('fields')}, getters {case.move('getters')}, setters {case.move('setters')}, "
            f"working methods {case.move('working_methods')}. "
            "Move the code that works on this data into it, or make it a record.",
            has_way_out=False,
        )
