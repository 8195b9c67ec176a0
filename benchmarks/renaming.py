"""Renames methods at random in a real project that needs no libraries, and compiles the result."""

import argparse
import random
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from jitreview.changes.git import Repository
from jitreview.changes.work_files import java_sources
from jitreview.fixing import Draft, write_all
from jitreview.java.declarations import name_span
from jitreview.java.file import JavaFile
from jitreview.names.contexts import named_methods
from jitreview.names.renaming import Refusal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a repository; it is not changed")
    parser.add_argument("--sources", default="src/main/java/", help="the folder to compile")
    parser.add_argument("--methods", type=int, default=100)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        top = Path(scratch, "project")
        subprocess.run(["git", "clone", "--quiet", "--shared", options.clone, top], check=True)
        with Repository(top) as repository:
            sources = {
                path: text
                for path, text in java_sources(repository).items()
                if path.startswith(options.sources)
            }
            methods = [
                f"{path}:{method.file.line_of(name_span(method.member).start)}"
                for path, text in sources.items()
                for method in named_methods(JavaFile(text))
                if not method.overrides
            ]
            draft, places = Draft(repository), []
            for number, method in enumerate(random.Random(0).sample(methods, options.methods)):
                try:
                    places.append(draft.rename(method, f"renamed{number}"))
                except Refusal as refusal:
                    print(f"refused: {refusal}")
        write_all(list(draft.rewrites().values()))
        subprocess.run(
            ["javac", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", scratch, *sources],
            cwd=top,
            check=True,
        )
    print(f"{len(places)} of {options.methods} renamed, in {sum(places):,} places; the result compiles")


if __name__ == "__main__":
    main()
