"""A class that the change makes too large for one job, with the members that could leave it together."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.results import Finding
from jitreview.smells.survey import Growth, Smell, introduced
from jitreview.wording import quote_some

if TYPE_CHECKING:
    from jitreview.smells.groups import Group

GOD_CLASS = Smell(
    "god-class",
    is_of_classes=True,
    least_lines=80,
    least_probability=0.5,
    creates=Growth(lines=30, share=0.15, always=150).is_reached,
    worsens=Growth(lines=80, share=0.25, always=200).is_reached,
)
MOST_GROUPS = 3


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    for case in introduced(GOD_CLASS, file):
        from jitreview.smells.exemptions import god_class_exemption
        from jitreview.smells.groups import groups_of

        if god_class_exemption(case.new):
            continue
        groups = groups_of(case.new.bodies, case.new.member)[:MOST_GROUPS]
        message = (
            f"{case.headline}, methods {case.move('methods')}, fields {case.move('fields')}, "
            f"complexity {case.move('complexity')}. "
        )
        if groups:
            message += f"Could move to a class of their own: {'; '.join(map(_listed, groups))}."
        else:
            message += "No group of members stands apart, so put further work in a new class."
        yield case.finding(message, bool(groups), [case.place(group.methods[0].span) for group in groups])


def _listed(group: "Group") -> str:
    methods = quote_some([method.name.encode() + b"()" for method in group.methods])
    return f"{quote_some(group.fields)} with {methods}" if group.fields else methods
