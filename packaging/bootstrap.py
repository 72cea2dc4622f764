"""Set the project up in .venv, then run the app or its tests.

Standard library only, in syntax that an old Python can read far enough to say that it is too old.
"""

import argparse
import hashlib
import importlib.util
import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The versions for which every dependency has a wheel.
USUAL_PYTHONS = (3, 11), (3, 14)
PYTHONS = {("darwin", "x86_64"): ((3, 11), (3, 13)), ("win32", "arm64"): ((3, 12), (3, 14))}
OLDEST_MACOS_ON_ARM = 14
WINDOWS = os.name == "nt"
FONT_FOLDER = Path("/usr/share/fonts")
WHOLE_SUITE = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]

# For the app's own table of system packages, which only a new enough Python may import.
sys.path.append(str(ROOT))
# Each thing's packages are for apt-get, dnf and pacman, as in that table.
TEST_PROGRAMS = {
    "xvfb-run": ("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
    "xauth": ("xauth", "xorg-x11-xauth", "xorg-xauth"),
}
FONT = ("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")


def main(arguments: "list[str]") -> None:
    problem = unsupported(
        sys.version_info[:2], sys.platform, platform.machine(), platform.mac_ver()[0]
    )
    if problem:
        sys.exit(problem)
    options, passed_on = parse(arguments)
    testing = options.command == "test"
    extras = set(options.extras)
    install_project(extras | {"dev"} if testing else extras, options.pin)
    if sys.platform == "linux" and (testing or opens_window(passed_on)):
        install_system_packages(missing_for_qt(testing))
    if testing:
        os.chdir(ROOT)
        hand_over([program("python"), "-m", "pytest", *(passed_on or WHOLE_SUITE)])
    else:
        hand_over([program("imagehash-app"), *passed_on])


def unsupported(python: "tuple[int, int]", system: str, machine: str, macos: str) -> str:
    """Why the app cannot be installed from wheels here, if that is known in advance."""
    oldest, newest = PYTHONS.get((system, machine.lower()), USUAL_PYTHONS)
    if not oldest <= python <= newest:
        return (
            "imagehash-app needs Python {}.{} to {}.{} on this computer, and this is {}.{}. "
            "Run this script with one of those.".format(*oldest, *newest, *python)
        )
    if machine == "arm64" and macos and int(macos.split(".")[0]) < OLDEST_MACOS_ON_ARM:
        return f"imagehash-app needs macOS {OLDEST_MACOS_ON_ARM} or later on Apple Silicon."
    return ""


def parse(arguments: "list[str]") -> "tuple[argparse.Namespace, list[str]]":
    parser = argparse.ArgumentParser(
        description="Set the project up in .venv, then run the app or its tests.",
        epilog="Further arguments go to the app, or to pytest.",
    )
    parser.add_argument(
        "--with",
        dest="extras",
        action="append",
        default=[],
        choices=declared_extras(),
        help="also install this extra",
    )
    parser.add_argument(
        "--pin",
        action="append",
        default=[],
        metavar="PACKAGE==VERSION",
        help="install this version of a dependency",
    )
    commands = ("run", "test")
    parser.add_argument("command", choices=commands)
    end = next((at + 1 for at, word in enumerate(arguments) if word in commands), len(arguments))
    return parser.parse_args(arguments[:end]), arguments[end:]


def declared_extras() -> "list[str]":
    import tomllib  # New in Python 3.11, so not before the version has been checked.

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return sorted(project["optional-dependencies"])


def opens_window(arguments: "list[str]") -> bool:
    return not arguments or arguments[0].startswith("--library") or os.path.exists(arguments[0])


def program(name: str) -> str:
    return str(ROOT / ".venv" / (f"Scripts/{name}.exe" if WINDOWS else f"bin/{name}"))


def install_project(extras: "set[str]", pins: "list[str]") -> None:
    """Do nothing when the stamp says that this pyproject.toml, with these extras, is installed."""
    stamp = ROOT / ".venv" / "bootstrap.json"
    # An editable install points at this folder, so a move calls for a new one.
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    try:
        installed = json.loads(stamp.read_text())
    except (OSError, ValueError):
        installed = {"state": None, "extras": []}
    up_to_date = installed["state"] == state and extras <= set(installed["extras"])
    if up_to_date and not pins and os.path.exists(program("python")):
        return
    wanted = sorted(extras.union(installed["extras"]).intersection(declared_extras()))
    say("Installing imagehash-app in .venv. The first time takes a minute or two.")
    make_environment()
    target = f".[{','.join(wanted)}]" if wanted else "."
    pip = [program("python"), "-m", "pip", "--disable-pip-version-check"]
    if not succeeds([*pip, "install", "--only-binary=:all:", "--editable", target, *pins]):
        sys.exit("The installation failed, for the reason above. Run this again to resume it.")
    stamp.write_text(json.dumps({"state": state, "extras": wanted}))


def make_environment() -> None:
    has_python = os.path.exists(program("python"))
    if has_python and os.path.exists(program("pip")):
        return
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        # Debian and Ubuntu ship them apart from Python.
        package = f"python3.{sys.version_info[1]}-venv"
        if not install_system_packages({"Python's venv module": (package, "python3", "python")}):
            sys.exit(1)
    # An environment whose Python is gone, after a system upgrade, cannot be mended in place.
    options = [] if has_python else ["--clear"]
    if not succeeds([sys.executable, "-m", "venv", *options, ".venv"]):
        sys.exit(f"Could not make {ROOT / '.venv'}, for the reason above.")


def missing_for_qt(testing: bool) -> "dict[str, tuple[str, ...]]":
    from imagehash_app.gui import system_packages

    missing = dict(system_packages.missing_for("xcb"))
    if not any(FONT_FOLDER.rglob("*.[ot]t[fc]")):
        missing["a font"] = FONT
    if testing:
        missing.update(item for item in TEST_PROGRAMS.items() if not shutil.which(item[0]))
    return missing


def install_system_packages(missing: "dict[str, tuple[str, ...]]") -> bool:
    """As root, install them. Otherwise ask first, or print the command. True if none is left."""
    from imagehash_app.gui import system_packages

    if not missing:
        return True
    say(f"This machine lacks {', '.join(missing)}.")
    steps = system_packages.install_steps(missing)
    if not steps:
        say("Install that with the system's package manager.")
        return False
    if os.geteuid() != 0:
        say(system_packages.advice(steps))
        if not user_agrees():
            return False
    # One unreachable source fails the update, yet the others may have all that is needed.
    return [succeeds(step) for step in steps][-1]


def user_agrees() -> bool:
    if not (sys.stdin.isatty() and shutil.which("sudo")):
        return False
    say("Run it now? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def succeeds(command: "list[str]") -> bool:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    # Standard output belongs to the app, whose JSON may be piped on.
    return subprocess.run(command, cwd=ROOT, env=environment, stdout=sys.stderr).returncode == 0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def hand_over(command: "list[str]") -> None:
    if WINDOWS:
        # There, exec would give the prompt back while the program still runs.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
