"""Measures `likely-slip`: real and planted slips caught, and alarms on ordinary commits."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from jitreview.checks.likely_slip import check
from jitreview.java.words import only_code, without_layout
from jitreview.reading import Reading
from jitreview_training.labels import read_rows
from jitreview_training.planting import planted_slips
from jitreview_training.slip_data import Slip, ordinary_files, real_slips


def report_caught(title: str, slips: Iterable[Slip]) -> None:
    counts: Counter[str] = Counter()
    for slip in slips:
        found = [finding for finding in check(slip.file, Reading(slip.file)) if finding.line == slip.line]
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
    parser.add_argument("clones", type=Path, help="folder with a clone at <owner>/<name>")
    parser.add_argument("--every", type=int, default=4, help="read one test commit in so many")
    options = parser.parse_args()

    files = list(ordinary_files(read_rows(options.commits, "test")[:: options.every], options.clones))
    print("| | Slips | Caught | Inline | With exactly the real fix |\n" + "|---" * 5 + "|")
    report_caught("real", real_slips(read_rows(options.bugs, "test"), options.clones))
    report_caught("planted", planted_slips(files))
    lines = sum(len(file.added_lines) for file in files)
    alarms = Counter(finding.placement for file in files for finding in check(file, Reading(file)))
    print(f"\n{alarms.total()} alarms in {lines:,} added lines, {alarms['inline']} of them inline")
    print(
        f"{1000 * alarms.total() / lines:.2f} for each 1,000 lines; as many at random catch {alarms.total() / lines:.2%}"
    )


if __name__ == "__main__":
    main()
