"""Build the self-contained app in dist/, for the system that this runs on."""

import argparse
import sys

import environments
from bootstrap import ROOT, install_system_packages, missing_for_qt, say


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    # The bundle takes its X libraries from this machine, and PyInstaller only warns of a lack.
    if sys.platform == "linux" and not install_system_packages(missing_for_qt(testing=False)):
        sys.exit(1)
    # An environment of its own, so that no extra or tool that is in .venv can be swept in.
    work = ROOT / "build" / "bundle"
    environment = work / "environment"
    say(f"Installing imagehash-app and PyInstaller in {environment}.")
    environments.create(environment)
    environments.install(environment, f"{ROOT}[bundle]")
    environments.run(
        environments.program(environment, "pyinstaller"),
        *("--noconfirm", "--workpath", work, "--distpath", ROOT / "dist"),
        ROOT / "packaging" / "bundle" / "imagehash-app.spec",
        folder=work,
    )
    bundle = ROOT / "dist" / "imagehash-app"
    size = sum(path.lstat().st_size for path in bundle.rglob("*") if not path.is_dir())
    say(f"Built {bundle}: {size / 10**6:.0f} MB.")


if __name__ == "__main__":
    main()
