"""`jitreview names`: what the name model would call each method."""

from argparse import Namespace
from functools import partial
from itertools import chain

from jitreview.changes.change import FileChange, whole_files
from jitreview.changes.git import Repository
from jitreview.cli.reviewing import review_of
from jitreview.errors import REVIEWED
from jitreview.java.declarations import name_span
from jitreview.java.file import JavaFile
from jitreview.names.contexts import named_methods
from jitreview.names.suggesting import suggest
from jitreview.progress import with_progress
from jitreview.report import as_json, terminal
from jitreview.results import NamedMethod
from jitreview.settings import load_settings
from jitreview.triage import triage
from jitreview.workers import in_threads


def run(options: Namespace) -> int:
    with Repository() as repository:
        settings = load_settings(repository).only(["misleading-name"])
        change = whole_files(repository, options.paths, options.rev)
        review = review_of(repository, change, settings)
    flagged = {(finding.path, finding.line) for finding in review.findings}
    files = triage(change, settings)[0]
    by_file = with_progress(in_threads(partial(_named, flagged), files), len(files), "file")
    methods = list(chain.from_iterable(by_file))
    render = as_json.render_names if options.format == "json" else terminal.render_names
    print(render(methods, review.skipped))
    return REVIEWED


def _named(flagged: set[tuple[str, int]], file: FileChange) -> list[NamedMethod]:
    found = []
    for method in named_methods(JavaFile(file.new)):
        place = file.path, method.file.line_of(name_span(method.member).start)
        found.append(
            NamedMethod(*place, method.member.name, method.overrides, place in flagged, suggest(method))
        )
    return found
