"""`jitreview explain`: a rule's page."""

from argparse import Namespace
from importlib.resources import files


def run(options: Namespace) -> int:
    print(files("jitreview_pages").joinpath(f"{options.rule}.md").read_text(encoding="utf-8"), end="")
    return 0
