"""The report for a terminal. Colour follows the terminal, NO_COLOR and FORCE_COLOR."""

from collections.abc import Iterable, Iterator, Sequence
from unicodedata import east_asian_width

from termcolor import colored

from jitreview.results import Excerpt, Finding, Location, NamedMethod, RankedLine, Review, Skipped
from jitreview.wording import count, printable

MOST_SKIPS_NAMED = 10
MOST_BRIEF_MENTIONS = 5
MINOR_HEADING = "Also worth a look"


def render(review: Review, show_lines: int) -> str:
    inline, minor = _by_tier(review)
    blocks = [*map(_finding, inline), *map(_finding, minor)]
    if minor:
        blocks[len(inline)].insert(0, colored(MINOR_HEADING, attrs=["bold"]))
    first = _worth_showing(review)[:show_lines]
    if first:
        blocks.append(
            [colored("Look first at", attrs=["bold"]), *(row for line in first for row in _line(line))]
        )
    blocks.append([*_skipped(review.skipped), _summary(review)])
    return "\n\n".join("\n".join(block) for block in blocks)


def render_brief(review: Review) -> str:
    """For the hook: the inline findings, a line for each of the others, and one for the whole."""
    summary = _summary(review)
    if not review.findings and review.lines:
        summary += f"; look first at {_place(review.lines[0])}"
    if review.skipped:
        named = ", ".join(f"{printable(path)} ({printable(reason)})" for path, reason in review.skipped[:3])
        summary += f"; skipped {named}" + (
            f" and {len(review.skipped) - 3} more" if review.skipped[3:] else ""
        )
    inline, minor = _by_tier(review)
    mentions = [colored(MINOR_HEADING, attrs=["bold"]), *map(_headline, minor[:MOST_BRIEF_MENTIONS])]
    if more := len(minor[MOST_BRIEF_MENTIONS:]):
        mentions.append(f"and {more:,} more, which `jitreview check HEAD` lists")
    blocks = [*map(_finding, inline), *[mentions] * bool(minor), [summary]]
    return "\n\n".join("\n".join(block) for block in blocks)


def render_log_entry(review: Review, subject: str) -> str:
    risk = f"{review.risk.probability:4.0%}" if review.risk else "   -"
    rows = [f"{colored((review.head or '')[:10], 'yellow')} {risk}  {printable(subject)}"]
    details = list(map(_headline, review.findings))
    details = details or [f"look first at {_place(line)}" for line in review.lines[:1]]
    return "\n".join(rows + [" " * 17 + row for row in (*details, *_skipped(review.skipped))])


def render_fixes(review: Review, mended: Sequence[Finding], refused: Sequence[str], *, written: bool) -> str:
    left = len(review.findings) - len(mended)
    summary = f"jitreview: {'fixed' if written else 'would fix'} {count(len(mended), 'finding')}"
    summary += f"; {left:,} more to judge by hand" if left else ""
    ending = [*map(printable, refused), *_skipped(review.skipped), summary]
    return "\n\n".join("\n".join(block) for block in (*map(_finding, mended if written else ()), ending))


def render_diff(files: Iterable[tuple[str, bytes, bytes]]) -> str:
    """Of each path's old and new content."""
    from difflib import unified_diff

    rows = []
    for path, *versions in files:
        old, new = (
            text.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n") for text in versions
        )
        for row in unified_diff(old, new, f"a/{path}", f"b/{path}", n=1, lineterm=""):
            shown = "\t".join(map(printable, row.split("\t")))
            rows.append(colored(shown, "green" if row[0] == "+" else "red" if row[0] == "-" else None) + "\n")
    return "".join(rows)


def render_names(methods: Sequence[NamedMethod], skipped: Sequence[Skipped]) -> str:
    rows = []
    for method in methods:
        name = (
            colored(f"{printable(method.name)} (misleading)", "red")
            if method.flagged
            else printable(method.name)
        )
        offered = ", ".join(f"{it.name} {it.probability:.0%}" for it in method.suggestions)
        rows.append(f"{_place(method)} {name}: {offered}")
    flagged = sum(method.flagged for method in methods)
    return "\n".join(
        [*rows, *_skipped(skipped), f"jitreview: {count(len(methods), 'method')}, {flagged:,} flagged"]
    )


def _worth_showing(review: Review) -> list[RankedLine]:
    reported = {(finding.path, finding.line) for finding in review.findings}
    return [line for line in review.lines if (line.path, line.line) not in reported]


def _summary(review: Review) -> str:
    if not review.files:
        return "jitreview: no Java to review"
    found = count(len(review.findings), "finding") if review.findings else "no findings"
    risk = f", risk {review.risk.probability:.0%}" if review.risk else ""
    return f"jitreview: {found} in {count(review.files, 'file')}{risk}"


def _place(at: Finding | RankedLine | Location | NamedMethod) -> str:
    return colored(f"{printable(at.path)}:{at.line}", "cyan")


def _by_tier(review: Review) -> tuple[list[Finding], list[Finding]]:
    inline = [finding for finding in review.findings if finding.placement == "inline"]
    return inline, [finding for finding in review.findings if finding.placement != "inline"]


def _headline(finding: Finding) -> str:
    rule = colored(finding.rule, "red" if finding.placement == "inline" else "yellow", attrs=["bold"])
    return f"{_place(finding)} {rule}: {printable(finding.message)}"


def _finding(finding: Finding) -> list[str]:
    rows = [_headline(finding), *_code(finding.excerpt, "")]
    if finding.fix:
        fixed = finding.fix.replacement.decode(errors="replace").replace("\t", " ").split("\n")
        rows += [colored(f"  + {printable(row.strip())}", "green") for row in fixed]
    if finding.related:
        rows.append(f"  see {', '.join(map(_place, finding.related))}")
    return rows


def _line(line: RankedLine) -> list[str]:
    return [
        _place(line),
        *_code(line.excerpt, f" expected {printable(line.expected)}" if line.expected else ""),
    ]


def _code(excerpt: Excerpt, remark: str) -> Iterator[str]:
    before, marked, after = map(printable, excerpt)
    # The bar also keeps code that starts with `::` from being a command in a CI log.
    yield f"  | {before}{colored(marked, 'red', attrs=['bold']) if marked else ''}{after}"
    if marked:
        yield "    " + " " * _width(before) + colored("^" * _width(marked) + remark, "red")


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _skipped(skipped: Sequence[Skipped]) -> list[str]:
    rows = [f"skipped {printable(path)}: {printable(reason)}" for path, reason in skipped[:MOST_SKIPS_NAMED]]
    if more := len(skipped[MOST_SKIPS_NAMED:]):
        rows.append(f"skipped {more:,} more; --format json names them all")
    return [colored(row, attrs=["dark"]) for row in rows]
