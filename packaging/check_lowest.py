"""Run the tests on the lowest version of everything that pyproject.toml declares."""

import argparse
import os
import re
import sqlite3
import sys
import tomllib

import environments
from bootstrap import ROOT, USUAL_PYTHONS, WHOLE_SUITE

OLDEST_PYTHON = USUAL_PYTHONS[0]

ENVIRONMENT = ROOT / "build" / "lowest"
# No test runs these, and import-linter needs a newer Rich than the app does.
LINTERS = ("import-linter>", "mypy>", "ruff>")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Arguments go to pytest.")
    _, for_pytest = parser.parse_known_args()
    if sys.version_info[:2] != OLDEST_PYTHON:
        sys.exit(
            f"Run this with Python {OLDEST_PYTHON[0]}.{OLDEST_PYTHON[1]}. "
            "The lowest versions have no wheels for the newest Pythons."
        )
    environments.create(ENVIRONMENT)
    pins = [lowest(each) for each in declared() if not each.startswith(LINTERS)]
    environments.install(ENVIRONMENT, "--only-binary=:all:", *pins)
    # Without isolation, it is the lowest build backend that builds the project.
    environments.install(ENVIRONMENT, "--no-build-isolation", "--no-deps", ROOT)
    print(f"Testing the lowest versions, on SQLite {sqlite3.sqlite_version}.", flush=True)
    os.environ["IMAGEHASH_APP_TEST_EXTRAS"] = "1"
    python = environments.program(ENVIRONMENT, "python")
    environments.run(python, "-m", "pytest", *(for_pytest or WHOLE_SUITE), folder=ROOT)


def declared() -> list[str]:
    """The requirements of the app, of every extra and of the build."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    project = settings["project"]
    groups = [
        project["dependencies"],
        *project["optional-dependencies"].values(),
        settings["build-system"]["requires"],
    ]
    return [requirement for group in groups for requirement in group]


def lowest(requirement: str) -> str:
    """An exact pin, so that a floor that does not exist, or conflicts with another, fails."""
    return re.sub(r">=([\d.]+),<[\d.]+", r"==\1", requirement)


if __name__ == "__main__":
    main()
