"""The command line. Each command is a module with a `run`, imported only when it is asked for."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from jitreview.cli.arguments import parse_arguments
from jitreview.errors import INTERRUPTED, REVIEWED, Failure, UsageError
from jitreview.wording import printable

DEBUG_VARIABLE = "JITREVIEW_DEBUG"


def main() -> NoReturn:
    # Starting a pool of threads for linear algebra that is never used would cost a fifth of a review.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Windows would otherwise prefer a git.exe in the repository under review.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    # Taking the interpreter and the models apart costs a tenth of a review, and saves nothing.
    os._exit(status)


def run(arguments: list[str]) -> int:
    command = None
    try:
        options = parse_arguments(arguments)
        command = options.command
        for folder in options.folders:
            _enter(folder)
        status: int = import_module(f"{__name__}.{command}").run(options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        return REVIEWED
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        if not isinstance(error, Failure):
            error = Failure(f"internal error: {error!r}; {DEBUG_VARIABLE}=1 shows where")
        in_hook = command == "hook"
        consequence = "; the commit goes ahead unreviewed" if in_hook else ""
        print(f"jitreview: {printable(str(error))}{consequence}", file=sys.stderr, flush=True)
        return REVIEWED if in_hook else error.status


def _enter(folder: str) -> None:
    try:
        os.chdir(folder)
    except OSError as error:
        raise UsageError(f"cannot enter {folder}: {error.strerror}") from error
