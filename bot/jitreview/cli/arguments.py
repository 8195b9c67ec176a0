"""The commands and their options."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import NoReturn

from jitreview import __version__
from jitreview.errors import FOUND, UsageError
from jitreview.rules import RULES

FORMATS = ("text", "json", "sarif", "markdown", "html")
RECENT_COMMITS = 50
DEEP_MODEL = "HuggingFaceTB/SmolLM2-135M"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"'{text}' is not a whole number")
    return int(text)


def _add_check_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--only", type=_names, metavar="RULE,...", help="run just these rules; `ranking` orders the lines"
    )
    command.add_argument(
        "--deep", action="store_true", help="ask a pretrained model about the likeliest slips"
    )
    command.add_argument(
        "--deep-model", metavar="NAME", help=f"a hub name or a folder (default: {DEEP_MODEL})"
    )


def _add_rule_options(command: ArgumentParser) -> None:
    _add_check_options(command)
    command.add_argument(
        "--fail-on",
        type=_names,
        metavar="WHAT,...",
        help="end with status 1 on such a finding: inline, any, a rule, or never",
    )


def _add_report_options(command: ArgumentParser, formats: tuple[str, ...] = FORMATS) -> None:
    _add_rule_options(command)
    command.add_argument("--format", choices=formats, default="text")


def parse_arguments(arguments: list[str]) -> Namespace:
    parser = _Parser(prog="jitreview", description="Review a Java change at the moment it is made.")
    parser.add_argument("--version", action="version", version=f"jitreview {__version__}")
    parser.add_argument(
        "-C", dest="folders", action="append", default=[], metavar="DIR", help="run as if started in DIR"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(name: str, purpose: str) -> ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    check = add("check", "review what is staged, a commit, a range or the work tree")
    what = check.add_mutually_exclusive_group()
    what.add_argument("revisions", nargs="?", metavar="REV", help="a commit, A..B or A...B")
    what.add_argument("--worktree", action="store_true", help="everything not yet committed")
    _add_report_options(check)

    scan = add("scan", "review whole files as if they were new")
    scan.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders (default: the whole project)"
    )
    scan.add_argument("--rev", help="read the files of this commit, not of the work tree")
    _add_report_options(scan)

    log = add("log", "review many commits, riskiest first")
    what = log.add_mutually_exclusive_group()
    what.add_argument("range", nargs="?", metavar="RANGE", help=f"default: the last {RECENT_COMMITS} commits")
    what.add_argument("--stdin", action="store_true", help="read commits from standard input, one a line")
    log.add_argument("-n", "--max-count", type=_count, metavar="N", help="only the first N commits")
    _add_report_options(log, ("text", "json", "html"))

    pr = add("pr", "review the pull request, merge group or push of a GitHub workflow run")
    pr.add_argument("--dry-run", action="store_true", help="print what would be posted, and post nothing")
    pr.add_argument("--max-comments", type=_count, metavar="N", help="the most inline comments to keep open")
    pr.add_argument("--settings", metavar="PATH", help="the settings file, in the base commit")
    pr.add_argument("--always-summarize", action="store_true", help="post the summary even without findings")
    pr.add_argument("--resolve-fixed", action="store_true", help="resolve the threads of fixed findings")
    pr.add_argument("--reports", metavar="DIR", help="write JSON, SARIF and Markdown reports into DIR")
    _add_rule_options(pr)

    fix = add("fix", "apply the fixes of inline findings to the work tree")
    fix.add_argument("paths", nargs="*", metavar="PATH", help="whole files (default: the uncommitted change)")
    fix.add_argument("--diff", action="store_true", help="show the edits, and make none")
    fix.add_argument(
        "--rename", nargs=2, metavar=("METHOD", "NAME"), help="rename Class.method or PATH:LINE instead"
    )
    _add_check_options(fix)

    names = add("names", "suggest names for methods")
    names.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    names.add_argument("--rev", help="read the files of this commit, not of the work tree")
    names.add_argument("--format", choices=("text", "json"), default="text")

    learn = add("learn", "adapt the models to this project's history")
    learn.add_argument("--commits", type=_count, default=3000, metavar="N", help="the latest to learn from")
    learn.add_argument("--steps", type=_count, default=150, metavar="N", help="of training, 4,096 words each")

    add("explain", "print a rule's page").add_argument("rule", choices=RULES, metavar="RULE")
    index = add("index", "build the project index, or bring it up to date")
    index.add_argument("revision", nargs="?", metavar="REV", help="default: HEAD and what is staged")
    install = add("install", "review every commit in this repository, through its pre-commit hook")
    install.add_argument("--index", action=BooleanOptionalAction, help="build the index too (default: ask)")
    add("uninstall", "remove what `install` added")

    hook = add("hook", "what a hook runs: like `check`, but brief, and no failure of its own stops a commit")
    hook.add_argument("paths", nargs="*", metavar="PATH", help="review these files whole instead")
    # Python itself ends with 1 when it cannot start, so the hook script needs another sign to block on.
    hook.add_argument("--block-status", type=int, default=FOUND, help=SUPPRESS)
    _add_rule_options(hook)

    return parser.parse_args(arguments)
