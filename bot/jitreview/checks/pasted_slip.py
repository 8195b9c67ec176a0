"""`likely-slip` in a pasted copy: a name of the original was replaced everywhere but once."""

from collections.abc import Iterator

from jitreview.changed_file import ChangedFile
from jitreview.clones.methods import Method, with_new_steps
from jitreview.fingerprint import line_fingerprint
from jitreview.index.project import Project
from jitreview.java.scopes import Scopes
from jitreview.paths import is_test
from jitreview.results import Finding, Fix
from jitreview.slips.leftovers import Leftover, find_leftovers, is_plain
from jitreview.wording import quote

RULE = "likely-slip"


def check(file: ChangedFile, project: Project) -> Iterator[Finding]:
    if is_test(file.path):
        return
    scopes = Scopes(file.new)
    for method, fresh in with_new_steps(file):
        for leftover in find_leftovers(method, fresh, project, scopes):
            yield _finding(method, leftover, scopes)


def _finding(method: Method, leftover: Leftover, scopes: Scopes) -> Finding:
    file, original = method.file, leftover.original
    span = file.word_span(leftover.position)
    line, name, meant = file.line_of(span.start), file.words.text[leftover.position], leftover.replacement
    whole = file.span_of(line)
    before, after = file.source[whole.start : span.start], file.source[span.stop : whole.stop]
    source = original.location(original.span(leftover.pairs[0][1], leftover.pairs[-1][1]))
    label = f"lines {source.line}-{source.end_line}" if original is method else original.label_beside(method)
    is_inline = is_plain(method, leftover, scopes)
    return Finding(
        RULE,
        method.path,
        line,
        line,
        method.member.symbol,
        (1 if is_inline else 0.6) * (1 - 0.4 / leftover.replaced),
        "inline" if is_inline else "summary",
        f"In this copy of {label}, {quote(name)} became {quote(meant)} in {leftover.replaced} places, "
        f"but not here. Should it be {quote(meant)}?",
        file.excerpt(line, span),
        line_fingerprint(RULE, method.path, file, line),
        Fix(line, line, before + name + after, before + meant + after),
        (source,),
    )
