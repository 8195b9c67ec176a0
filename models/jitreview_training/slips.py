"""Fits the judge of likely slips: on planted slips, then on mined ones, against ordinary added lines."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from jitreview.changed_file import ChangedFile
from jitreview.reading import Reading
from jitreview.slips.evidence import EVIDENCE
from jitreview.slips.judge import SLIPS_FILE, Judge, shipped_judge
from jitreview.slips.oddities import ODDITIES
from jitreview.slips.suspects import FEATURES, Suspect, find_suspects
from jitreview_training.arguments import add_clones
from jitreview_training.labels import read_rows, sample
from jitreview_training.logistic import Numbers, fit_logistic
from jitreview_training.planting import planted_slips
from jitreview_training.slip_data import Slip, ordinary_files, real_slips

# Some evidence is too rare to be weighed on any sample. It starts at what the commoner kinds come to.
FIRST_WEIGHTS = {test.__name__: 5.0 for test in ODDITIES} | {test.__name__: 2.5 for test in EVIDENCE}
# Half of the rule's budget, since projects differ.
ALARMS_A_LINE = 0.5 / 1000
# How much higher than that threshold the score of an inline finding must be.
INLINE_LEAD = 0.5


def right_suspects(slips: Iterable[Slip]) -> list[Suspect]:
    return [
        found for slip in slips for found in slip.suspects() if not found.edit or slip.is_mended_by(found)
    ]


def fit(right: list[Suspect], wrong: list[Suspect], start: Numbers) -> Numbers:
    """The last weight is the bias."""
    rows = [[suspect.features().get(name, 0.0) for name in FEATURES] + [1.0] for suspect in right + wrong]
    return fit_logistic(np.array(rows), np.arange(len(rows)) < len(right), start=start)


def with_alarm_rate(judge: Judge, files: list[list[Suspect]], lines: int, rate: float) -> Judge:
    eager = judge._replace(summary_score=-np.inf)
    scores = sorted((eager.score(suspect) for file in files for suspect in eager.choose(file)), reverse=True)
    summary = round(scores[min(int(rate * lines), len(scores) - 1)], 2)
    return judge._replace(summary_score=summary, inline_score=summary + INLINE_LEAD)


def tuned_on(files: list[ChangedFile], judge: Judge) -> Judge:
    suspects = [list(find_suspects(file, Reading(file))) for file in files]
    return with_alarm_rate(judge, suspects, sum(len(file.added_lines) for file in files), ALARMS_A_LINE)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mined", type=Path, help="the folder that `mine` wrote")
    add_clones(parser)
    parser.add_argument(
        "--public", type=Path, help="JIT-Defects4J, whose valid split must keep the budget too"
    )
    parser.add_argument("--commits", type=int, default=800, help="ordinary commits to read, of each split")
    parser.add_argument("--slips", type=int, default=4000, help="mined slips to read")
    parser.add_argument("--output", type=Path, default=SLIPS_FILE)
    options = parser.parse_args(arguments)

    def ordinary(labels: Path, split: str) -> list[ChangedFile]:
        return list(ordinary_files(sample(read_rows(labels, split), options.commits), options.clones))

    train = ordinary(options.mined / "commits", "train")
    wrong = [suspect for file in train for suspect in find_suspects(file, Reading(file))]
    mined = real_slips(sample(read_rows(options.mined / "slips", "train"), options.slips), options.clones)
    weights = np.array([FIRST_WEIGHTS.get(name, 0.0) for name in FEATURES] + [0.0])
    for slips in (planted_slips(train), mined):
        weights = fit(right_suspects(slips), wrong, weights)

    judge = shipped_judge()._replace(weights=dict(zip(FEATURES, weights.round(2).tolist(), strict=False)))
    tuning = [ordinary(options.mined / "commits", "dev")]
    tuning += [ordinary(options.public, "valid")] if options.public else []
    judge = max((tuned_on(files, judge) for files in tuning), key=lambda tuned: tuned.summary_score)
    options.output.write_text(json.dumps(judge._asdict(), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
