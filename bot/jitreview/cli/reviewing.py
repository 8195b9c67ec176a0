"""What the commands that review have in common."""

from argparse import Namespace
from collections.abc import Callable

from jitreview.changes.change import Change
from jitreview.changes.git import Repository
from jitreview.cli.arguments import DEEP_MODEL
from jitreview.errors import FOUND, REVIEWED
from jitreview.results import Review
from jitreview.settings import Settings, choose


def with_options(settings: Settings, options: Namespace) -> Settings:
    """The command line outranks the settings file."""
    if options.only is not None:
        settings = settings.only(choose("--only", options.only, "disable"))
    if vars(options).get("fail_on") is not None:
        settings = settings._replace(fail_on=choose("--fail-on", options.fail_on, "fail_on"))
    if options.deep or options.deep_model:
        settings = settings._replace(
            deep=options.deep_model or DEEP_MODEL, may_download=options.command != "hook"
        )
    return settings


def review_of(
    repository: Repository,
    change: Change,
    settings: Settings,
    *,
    progress: bool = True,
    hurried: bool = False,
) -> Review:
    if not change.files:
        return Review(change.base, change.head, skipped=change.skipped)
    # The parser and the models take most of a run to import, and a change without Java needs neither.
    from jitreview.review import review

    return review(repository, change, settings, progress=progress, hurried=hurried)


def status_of(review: Review, settings: Settings) -> int:
    return FOUND if any(map(settings.fails_on, review.findings)) else REVIEWED


def reader_beside(repository: Repository, change: Change) -> Callable[[str], bytes]:
    """For the files that a change leaves alone."""
    return lambda path: repository.read(f"{change.head or ':0'}:{path}") or b""


def report(
    repository: Repository, change: Change, review: Review, settings: Settings, options: Namespace
) -> int:
    if options.format == "html":
        from jitreview.report import as_html

        print(as_html.page([as_html.section(review, change, reader_beside(repository, change))]))
    elif options.format == "json":
        from jitreview.report import as_json

        print(as_json.render(review))
    elif options.format == "sarif":
        from jitreview.report import sarif

        print(sarif.render(review))
    elif options.format == "markdown":
        from jitreview.report.markdown import Discussion, Markdown

        print(Markdown(review, settings.show_lines).summary(Discussion()))
    else:
        from jitreview.report import terminal

        print(terminal.render(review, settings.show_lines))
    return status_of(review, settings)
