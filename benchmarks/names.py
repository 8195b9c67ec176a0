"""Measures the suggested names, and `misleading-name` on standing, swapped and later renamed methods."""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from jitreview.names.claims import Claim
from jitreview.names.contexts import Method
from jitreview.names.objections import objection_to
from jitreview.names.spelling import Parts, parts_of
from jitreview.names.suggesting import suggest
from jitreview_training.arguments import add_clones, add_corpus
from jitreview_training.consistency import sample_files
from jitreview_training.corpus import cloned_projects
from jitreview_training.labels import read_rows, sample
from jitreview_training.name_cases import own_methods, renamed, swapped
from jitreview_training.name_data import TUNING_PROJECTS


def from_the_model(method: Method) -> Parts:
    return next((parts_of(suggestion.name.encode()) for suggestion in suggest(method)), ())


def from_the_last_word(method: Method) -> Parts:
    """The trivial baseline: `get` or `set`, and the last name in the body."""
    words = (method.parts_at(at) for at in reversed(method.places("body")))
    return ("set" if Claim(method).is_void else "get", *next(filter(None, words), ()))


def is_accessor(method: Method) -> bool:
    return Claim(method).verb in ("get", "set", "is") and len(method.places("body")) <= 4


def report_suggestions(title: str, methods: Sequence[Method], guess: Callable[[Method], Parts]) -> None:
    pairs = [(guess(method), parts_of(method.name), is_accessor(method)) for method in methods]
    cells = []
    for chosen in (pairs, [pair for pair in pairs if not pair[2]]):
        right = sum((Counter(mine) & Counter(theirs)).total() for mine, theirs, _ in chosen)
        cells.append(f"{2 * right / sum(len(mine) + len(theirs) for mine, theirs, _ in chosen):.3f}")
        cells.append(f"{sum(mine == theirs for mine, theirs, _ in chosen) / len(chosen):.1%}")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def report_flagged(title: str, methods: Sequence[Method]) -> None:
    """Before the veto for a project's habits, which can only flag fewer."""
    found = [objection for method in methods if (objection := objection_to(Claim(method)))]
    inline = sum(objection.is_inline for objection in found)
    print(
        f"| {title} | {len(methods):,} | {len(found) / len(methods):.2%} | {inline / len(methods):.2%} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser)
    parser.add_argument("renames", type=Path, help="real renames, as JSON lines")
    add_clones(parser)
    parser.add_argument("--tuning", action="store_true", help="the dev projects to tune on, not to report")
    parser.add_argument("--files", type=int, default=600, help="to read of each project")
    parser.add_argument("--named", type=int, default=4000, help="methods to suggest names for")
    options = parser.parse_args()

    dev = [project for project in cloned_projects(options.corpus, options.clones) if project.split == "dev"]
    projects = dev[:TUNING_PROJECTS] if options.tuning else dev[TUNING_PROJECTS:]
    files = sample_files(projects, options.files)
    standing = [method for file in files for method in own_methods(file)]
    print("| | F1 | Exact | F1 without accessors | Exact without accessors |\n" + "|---" * 5 + "|")
    report_suggestions(
        "`get` or `set`, and the last word", sample(standing, options.named), from_the_last_word
    )
    report_suggestions("**shipped**", sample(standing, options.named), from_the_model)

    names = {project.name for project in projects}
    strict = [row for row in read_rows(options.renames, "dev") if row["strict"] and row["repo"] in names]
    print("\n| | Methods | Flagged | Inline |\n" + "|---" * 4 + "|")
    report_flagged("standing", standing)
    report_flagged("swapped with a sibling's", [method for file in files for method in swapped(file)])
    report_flagged("later renamed, strict", list(renamed(strict, options.clones)))


if __name__ == "__main__":
    main()
