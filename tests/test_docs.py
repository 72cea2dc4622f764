"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from imagehash_app.__main__ import main
from imagehash_app.cli.filters import flag
from imagehash_app.library.search.fields import FIELDS
from tests.library.photos import save_photo, tinted_folder

PROJECT = Path(__file__).resolve().parents[1]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/**/*.md"))]
AUDIT = PROJECT / "docs/guide/audit.md"
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
# A synopsis has placeholders, and some examples need a download, a cluster or a shell.
NOT_RUNNABLE = re.compile(r"\[|\||\b[A-Z]{3,}\b|dinov2|--cluster")


def blocks(language, pages=()):
    pages = pages or [page for page in PAGES if page != AUDIT]
    found = (each for page in pages for each in BLOCK.findall(page.read_text("utf-8")))
    return [code for kind, code in found if kind in language]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The files that the examples name."""
    tinted_folder(tmp_path / "Pictures", each=17)
    for name in ("query", "good", "bad", "crop", "better"):
        save_photo(tmp_path / f"{name}.jpg")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_python_examples_run(home, capsys):
    for code in blocks(["python"]):
        exec(code, {})
    assert str(home / "Pictures") in capsys.readouterr().out


def test_the_example_commands_run(home, monkeypatch):
    lines = [line for code in blocks(["sh", ""]) for line in code.splitlines()]
    commands = [each for each in lines if re.match(r"imagehash-app \w", each)]
    commands = [each for each in commands if not NOT_RUNNABLE.search(each)]
    assert len(commands) > 5
    for command in commands:
        monkeypatch.setattr("sys.argv", shlex.split(command, comments=True))
        with pytest.raises(SystemExit) as ending:
            raise SystemExit(main())
        assert not ending.value.code, command


@pytest.mark.skipif(sys.platform == "win32", reason="The examples are for a POSIX shell.")
def test_the_audit_runs_from_start_to_manifest(home, capsys):
    train = tinted_folder(home / "data/train", each=8)
    for path in train.glob("*/*"):  # They would all be blurry.
        Image.open(path).reduce(8).resize((64, 48), Image.Resampling.NEAREST).save(path, quality=95)
    (test := home / "data/test/red").mkdir(parents=True)
    Image.open(train / "red/red-0.jpg").save(test / "leak.png")
    Image.open(train / "red/red-1.jpg").point(lambda level: level // 16).save(test / "night.png")
    program = f'imagehash_app() {{ {shlex.quote(sys.executable)} -m imagehash_app "$@"; }}\n'
    script = program + "".join(blocks(["sh"], [AUDIT])).replace("imagehash-app", "imagehash_app")
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    printed = subprocess.check_output(["sh", "-ec", script], text=True, env=environment)
    assert "leak.png" in printed and "night.png" in printed
    rows = map(json.loads, (home / "manifest.jsonl").read_text().splitlines())
    groups = {Path(row["path"]).name: row["duplicate_group"] for row in rows}
    assert "night.png" not in groups
    assert groups["leak.png"] == groups["red-0.jpg"] is not None
    exec(*blocks(["python"], [AUDIT]), {})
    assert "'red'" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [p for p in PAGES[1:] if f"({p.relative_to(PROJECT).as_posix()})" not in readme] == []


def test_every_task_has_a_screenshot_and_none_is_left_over():
    guide = PROJECT / "docs" / "guide"
    shown = [re.findall(r"!\[.+\]\((.+)\)", p.read_text("utf-8")) for p in guide.glob("*.md")]
    assert all(shown)
    assert {guide / name for names in shown for name in names} == set(guide.glob("images/*"))


def test_every_filter_is_described():
    page = (PROJECT / "docs" / "command-line.md").read_text("utf-8")
    assert [name for name in FIELDS if f"`{flag(name)}" not in page] == []
