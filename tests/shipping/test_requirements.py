"""A fresh install gets no version that is free to break us."""

import re
import tomllib
from pathlib import Path

SETTINGS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
REQUIREMENTS = [
    *SETTINGS["build-system"]["requires"],
    *SETTINGS["project"]["dependencies"],
    *(each for extra in SETTINGS["project"]["optional-dependencies"].values() for each in extra),
]
# Before 1.0, it is the second number that announces a break.
BOUNDED = re.compile(r"[\w-]+>=(0\.[\d.]+,<0\.\d+|[1-9][\d.]*,<[1-9]\d*)(;.+)?")


def test_every_requirement_has_a_floor_and_is_capped_below_a_major_version():
    """But for the rules of time zones, which are numbered by year and must stay fresh."""
    unbounded = [each for each in REQUIREMENTS if not BOUNDED.fullmatch(each)]
    assert [each.partition(">=")[0] for each in unbounded] == ["tzdata"]
