"""The summary and the comments, as Markdown. Templates get only values that are already safe Markdown."""

import os
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from jitreview.errors import UsageError
from jitreview.report.escaping import code, fenced, prose
from jitreview.results import Finding, Fix, RankedLine, Review
from jitreview.rules import RULES
from jitreview.wording import count, printable

TEMPLATE_FOLDER = ".jitreview/templates"
# GitHub takes 65,536 characters. The rest is left for a marker, and for marking a comment as fixed.
COMMENT_BYTES = 60_000
MOST_FILES = 10
MOST_RELATED = 5
MOST_SKIPPED = 50
LARGEST_FIX = 8_000
# GitHub's parser counts no more than 255 backticks in a fence.
_UNFENCEABLE = b"`" * 250


class Discussion(NamedTuple):
    """What has become of a review's findings on a pull request."""

    # For each fingerprint that has an open comment, the comment's address if it is known.
    comments: Mapping[str, str] = {}
    dismissed: frozenset[str] = frozenset()
    fixed: int = 0
    notes: Sequence[str] = ()

    def standing(self, review: Review) -> list[Finding]:
        return [finding for finding in review.findings if finding.fingerprint not in self.dismissed]


class Markdown:
    def __init__(
        self,
        review: Review,
        show_lines: int,
        repository_url: str | None = None,
        read_override: Callable[[str], bytes | None] = lambda path: None,
    ) -> None:
        def load(name: str) -> str:
            source = read_override(f"{TEMPLATE_FOLDER}/{name}")
            if source is None:
                source = files(__package__).joinpath("templates", name).read_bytes()
            return source.decode("utf-8-sig", errors="replace")

        self._review, self._show_lines, self._repository_url = review, show_lines, repository_url
        self._templates = ImmutableSandboxedEnvironment(
            loader=FunctionLoader(load), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self._templates.filters["counted"] = count

    def comment(self, finding: Finding, *, suggest: bool) -> str:
        """With `suggest`, the fix gets a button; the comment must then cover exactly the fix's lines."""
        fix = finding.fix if finding.fix and fits_a_block(finding.fix) else None
        block = fix and (fenced("suggestion", _lines(fix.replacement)) if suggest else _as_diff(fix))
        return self._comment_sized("comment", finding=self._finding(finding), fix=block or "")

    def review_body(self, comments: int) -> str:
        return self._comment_sized("review", comments=comments, commit=self._commit)

    def fixed(self, original: str) -> str:
        return self._render("fixed", original=original, commit=self._commit)

    def summary(self, discussion: Discussion, most_bytes: int | None = None) -> str:
        """Whole entries are left out, the least important first, until it fits."""
        review = self._review
        standing = discussion.standing(review)
        findings = [
            self._finding(finding)
            | {
                "has_comment": finding.fingerprint in discussion.comments,
                "comment_url": discussion.comments.get(finding.fingerprint, ""),
            }
            for finding in sorted(standing, key=lambda found: found.fingerprint not in discussion.comments)
        ]
        skipped = [{"path": code(path), "reason": prose(why)} for path, why in review.skipped[:MOST_SKIPPED]]
        reading = self._reading_order()
        risk = review.risk and {
            "percent": f"{review.risk.probability:.0%}",
            "reasons": [prose(reason) for reason in review.risk.reasons],
        }
        totals = {
            "files": review.files,
            "findings": len(standing),
            "dismissed": len(review.findings) - len(standing),
            "fixed": discussion.fixed,
            "ranked_files": len({line.path for line in review.lines}),
            "skipped": len(review.skipped),
        }

        def with_at_most(entries: int) -> str:
            return self._render(
                "summary",
                commit=self._commit,
                risk=risk,
                totals=totals,
                notes=[prose(note) for note in discussion.notes],
                findings=findings[:entries],
                files=reading[:entries],
                skipped=skipped[:entries],
            )

        longest = max(len(findings), len(reading), len(skipped))
        whole = with_at_most(longest)
        if most_bytes is None or len(whole.encode()) <= most_bytes:
            return whole
        fitting = bisect_right(range(longest), most_bytes, key=lambda most: len(with_at_most(most).encode()))
        if not fitting:
            raise _too_long("summary")
        return with_at_most(fitting - 1)

    @property
    def _commit(self) -> str:
        return (self._review.head or "")[:10]

    def _render(self, template: str, **values: object) -> str:
        name = f"{template}.md.jinja"
        try:
            return self._templates.get_template(name).render(values).strip()
        except TemplateSyntaxError as error:
            raise UsageError(f"{TEMPLATE_FOLDER}/{name}, line {error.lineno}: {error.message}") from error
        except Exception as error:
            # An expression in a team's template can raise anything.
            raise UsageError(f"{TEMPLATE_FOLDER}/{name}: {error}") from error

    def _comment_sized(self, template: str, **values: object) -> str:
        text = self._render(template, **values)
        if len(text) > COMMENT_BYTES:
            raise _too_long(template)
        return text

    def _link(self, label: str, path: str, line: int, end_line: int = 0) -> str:
        if not self._repository_url:
            return label
        lines = f"L{line}-L{end_line}" if end_line > line else f"L{line}"
        return (
            f"[{label}]({self._repository_url}/blob/{self._review.head}/{quote(os.fsencode(path))}#{lines})"
        )

    def _place(self, path: str, line: int, end_line: int) -> str:
        return self._link(code(f"{path.rpartition('/')[2]}:{line}"), path, line, end_line)

    def _finding(self, finding: Finding) -> dict[str, object]:
        replacement = one_line_fix(finding)
        return {
            "rule": finding.rule,
            "why": prose(RULES[finding.rule]),
            "message": prose(finding.message),
            "path": code(finding.path),
            "line": finding.line,
            # Without a link to tell files of one name apart, the whole path is needed.
            "place": self._place(finding.path, finding.line, finding.end_line)
            if self._repository_url
            else code(f"{finding.path}:{finding.line}"),
            "symbol": code(finding.symbol),
            "confidence": f"{finding.confidence:.0%}",
            "replacement": replacement and code(replacement),
            "related": [self._place(*place) for place in finding.related[:MOST_RELATED]],
        }

    def _reading_order(self) -> list[dict[str, object]]:
        by_file: dict[str, list[RankedLine]] = {}
        for line in self._review.lines:
            by_file.setdefault(line.path, []).append(line)
        return [
            {
                "path": self._link(code(path), path, lines[0].line),
                "lines": [self._line(line) for line in lines[: self._show_lines]],
            }
            for path, lines in list(by_file.items())[:MOST_FILES]
        ]

    def _line(self, line: RankedLine) -> dict[str, str]:
        return {
            "place": self._link(f"line {line.line}", line.path, line.line),
            "code": code(line.excerpt.text),
        }


def fits_a_block(fix: Fix) -> bool:
    both = fix.original + b"\n" + fix.replacement
    return len(both) <= LARGEST_FIX and _UNFENCEABLE not in both


def one_line_fix(finding: Finding) -> str:
    """The corrected line, if the fix replaces the finding's line with one other; else nothing."""
    fix = finding.fix
    if not fix or not fix.line == fix.end_line == finding.line or b"\n" in fix.replacement:
        return ""
    return fix.replacement.decode(errors="replace").strip()


def _lines(text: bytes) -> list[str]:
    lines = text.decode(errors="replace").split("\n") if text else []
    return ["\t".join(map(printable, line.removesuffix("\r").split("\t"))) for line in lines]


def _as_diff(fix: Fix) -> str:
    sides = (("-", fix.original), ("+", fix.replacement))
    return fenced("diff", [sign + line for sign, text in sides for line in _lines(text)])


def _too_long(template: str) -> UsageError:
    return UsageError(f"{TEMPLATE_FOLDER}/{template}.md.jinja: its text is longer than GitHub takes")
