"""The bundle's install.sh, beside a stand-in for the program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "packaging" / "bundle"
ENTRY = ".local/share/applications/imagehash-app.desktop"
LINK = ".local/bin/imagehash-app"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


@pytest.fixture
def home(tmp_path):
    return tmp_path / 'Zoë "$x" `y` \\z'


@pytest.fixture
def install(tmp_path, home):
    bundle = shutil.copytree(SOURCE, tmp_path / "100% my apps")
    (bundle / "imagehash-app.svg").touch()
    (bundle / "imagehash-app").write_text('#!/bin/sh\nprintf "[%s]" "$@"\n')
    (bundle / "imagehash-app").chmod(0o755)
    variables = {"HOME": str(home), "PATH": os.defpath}
    return lambda *words: subprocess.run([bundle / "install.sh", *words], env=variables).returncode


@pytest.mark.skipif(not shutil.which("gio"), reason="gio reads the entry as a desktop would")
def test_open_with_passes_the_image_whatever_the_folders_are_called(install, home, tmp_path):
    assert install() == 0
    image = tmp_path / "my photo.jpg"
    variables = {"HOME": str(home), "PATH": os.defpath, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
    command = [shutil.which("gio"), "launch", home / ENTRY, image]
    assert subprocess.check_output(command, env=variables, text=True) == f"[{image}]"


def test_removing_takes_only_what_was_installed(install, home):
    library = home / ".local/share/imagehash-app/library.db"
    library.parent.mkdir(parents=True)
    library.touch()
    assert (install(), install(), install("--nonsense")) == (0, 0, 2)
    assert (home / LINK).exists()
    assert install("--remove") == 0
    left = [path for path in home.rglob("*") if not path.is_dir() and path.suffix != ".cache"]
    assert left == [library]


def test_a_command_that_pip_installed_is_left_alone(install, home):
    (home / LINK).parent.mkdir(parents=True)
    (home / LINK).write_text("pip's")
    assert (install(), install("--remove")) == (1, 1)
    assert (home / LINK).read_text() == "pip's"
    assert not (home / ENTRY).exists()
