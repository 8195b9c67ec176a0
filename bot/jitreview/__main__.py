import os
import sys

# `python -m` puts the current folder first, where a `numpy.py` of the repository under review would run.
sys.path[:] = [folder for folder in sys.path if folder not in ("", os.getcwd())]  # noqa: PTH109

if __name__ == "__main__":
    from jitreview.cli import main

    main()
