"""Install the app in a clean environment outside the checkout, and do the main job there."""

import argparse
import tempfile
from pathlib import Path

import environments
from bootstrap import ROOT
from main_job import Installed, check_index_and_search, paint_photos, require


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--git", action="store_true", help="install the last commit by its git URL, not a wheel"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="imagehash-wheel-") as name:
        scratch = Path(name).resolve()
        environment = scratch / "environment"
        environments.create(environment)
        source = f"git+{ROOT.as_uri()}" if options.git else build_wheel(environment, scratch)
        environments.install(environment, source)
        check(environment, scratch)


def build_wheel(environment: Path, scratch: Path) -> Path:
    environments.pip(environment, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
    [wheel] = scratch.glob("*.whl")
    return wheel


def check(environment: Path, scratch: Path) -> None:
    settings = {"IMAGEHASH_APP_HOME": str(scratch / "home"), "QT_QPA_PLATFORM": "offscreen"}
    variables = environments.without_python_settings() | settings
    command, launcher, python = (
        Installed(environments.program(environment, name), variables, scratch)
        for name in ("imagehash-app", "imagehash-app-gui", "python")
    )
    check_index_and_search(command, paint_photos(scratch))
    require("Open the window" in launcher.run("--help"), "the launcher without a console starts")
    print(python.run("-I", ROOT / "packaging" / "try_window.py"), end="")


if __name__ == "__main__":
    main()
