"""A method that works more with another class of the project than with its own."""

from collections.abc import Iterator

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.results import Finding
from jitreview.smells.survey import Growth, Smell, introduced
from jitreview.wording import quote, quote_some

FEATURE_ENVY = Smell(
    "feature-envy",
    is_of_classes=False,
    least_lines=4,
    least_probability=0,
    creates=Growth(lines=3, share=0.2, always=30).is_reached,
    worsens=Growth(lines=10, share=0.5, always=60).is_reached,
)


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    for case in introduced(FEATURE_ENVY, file):
        from jitreview.smells.envy import envied_by
        from jitreview.smells.exemptions import envy_exemption

        envied = None if envy_exemption(case.new) else envied_by(case.new.bodies, case.new.member)
        if envied:
            names = [name for name, _ in envied.members.most_common()]
            yield case.finding(
                f"{quote(case.new.member.name.encode())} uses {quote(envied.variable)} "
                f"{envied.members.total()} times ({quote_some(names)}); uses of its own class: "
                f"{case.move('own_accesses')}. It may belong in {quote(envied.type)}.",
                has_way_out=True,
            )
