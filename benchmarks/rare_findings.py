"""Writes out the inline slips and names of whole projects for reading. Replays give too few to judge."""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from benchmarks.precision import code_at
from jitreview.changed_file import ChangedFile
from jitreview.changes.change import whole_files
from jitreview.changes.git import Repository
from jitreview.checks import Context, likely_slip, misleading_name
from jitreview.index.project import Project
from jitreview.java import expressions
from jitreview.java.declarations import has_body
from jitreview.java.file import JavaFile
from jitreview.java.members import Member
from jitreview.java.scopes import Scopes, scopes_of
from jitreview.paths import is_test
from jitreview.reading import Reading
from jitreview.results import Finding
from jitreview.settings import Settings
from jitreview.slips.oddities import find_oddities
from jitreview.triage import triage
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.corpus import cloned_projects

ACCESSOR_WORDS = 8


def suspect_spans(file: JavaFile) -> Iterator[range]:
    """Wherever the evidence for an inline slip could hold. The line model need not read the rest."""
    scopes, compounds = scopes_of(file), expressions.compounds_in(file, [range(len(file.code))])
    nodes = [place for _, oddity in find_oddities(file, compounds) for place in oddity.places]
    nodes += [place for node in compounds for place in _suspect_parts(file, scopes, node)]
    yield from map(expressions.span, nodes)
    yield from (it.span for it in file.members if has_body(it) and _is_suspect(file, scopes, it))


def _suspect_parts(file: JavaFile, scopes: Scopes, node: Node) -> list[Node]:
    def names(*parts: Node) -> list[bytes]:
        return [name for it in parts for name in re.findall(rb"\w+", file.code[it.start_byte : it.end_byte])]

    if check := expressions.as_null_check(node):
        is_used = set(names(check.subject)[-1:]) <= set(names(*check.when_set))
        return [] if is_used or not check.when_set else [node, *check.when_set]
    if loop := expressions.as_counting_loop(file, node):
        return [loop.condition, loop.update]
    call = expressions.as_call(file, node)
    if call and not call.has_receiver:
        passed = [expressions.bare(file, argument).lower() for argument in call.arguments]
        for callee in scopes.callables.get(call.name, ()):
            parameters = callee.node.children_by_field_name("parameters")[0].named_children
            taken = [b"".join(names(it)[-1:]).lower() for it in parameters]
            pairs = zip(taken, passed, strict=False)
            if any(name not in own and any(name in other for other in passed) for name, own in pairs):
                return [node]
    return []


def _is_suspect(file: JavaFile, scopes: Scopes, member: Member) -> bool:
    """An accessor that lacks the word in its name, or a method with a variable that stands only once."""
    positions = file.words_in(member.span)
    words = file.words.text[positions.start : positions.stop]
    body = file.words_in(expressions.span(member.node.children_by_field_name("body")[0]))
    if len(body) <= ACCESSOR_WORDS:
        inside = {file.words.text[at].lower() for at in body}
        subject = re.sub(r"^(?:get|set|is|with)", "", member.name).encode()
        if subject.lower() not in inside and subject[:1].lower() + subject[1:] in scopes.positions:
            return True
    first = body.start if b"@Override" in words else positions.start
    lone = (at for at in range(first, positions.stop) if words.count(file.words.text[at]) == 1)
    return any(file.declares(at) and not file.words.glue[at].startswith(b"(") for at in lone)


def findings_in(file: ChangedFile, project: Project) -> Iterator[Finding]:
    yield from misleading_name.check(file, Context(Reading(file), project))
    yield from likely_slip.in_pasted_code(file, project)
    suspect = {line for span in suspect_spans(file.new) for line in file.new.lines_of(span)}
    narrowed = ChangedFile(project.changes[file.path])
    narrowed.added_lines = [line for line in file.added_lines if line in suspect]
    yield from likely_slip.by_the_model(narrowed, Reading(narrowed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    add_clones(parser)
    parser.add_argument("findings", type=Path, help="the file of JSON lines to write")
    parser.add_argument("--files", type=int, default=2000, help="to draw from each project")
    options = parser.parse_args()

    with options.findings.open("w", encoding="utf-8") as output:
        for project in cloned_projects(options.corpus, options.clones):
            with Repository(project.clone) as repository:
                change, lines = whole_files(repository, [], project.commit), 0
                files = [file for file in triage(change, Settings())[0] if not is_test(file.path)]
                drawn = random.Random(0).sample(files, min(len(files), options.files))
                index = Project(repository, change._replace(files=drawn), drawn, Settings())
                for file in map(index.changed, index.changes):
                    lines += len(file.added_lines)
                    for it in (it for it in findings_in(file, index) if it.placement == "inline"):
                        places = [it._asdict(), *(place._asdict() for place in it.related[:1])]
                        about = {"repo": project.name, "rule": it.rule, "path": it.path, "line": it.line}
                        code = [code_at(repository, project.commit, place) for place in places]
                        fix = it.fix and it.fix.replacement.decode(errors="replace")
                        said = {"message": it.message, "fix": fix, "code": code}
                        print(json.dumps(about | said), file=output, flush=True)
            print(f"{project.name}: {lines:,} lines of code", flush=True)


if __name__ == "__main__":
    main()
