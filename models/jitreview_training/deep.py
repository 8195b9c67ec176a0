"""Sets the weight and the threshold of a pretrained model's second opinion, on the dev projects."""

import argparse
import json
from pathlib import Path, PurePath

import numpy as np

from jitreview.inference.deep_model import DeepModel
from jitreview.reading import Reading
from jitreview.slips.judge import shipped_judge
from jitreview.slips.second_opinion import DEEP_FILE, HINT, Calibration, weigh_again, with_calibration
from jitreview.slips.suspects import find_suspects
from jitreview_training.arguments import add_clones
from jitreview_training.labels import read_rows, sample
from jitreview_training.logistic import fit_logistic
from jitreview_training.slip_data import ordinary_files, real_slips
from jitreview_training.slips import ALARMS_A_LINE, with_alarm_rate

# The share of ordinary lines that get a second opinion, which is what `--deep` costs.
WEIGHED_A_LINE = 8 / 1000


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mined", type=Path, help="the folder that `mine` wrote")
    add_clones(parser)
    parser.add_argument("models", nargs="+", help="names on the Hugging Face hub, or folders")
    parser.add_argument("--commits", type=int, default=300, help="ordinary commits to read")
    options = parser.parse_args(arguments)

    judge, commits = shipped_judge(), sample(read_rows(options.mined / "commits", "dev"), options.commits)
    files = {
        file: list(find_suspects(file, Reading(file))) for file in ordinary_files(commits, options.clones)
    }
    lines = sum(len(file.added_lines) for file in files)
    least = with_alarm_rate(judge, list(files.values()), lines, WEIGHED_A_LINE).summary_score
    slips = [
        (slip, slip.suspects())
        for slip in real_slips(read_rows(options.mined / "slips", "dev"), options.clones)
    ]
    known = json.loads(DEEP_FILE.read_bytes()) if DEEP_FILE.exists() else {}
    for name in options.models:
        model = DeepModel(name, may_download=True)
        ordinary = [weigh_again(file, suspects, judge, model, least) for file, suspects in files.items()]
        real = [weigh_again(slip.file, suspects, judge, model, least) for slip, suspects in slips]
        wrong, right = (
            [it for group in groups for it in group if HINT in it.hints] for groups in (ordinary, real)
        )
        unmoved = with_calibration(judge, Calibration(least, 0.0, 0.0))
        rows = np.array([(unmoved.score(it), it.hints[HINT], 1) for it in right + wrong])
        own, second, _ = fit_logistic(rows, np.arange(len(rows)) < len(right), (0, 1), np.array([1.0, 0, 0]))
        found = Calibration(least, round(second / max(own, 0.1), 2), 0.0)
        deep = with_alarm_rate(with_calibration(judge, found), ordinary, lines, ALARMS_A_LINE)
        known[PurePath(name).name] = found._replace(summary_score=deep.summary_score)._asdict()
        DEEP_FILE.write_text(json.dumps(known, indent=2) + "\n", encoding="utf-8")
        without, caught = (
            sum(bool(judge.choose(it)) for _, it in slips),
            sum(map(bool, map(deep.choose, real))),
        )
        print(f"{name}: {caught} of {len(slips)} dev slips, against {without} without it", flush=True)


if __name__ == "__main__":
    main()
