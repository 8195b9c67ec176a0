"""The arguments that most training commands and benchmarks take."""

from argparse import ArgumentParser
from pathlib import Path


def add_corpus(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="table with the columns repo, commit and split")


def add_clones(parser: ArgumentParser) -> None:
    parser.add_argument("clones", type=Path, help="folder with a clone at <owner>/<name>")
