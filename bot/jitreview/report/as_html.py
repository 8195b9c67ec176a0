"""One self-contained page for a change, a scan or a history. It has no script and loads nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from jitreview.changes.change import Change
from jitreview.report.listing import rows_of, side_by_side
from jitreview.results import Finding, Location, Review
from jitreview.wording import count, printable

# A larger change shows only its most suspicious lines, and its findings.
MOST_LINES, MOST_LINES_IN_A_HISTORY = 3000, 60
_WITH_A_TWIN = ("duplicate-code", "missed-twin")


class Section(NamedTuple):
    anchor: str
    title: str
    risk: float | None
    findings: int
    html: str


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(printable=printable, count=count)
    return templates


def section(
    review: Review, change: Change, read: Callable[[str], bytes], subject: str | None = None
) -> Section:
    """`read` gives a file that the change leaves alone. `subject` is that of a commit in a history."""
    most = MOST_LINES if subject is None else MOST_LINES_IN_A_HISTORY
    changed, is_whole = {file.path: file for file in change.files}, len(review.lines) <= most
    best = max((line.score for line in review.lines), default=0) or 1
    scores: dict[str, dict[int, float]] = defaultdict(dict)
    findings: dict[str, list[Finding]] = defaultdict(list)
    for finding in review.findings:
        findings[finding.path].append(finding)
    for line in review.lines:
        scores[line.path][line.line] = line.score / best
    wanted: dict[str, set[int]] = defaultdict(set)
    for line in review.lines[: most // 4]:
        wanted[line.path].add(line.line)

    def twins(finding: Finding) -> object:
        if finding.rule not in _WITH_A_TWIN:
            return ()
        places = Location(finding.path, finding.line, finding.end_line), finding.related[0]
        if finding.rule == "missed-twin":
            around = (
                it.new for it in review.touched if it.symbol == finding.symbol and it.path == finding.path
            )
            places = (
                next((at for at in around if at and at.line <= finding.line <= at.end_line), places[0]),
                places[1],
            )
        return side_by_side(
            *((at, changed[at.path].new if at.path in changed else read(at.path)) for at in places)
        )

    files = [
        (path, rows_of(changed[path], scores[path], findings[path], None if is_whole else wanted[path]))
        for path in dict.fromkeys([*findings, *(scores if is_whole else wanted)])
    ]
    anchor = (review.head or "change")[:10]
    html = (
        _templates()
        .get_template("review.html.jinja")
        .render(review=review, files=files, twins=twins, anchor=anchor, is_whole=is_whole)
    )
    title = (
        subject
        if subject is not None
        else "Whole files"
        if change.is_scan
        else f"Change up to {anchor}"
        if review.head
        else "Change not yet committed"
    )
    return Section(
        anchor, title, review.risk.probability if review.risk else None, len(review.findings), html
    )


def page(sections: Sequence[Section]) -> str:
    """Of sections that come newest first. It is all ASCII, which survives any pipe."""
    by_risk = sorted(sections, key=lambda it: -(it.risk or 0))
    html = _templates().get_template("page.html.jinja").render(in_order=sections[::-1], by_risk=by_risk)
    return html.encode("ascii", "xmlcharrefreplace").decode()
