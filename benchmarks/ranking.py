"""Measures the order of lines and the commit risk, beside their trivial baselines."""

import argparse

import numpy as np
import numpy.typing as npt
from scipy.stats import mannwhitneyu

from jitreview.ranking.features import FEATURES, MODEL_SCORES
from jitreview.ranking.order import score_lines, spread
from jitreview.ranking.risk import MEASURES, assess
from jitreview_training import ranker
from jitreview_training.commit_data import Commits, Order, load_commits, measure_order
from jitreview_training.labels import read_rows, sample

MOST_DEV_COMMITS = 1200
MOST_DEV_LINES = 1000


def column(name: str) -> Order:
    return lambda table: table[:, FEATURES.index(name)]


def report_orders(title: str, commits: Commits, orders: dict[str, Order]) -> None:
    results = {name: measure_order(commits, order) for name, order in orders.items()}
    print(f"\n| {title}, {len(results['random'])} commits | Top-1 | Top-5 | MRR | MAP |\n" + "|---" * 5 + "|")
    for name, rows in results.items():
        top_1, top_5, reciprocal, precision = rows.mean(0)
        margin = 1.96 * rows[:, 2].std() / len(rows) ** 0.5
        print(f"| {name} | {top_1:.2f} | {top_5:.2f} | {reciprocal:.3f} ± {margin:.3f} | {precision:.3f} |")


def report_risk(title: str, commits: Commits) -> None:
    def area(scores: npt.NDArray[np.generic]) -> float:
        buggy, clean = scores[commits.buggy], scores[~commits.buggy]
        return float(mannwhitneyu(buggy, clean).statistic / len(buggy) / len(clean))

    risks = np.array(
        [assess(dict(zip(MEASURES, row, strict=True))).probability for row in commits.measures.tolist()]
    )
    print(
        f"\nRisk, {title}, {len(risks)} commits: AUC {area(risks):.3f}; added lines {area(commits.sizes):.3f}"
    )
    for fifth in np.array_split(np.argsort(risks), 5):
        print(f"  said {risks[fifth].mean():.1%}, buggy {commits.buggy[fifth].mean():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    ranker.add_data_arguments(parser)
    parser.add_argument("--splits", nargs="+", default=["valid", "test", "dev"], help="dev is the mined one")
    parser.add_argument("--measure", choices=["lines", "risk"], default="lines")
    parser.add_argument("--ablate", action="store_true", help="also train rankers without the Transformer")
    options = parser.parse_args()

    orders: dict[str, Order] = {
        "random": lambda table: np.zeros(len(table)),
        "most tokens first": column("tokens"),
        "mean token entropy (DeepDL's score)": column("mean_surprisal"),
        "the Transformer's suspicion alone": column("mean_suspicion"),
    }
    if options.ablate:
        taught = ranker.training_commits(
            options.public, options.mined, options.clones, options.cache, options.most_mined
        )
        for name, without in (("the Transformer", MODEL_SCORES), ("suspicion", MODEL_SCORES[-2:])):
            trees = ranker.fit(taught, without)
            orders[f"ranker without {name}"] = lambda table, trees=trees: spread(
                table, trees.predict(table, raw_score=True)
            )  # type: ignore[misc]
    orders["**shipped**"] = score_lines

    for split in options.splits:
        is_mined = split == "dev"
        rows = read_rows(options.mined if is_mined else options.public, split)
        rows = [row for row in rows if row["buggy"] or options.measure == "risk"]
        rows, most_lines = (sample(rows, MOST_DEV_COMMITS), MOST_DEV_LINES) if is_mined else (rows, 10**9)
        commits = load_commits(
            rows, options.clones, options.cache, read=options.measure == "lines", most_lines=most_lines
        )
        if options.measure == "lines":
            report_orders(split, commits, orders)
        else:
            report_risk(split, commits)


if __name__ == "__main__":
    main()
