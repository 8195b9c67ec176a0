"""Measures `likely-slip`: real and planted slips caught, and alarms on ordinary commits."""

import argparse
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from jitreview.checks.likely_slip import by_the_model
from jitreview.inference.deep_model import DeepModel
from jitreview.inference.models import Models
from jitreview.java.words import only_code, without_layout
from jitreview.reading import Reading
from jitreview_training.arguments import add_clones
from jitreview_training.labels import read_rows
from jitreview_training.planting import planted_slips
from jitreview_training.slip_data import Slip, ordinary_files, real_slips


def report_caught(title: str, slips: Iterable[Slip], models: Models) -> None:
    counts: Counter[str] = Counter()
    for slip in slips:
        found = [
            finding
            for finding in by_the_model(slip.file, Reading(slip.file, models))
            if finding.line == slip.line
        ]
        fixes = [without_layout(only_code(finding.fix.replacement)) for finding in found if finding.fix]
        counts.update(
            slips=1,
            caught=bool(found),
            inline=any(finding.placement == "inline" for finding in found),
            mended=slip.fixed in fixes,
        )
    shares = [
        f"{counts[name]} ({counts[name] / counts['slips']:.1%})" for name in ("caught", "inline", "mended")
    ]
    print(f"| {title} | {counts['slips']} | {' | '.join(shares)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", type=Path, help="one-line bugs, as JSON lines")
    parser.add_argument("commits", type=Path, help="JIT-Defects4J, as JSON lines")
    add_clones(parser)
    parser.add_argument("--every", type=int, default=4, help="read one test commit in so many")
    parser.add_argument("--planted", type=int, default=300, help="the most slips to plant")
    parser.add_argument("--deep-model", help="a hub name or a folder")
    options = parser.parse_args()
    models = Models(deep=DeepModel(options.deep_model, may_download=True) if options.deep_model else None)

    files = list(ordinary_files(read_rows(options.commits, "test")[:: options.every], options.clones))
    print("| | Slips | Caught | Inline | With exactly the real fix |\n" + "|---" * 5 + "|")
    report_caught("real", real_slips(read_rows(options.bugs, "test"), options.clones), models)
    report_caught("planted", islice(planted_slips(files), options.planted), models)
    lines = sum(len(file.added_lines) for file in files)
    alarms = Counter(
        finding.placement for file in files for finding in by_the_model(file, Reading(file, models))
    )
    print(f"\n{alarms.total()} alarms in {lines:,} added lines, {alarms['inline']} of them inline")
    rate = alarms.total() / lines
    print(f"{1000 * rate:.2f} for each 1,000 lines; as many alarms at random would catch {rate:.2%}")


if __name__ == "__main__":
    main()
