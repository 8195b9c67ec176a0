"""`jitreview names`: what the name model would call each method."""

from argparse import Namespace

from jitreview.changes.change import whole_files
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


def run(options: Namespace) -> int:
    with Repository() as repository:
        settings = load_settings(repository).only(["misleading-name"])
        change = whole_files(repository, options.paths, options.rev)
        review = review_of(repository, change, settings)
    flagged = {(finding.path, finding.line) for finding in review.findings}
    files, methods = triage(change, settings)[0], []
    for file in with_progress(files, len(files), "file"):
        for method in named_methods(JavaFile(file.new)):
            place = file.path, method.file.line_of(name_span(method.member).start)
            methods.append(
                NamedMethod(*place, method.member.name, method.overrides, place in flagged, suggest(method))
            )
    render = as_json.render_names if options.format == "json" else terminal.render_names
    print(render(methods, review.skipped))
    return REVIEWED
