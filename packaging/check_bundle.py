"""Prove that the Linux bundle works with no Python on the PATH. Needs Xvfb, xdotool and gio."""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from bootstrap import ROOT
from main_job import Installed, Photos, check_index_and_search, paint_photos, require
from PIL import ImageGrab

from imagehash_app.library.workers import WORKER_FLAG

# The only program on the PATH. It notes which file the window opens, and with what settings.
VIEWER = '#!/bin/sh\necho "$1 $LD_LIBRARY_PATH$QT_PLUGIN_PATH" > "$HOME/opened"\n'
NETWORK_SETTING = re.compile(r"^HF_|^SSL_CERT_|_proxy$", re.IGNORECASE)
BUNDLED_LIBRARIES = ("libpython", "libQt6", "libxcb-cursor", "libxcb-icccm", "libxkbcommon-x11")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle", type=Path, default=ROOT / "dist" / "imagehash-app")
    parser.add_argument("--screenshot", type=Path, default=ROOT / "build" / "bundle.png")
    parser.add_argument(
        "--subjects", action="store_true", help="also download SigLIP 2, and search by words"
    )
    options = parser.parse_args()
    if missing := [name for name in ("Xvfb", "xdotool", "gio") if not shutil.which(name)]:
        sys.exit(f"This check needs {', '.join(missing)}.")
    if not options.bundle.is_dir():
        sys.exit(f"There is no {options.bundle}. packaging/build_bundle.py builds it.")
    with tempfile.TemporaryDirectory(prefix="imagehash-bundle-") as name:
        scratch = Path(name).resolve()
        app, photos = unpack(options.bundle, scratch), paint_photos(scratch)
        check_workers(app, photos)
        with virtual_display() as display:
            check_window(app, photos, display, options.screenshot)
        check_other_commands(app, photos)
        if options.subjects:
            check_subjects(app, photos)


def unpack(bundle: Path, home: Path) -> Installed:
    """Move in as a new user, away from where the bundle was built."""
    moved = shutil.copytree(bundle, home / "my apps" / bundle.name, symlinks=True)
    viewer = home / "path" / "xdg-open"
    viewer.parent.mkdir()
    viewer.write_text(VIEWER)
    viewer.chmod(0o755)
    variables = {"HOME": str(home), "LANG": "C.UTF-8", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
    subprocess.run([moved / "install.sh"], env=variables | {"PATH": os.defpath}, check=True)
    return Installed(moved / "imagehash-app", variables | {"PATH": str(viewer.parent)}, home)


def check_workers(app: Installed, photos: Photos) -> None:
    worker_command = os.fsencode(f"{app.command}\0{WORKER_FLAG}\0")
    workers = set()
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(check_index_and_search, app, photos)
        while not job.done():
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if (process / "cmdline").read_bytes() == worker_command:
                        workers.add(process)
            time.sleep(0.1)
        job.result()
    require(workers, f"the bundle ran as its own worker, in {len(workers)} processes")


def check_other_commands(app: Installed, photos: Photos) -> None:
    """These load the modules that indexing and searching do not."""
    require(photos.original.name in app.run("copies", photos.query), "copies finds the original")
    [model] = app.records("train", "--method", "stph")
    require(model["method"] == "stph", "it trains STPH")
    shutil.copy(photos.original, photos.folder / "again.png")
    app.run("index", photos.folder)
    require(app.records("duplicates"), "duplicates finds a planted one")
    (photos.folder / "again.png").unlink()
    app.run("export", app.folder / "codes.npz")
    require((app.folder / "codes.npz").exists(), "it exports the codes")
    plots = app.folder / "plots"
    brief = ("--bits", "12", "--seeds", "1", "--out", plots)
    app.run("benchmark", "stph", "--data", photos.folder, *brief)
    require(any(plots.glob("*.png")), "benchmark trains the baselines and draws its plot")


def check_subjects(app: Installed, photos: Photos) -> None:
    """This loads the Hub's client, the converter, the runtime and the tokenizer."""
    network = {name: value for name, value in os.environ.items() if NETWORK_SETTING.search(name)}
    replace(app, variables=app.variables | network).run("index", "--subjects", "--yes")
    [answer] = app.records("search", photos.query, "--by", "subject")
    label = Path(answer["results"][0]["path"]).parent
    require(label == photos.original.parent, "it downloads SigLIP 2, and finds the same subject")
    [answer] = app.records("search", "--text", f"a painting of a {label.name}")
    require(answer["results"], "it searches by words")


@contextmanager
def virtual_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]
    with subprocess.Popen([*command, "1280x800x24"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def check_window(app: Installed, photos: Photos, display: str, screenshot: Path) -> None:
    """Open the query through the desktop entry, as "Open with" does, then open the first result."""
    variables = app.variables | {"DISPLAY": display}
    opened = app.folder / "opened"

    def xdotool(*words: str) -> str:
        line = [shutil.which("xdotool"), *words]
        return subprocess.run(line, env=variables, capture_output=True, text=True).stdout.strip()

    def opens_original() -> bool:
        xdotool("windowfocus", window, "key", "Home", "ctrl+Return")
        return opened.exists() and photos.original.as_uri() in opened.read_text()

    entry = app.folder / ".local/share/applications/imagehash-app.desktop"
    subprocess.run([shutil.which("gio"), "launch", entry, photos.query], env=variables, check=True)
    window = wait_for(lambda: xdotool("search", "--onlyvisible", "--class", "imagehash-app"))
    require(window, "the desktop entry opens the window")
    process = int(xdotool("getwindowpid", window))
    try:
        found = wait_for(opens_original)
        time.sleep(1)  # For the last thumbnails.
        screenshot.parent.mkdir(parents=True, exist_ok=True)
        ImageGrab.grab(xdisplay=display).save(screenshot)
        require(found, f"the window's first result is the original (see {screenshot})")
        require(len(opened.read_text().split()) == 1, "a viewer gets none of the bundle's settings")
        check_libraries(process, app.command.parent)
    finally:
        os.kill(process, signal.SIGTERM)
        wait_for(lambda: not Path(f"/proc/{process}/exe").exists())


def check_libraries(process: int, bundle: Path) -> None:
    loaded = Path(f"/proc/{process}/maps").read_text().splitlines()
    for library in BUNDLED_LIBRARIES:
        origins = {str(bundle) in line for line in loaded if library in line}
        require(origins == {True}, f"{library} comes from the bundle")


def wait_for(answer: Callable[[], str | bool]) -> str | bool:
    deadline = time.monotonic() + 60
    while not (result := answer()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return result


if __name__ == "__main__":
    main()
