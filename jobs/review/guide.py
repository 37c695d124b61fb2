"""The labels that a review can give, and the words that explain them to a reviewer."""

import tomllib
from importlib.resources import files

_GUIDE = tomllib.loads((files("jobs.review") / "guide.toml").read_text("utf-8"))

STEPS: list[str] = _GUIDE["steps"]
REVIEWED_LABELS: dict[str, str] = _GUIDE["labels"]
