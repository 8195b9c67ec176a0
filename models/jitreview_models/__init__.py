"""The weights that jitreview ships. README.md beside this file is their model card."""

from pathlib import Path

FOLDER = Path(__file__).parent
