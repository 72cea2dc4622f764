"""The set-up script, in a scratch project. Programs that would install things are stand-ins."""

import importlib.util
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from imagehash_app.gui import system_packages

SCRIPT = Path(__file__).resolve().parents[1] / "packaging" / "bootstrap.py"
PYPROJECT = "[project.optional-dependencies]\ndev = []\nextra = []\n"
PIP = "python -m pip --disable-pip-version-check install --only-binary=:all: --editable "

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are shell scripts")


class Machine:
    """A copy of the script, a .venv, and a PATH whose programs only note how they were called."""

    def __init__(self, folder):
        self.root, self.path, self.log = folder / "my project", folder / "bin", folder / "log"
        (self.root / "packaging").mkdir(parents=True)
        self.script = shutil.copy(SCRIPT, self.root / "packaging")
        (self.root / "pyproject.toml").write_text(PYPROJECT)
        self.venv = self.root / ".venv" / "bin"
        for name in ("python", "pip", "imagehash-app"):
            self.add(self.venv / name)
        self.add(self.path / "apt-get")

    def add(self, program, status=0):
        program.parent.mkdir(parents=True, exist_ok=True)
        note = f'echo "{program.name} $*" >> "{self.log}"'
        program.write_text(f"#!/bin/sh\n{note}\necho {program.name}\nexit {status}\n")
        program.chmod(0o755)

    def calls(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return lines

    def installs(self):
        return [call.removeprefix(PIP) for call in self.calls() if call.startswith(PIP)]

    def run(self, *arguments):
        return subprocess.run(
            [sys.executable, self.script, *arguments],
            env={**os.environ, "PATH": str(self.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def bootstrap(machine, monkeypatch):
    """The script as a module, run by an ordinary user on a machine that lacks one library."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    spec = importlib.util.spec_from_file_location("bootstrap", machine.script)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    absent = {"libabsent.so.1": ("for-apt", "for-dnf", "for-pacman")}
    monkeypatch.setattr(system_packages, "FOR_EVERY_PLATFORM", absent)
    monkeypatch.setattr(system_packages, "FOR_PLATFORM", {})
    module.FONT_FOLDER = machine.root
    (machine.root / "sans.ttf").touch()
    module.hand_over = subprocess.run
    monkeypatch.setenv("PATH", str(machine.path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    monkeypatch.chdir(machine.root)
    return module


def test_arguments_output_and_status_are_the_apps(machine):
    machine.add(machine.venv / "imagehash-app", status=2)
    result = machine.run("run", "search", "--with", "test", "--help")
    assert machine.calls() == [PIP + ".", "imagehash-app search --with test --help"]
    assert (result.returncode, result.stdout) == (2, "imagehash-app\n")


def test_installs_again_only_for_a_new_extra_or_a_changed_pyproject(machine):
    for arguments, expected in [
        (["run", "status"], ["."]),
        (["run", "status"], []),
        (["--with", "extra", "run", "status"], [".[extra]"]),
        (["test"], [".[dev,extra]"]),
        (["run", "status"], []),
    ]:
        machine.run(*arguments)
        assert machine.installs() == expected
    (machine.root / "pyproject.toml").write_text(PYPROJECT + "cluster = []\n")
    machine.run("run", "status")
    assert machine.installs() == [".[dev,extra]"]


def test_a_pin_is_installed_with_the_project(machine):
    machine.run("--with", "extra", "--pin", "torch==2.13.0", "run", "status")
    machine.run("run", "status")
    assert machine.installs() == [".[extra] torch==2.13.0"]


def test_a_failed_install_stops_and_is_retried(machine):
    machine.add(machine.venv / "python", status=1)
    for _ in range(2):
        assert "installation failed" in machine.run("run", "status").stderr
        assert machine.calls() == [PIP + "."]


def test_an_unknown_extra_is_refused(machine):
    result = machine.run("--with", "nueral", "run")
    assert result.returncode == 2
    assert "extra" in result.stderr
    assert machine.calls() == []


def test_the_table_of_packages_is_read_with_nothing_installed():
    code = "import bootstrap; bootstrap.missing_for_qt(testing=False)"
    subprocess.run([sys.executable, "-E", "-S", "-c", code], cwd=SCRIPT.parent, check=True)


def test_an_old_python_is_told_so(bootstrap):
    bootstrap.USUAL_PYTHONS, bootstrap.PYTHONS = ((3, 98), (3, 99)), {}
    with pytest.raises(SystemExit, match=r"needs Python 3\.98 to 3\.99"):
        bootstrap.main(["run"])


@pytest.mark.parametrize(
    ("computer", "words"),
    [
        (((3, 14), "linux", "x86_64", ""), ""),
        (((3, 15), "linux", "x86_64", ""), "3.11 to 3.14"),
        (((3, 14), "darwin", "x86_64", "13.6"), "3.11 to 3.13"),
        (((3, 11), "win32", "ARM64", ""), "3.12 to 3.14"),
        (((3, 13), "darwin", "arm64", "13.6"), "macOS 14"),
    ],
)
def test_a_computer_without_wheels_is_told_what_is_supported(bootstrap, computer, words):
    problem = bootstrap.unsupported(*computer)
    assert words in problem and bool(problem) == bool(words)


def test_a_missing_venv_module_names_its_package(bootstrap, machine, monkeypatch, capfd):
    shutil.rmtree(machine.venv)
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit):
        bootstrap.main(["run"])
    assert f"python3.{sys.version_info[1]}-venv" in capfd.readouterr().err


def test_root_gets_what_the_tests_need_installed(bootstrap, machine, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    (machine.root / "sans.ttf").unlink()
    bootstrap.main(["test", "-k", "grid"])
    assert machine.calls()[1:] == [
        "apt-get update",
        "apt-get install -y --no-install-recommends fonts-dejavu-core for-apt xauth xvfb",
        "python -m pytest -k grid",
    ]


@pytest.mark.parametrize(("answer", "installs"), [("y\n", True), ("\n", False), (None, False)])
def test_others_see_the_command_and_are_asked(bootstrap, machine, capfd, answer, installs):
    (machine.path / "apt-get").unlink()
    machine.add(machine.path / "dnf")
    machine.add(machine.path / "sudo")
    sys.stdin.write(answer or "y\n")
    sys.stdin.seek(0)
    sys.stdin.isatty = lambda: answer is not None
    bootstrap.main(["run"])
    assert "sudo dnf install -y for-dnf" in capfd.readouterr().err
    assert ("sudo dnf install -y for-dnf" in machine.calls()) == installs


def test_a_command_without_a_window_needs_no_system_library(bootstrap, machine, capfd):
    bootstrap.main(["run", "status"])
    assert "libabsent" not in capfd.readouterr().err
    bootstrap.main(["run", str(machine.root)])
    assert "libabsent" in capfd.readouterr().err
