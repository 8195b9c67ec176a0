"""A method whose body contradicts its name: a new one, or one that the change has led away from its name."""

import math
from collections.abc import Iterator
from itertools import islice

from jitreview.changed_file import ChangedFile
from jitreview.checks import Context
from jitreview.fingerprint import member_fingerprint
from jitreview.index.project import Project
from jitreview.java.declarations import INHERITED_BY_ALL, modifiers, name_span
from jitreview.java.file import Replacement
from jitreview.names.claims import Claim
from jitreview.names.contexts import Method, Surroundings, is_nameable
from jitreview.names.objections import Objection, objection_to
from jitreview.names.vetoes import is_habit
from jitreview.paths import is_test
from jitreview.results import Finding, Fix, Location

RULE = "misleading-name"
MOST_USES_SHOWN = 5


def check(file: ChangedFile, context: Context) -> Iterator[Finding]:
    project = context.project
    if is_test(file.path) or not file.added_lines:
        return
    before, after = Surroundings(file.old), Surroundings(file.new)
    for old, new in file.touched_members():
        line = new and is_nameable(new) and file.first_added_line(new)
        if not new or not line:
            continue
        claim = Claim(Method(after, new))
        was = Claim(Method(before, old)) if old and old.name == new.name and is_nameable(old) else None
        # The name has lost nothing that bore it out, and the body is too long for a plain contradiction.
        if was and set(claim.unfounded) <= set(was.unfounded) and claim.body.count(b";") > 1:
            continue
        objection = objection_to(claim)
        if objection and not (was and objection_to(was)) and not is_habit(claim, file.path, project):
            yield _finding(file, claim.method, line, objection, project)


def _finding(file: ChangedFile, method: Method, line: int, objection: Objection, project: Project) -> Finding:
    new, member, better = file.new, method.member, objection.better
    name = name_span(member)
    message, fix, uses = f"`{member.name}` {objection.sentence}.", None, []
    if better and (fix := _safe_fix(method, better)):
        message += f" Rename it `{better}`?"
    elif better:
        message += (
            f" Rename it `{better}`? `jitreview fix --rename {member.symbol} {better}` does so everywhere."
        )
        uses = list(islice(_uses(method, file.path, project), MOST_USES_SHOWN))
    # This only orders the findings of a tier; `ranking.scale` says what each tier is worth.
    log_odds = min(objection.margin, 2.0) / 2 + (1.4 if objection.is_inline else -1.4)
    return Finding(
        RULE,
        file.path,
        line,
        line,
        member.symbol,
        1 / (1 + math.exp(-log_odds)),
        "inline" if objection.is_inline else "summary",
        message,
        new.excerpt(line, name if line == new.line_of(name.start) else None),
        member_fingerprint(RULE, file.path, new, member),
        fix,
        tuple(uses),
        better,
    )


def _safe_fix(method: Method, better: str) -> Fix | None:
    """Only for a private method that nothing mentions, in a class where the new name can meet no other."""
    file, name = method.file, name_span(method.member)
    inherits = method.owner not in method.around.classes or method.inherited
    is_alone = file.source.count(method.name) == 1 and better.encode() not in file.words.text
    if (
        inherits
        or not is_alone
        or b"private" not in modifiers(file, method.member)
        or better in INHERITED_BY_ALL
    ):
        return None
    return file.fix([Replacement(name, better.encode())])


def _uses(method: Method, path: str, project: Project) -> Iterator[Location]:
    """Methods that call the name, in files that know the class."""
    owner = method.owner.rpartition(".")[2].encode()
    for where, caller in islice(project.callers(method.member.name), 4 * MOST_USES_SHOWN):
        file = project.parsed(where)
        if (where, caller.symbol) != (path, method.member.symbol) and file and owner in file.source:
            yield Location(where, caller.line, caller.end_line)
