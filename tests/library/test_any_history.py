"""Hypothesis plays moves, edits, unplugging, labelling, collecting, trashing, undo and backups
against a plain model."""

import io
import os
import shutil
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from imagehash_app.errors import TrashRefused
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.indexing import sync
from imagehash_app.library.labels import LabelSources
from tests.library.photos import photo

EXAMPLES = int(os.environ.get("IMAGEHASH_APP_HISTORIES", 12))
DRIVES = ("one", "two")
NAMES = st.sampled_from(["1.png", "2.png", "3.png"])
CHOICE = st.integers(0, 11)


@dataclass(frozen=True)
class Content:
    picture: int
    version: int = 0

    def bytes(self):
        return _encoded(self.picture) + b"." * self.version


@cache
def _encoded(picture):
    file = io.BytesIO()
    photo(picture, size=(32, 24)).save(file, "PNG")
    return file.getvalue()


def pick(choices, number):
    return sorted(choices)[number % len(choices)]


class History(RuleBasedStateMachine):
    """Every change is followed by a rescan, except on a drive that is unplugged."""

    def __init__(self, scratch):
        super().__init__()
        self.home, self.numbers = Path(tempfile.mkdtemp(dir=scratch)), count(100)
        self.library = AppLibrary(self.home / "library.db")
        self.library.labels.set_sources(LabelSources(folder_depth=0))
        self.folders = {self.home / drive / name for drive in DRIVES for name in "ab"}
        self.files, self.labels, self.left = {}, {}, {}
        self.protected, self.unplugged, self.undos = set(), set(), []
        self.seen, self.saved = set(), None

    def teardown(self):
        self.library.close()
        shutil.rmtree(self.home)

    @initialize()
    def fill(self):
        for number, folder in enumerate(sorted(self.folders)):
            folder.mkdir(parents=True)
            self.write(folder / "1.png", Content(number % 2, number // 2))
        self.library.index(*(self.home / drive for drive in DRIVES))
        self.seen |= set(self.files.values())
        self.label(0, "first")
        self.collect(1)

    def online(self, paths):
        return [
            path for path in paths if path.relative_to(self.home).parts[0] not in self.unplugged
        ]

    def infos(self):
        return {info.path: info for info in self.library.images.info(self.library.images.ids())}

    def labels_of(self, path):
        return self.labels.get(self.files[path], frozenset())

    def write(self, path, content):
        path.write_bytes(content.bytes())
        os.utime(path, (next(self.numbers),) * 2)
        self.files[path] = content

    def rescan(self, before):
        """Labels pass to a version of their picture that takes its name."""
        for path, former in before.items():
            if self.files.get(path) != former and former in self.labels:
                is_overwritten = path in self.files and self.files[path] not in before.values()
                self.left.setdefault(path, []).append((former, is_overwritten))
        for path, waiting in self.left.items():
            heir = self.files.get(path)
            for former, is_overwritten in list(waiting):
                if heir == former or (not is_overwritten and former in self.files.values()):
                    waiting.remove((former, is_overwritten))
                elif heir and heir.picture == former.picture:
                    waiting.remove((former, is_overwritten))
                    is_new = heir not in before.values()
                    if former in self.labels and (is_new or heir not in self.labels):
                        self.labels[heir] = self.labels[former] | self.labels_of(path)
        self.follow_to_new_names()
        self.library.index()
        self.check()
        self.check_collection(before)

    def follow_to_new_names(self):
        """Labels that have no file at hand pass to the versions that the library has never seen."""
        new = set(self.files.values()) - self.seen
        self.seen |= new
        at_hand = {self.files[path] for path in self.online(self.files)}
        waiting = {former for each in self.left.values() for former, _ in each}
        for former in (waiting | set(self.files.values())) - at_hand:
            for heir in (each for each in new if each.picture == former.picture):
                self.labels[heir] = self.labels.get(heir, set()) | self.labels.get(former, set())
                self.left = {
                    path: [each for each in formers if each[0] != former]
                    for path, formers in self.left.items()
                }
        self.labels = {content: names for content, names in self.labels.items() if names}

    def check_collection(self, before):
        """Its one member follows its edit, or else its content, and never becomes a stranger."""
        shown, (path, content) = self.library.collections.paths("one"), self.member
        heir = self.files.get(path)
        if heir and heir.picture == content.picture and heir not in before.values():
            assert shown == [path]
        elif content in map(self.files.get, self.online(self.files)):
            assert [self.files[each] for each in shown] == [content]
        assert {self.files[each].picture for each in shown} <= {content.picture}
        if shown:
            self.member = shown[0], self.files[shown[0]]

    @rule(file=CHOICE)
    def collect(self, file):
        path, collections = pick(self.files, file), self.library.collections
        collections.add("one")
        collections.clear("one")
        collections.add("one", path)
        self.member, self.choice = (path, self.files[path]), object()

    def check(self):
        assert {path: (each.size, set(each.labels)) for path, each in self.infos().items()} == {
            path: (len(content.bytes()), self.labels_of(path))
            for path, content in self.files.items()
        }
        status = self.library.status()
        assert {path.name for path in status.offline} == self.unplugged
        assert set(status.protected) == self.protected
        assert status.indexes["look"].images == len(self.files)
        for path in self.online(self.files):
            assert path.read_bytes() == self.files[path].bytes()

    has_files = precondition(lambda self: self.online(self.files))

    @rule(folder=CHOICE, name=NAMES)
    def save_a_new_picture(self, folder, name):
        before = dict(self.files)
        self.write(pick(self.online(self.folders), folder) / name, Content(next(self.numbers)))
        self.rescan(before)

    @has_files
    @rule(file=CHOICE)
    def edit(self, file):
        before, path = dict(self.files), pick(self.online(self.files), file)
        self.write(path, Content(before[path].picture, next(self.numbers)))
        self.rescan(before)

    @has_files
    @rule(file=CHOICE, folder=CHOICE, name=NAMES, stays=st.booleans())
    def move_or_copy(self, file, folder, name, stays):
        before, old = dict(self.files), pick(self.online(self.files), file)
        new = pick(self.online(self.folders), folder) / name
        if stays:
            self.write(new, before[old])
        else:
            self.files[old.replace(new)] = self.files.pop(old)
        self.rescan(before)

    @has_files
    @rule(file=CHOICE, folder=CHOICE)
    def retag_and_rename(self, file, folder):
        before, old = dict(self.files), pick(self.online(self.files), file)
        new = pick(self.online(self.folders), folder) / f"{next(self.numbers)}.png"
        self.write(new, Content(self.files.pop(old).picture, next(self.numbers)))
        old.unlink()
        self.rescan(before)

    @rule()
    def back_up(self):
        self.library.backup(self.home / "work.backup")
        self.saved = dict(self.labels)

    @precondition(lambda self: self.saved is not None)
    @rule()
    def restore(self):
        """Into this library, and into a new one that has none of the pictures yet."""
        with AppLibrary(self.home / f"{next(self.numbers)}.db") as other:
            other.restore(self.home / "work.backup")
            other.index()
            for path in self.online(self.files):
                assert set(other.labels.of(path)) == self.saved.get(self.files[path], set())
        self.library.restore(self.home / "work.backup")
        for content, names in self.saved.items():
            self.labels[content] = self.labels.get(content, set()) | names
        self.protected = set(self.library.protections.paths()) | self.protected
        self.collect(0)
        self.check()

    @rule(folder=CHOICE, drive=CHOICE)
    def move_a_folder(self, folder, drive):
        old = pick(self.online(self.folders), folder)
        if len([each for each in self.folders if each.parent == old.parent]) == 1:
            drive = sorted(set(DRIVES) - self.unplugged).index(
                old.parent.name
            )  # Or it looks unplugged.
        new = old.rename(
            self.home / pick(set(DRIVES) - self.unplugged, drive) / f"f{next(self.numbers)}"
        )
        self.folders, self.protected = (
            {new if each == old else each for each in paths}
            for paths in (self.folders, self.protected)
        )
        self.files = {
            new / path.name if path.parent == old else path: content
            for path, content in self.files.items()
        }
        self.left = {
            path.with_name("gone") / old.name / path.name if path.parent == old else path: waiting
            for path, waiting in self.left.items()
        }
        self.rescan(self.files)

    @rule()
    def unplug_or_plug_in(self):
        here, away = self.home / "two", self.home / "away"
        away.rename(here) if self.unplugged else here.rename(away)
        self.unplugged ^= {"two"}
        self.rescan(self.files)

    @rule(folder=CHOICE)
    def protect(self, folder):
        path = pick(self.online(self.folders), folder)
        self.library.protections.add(path)
        self.protected.add(path)

    @rule(file=CHOICE, name=st.sampled_from(["cat", "dog"]))
    def label(self, file, name):
        path = pick(self.files, file)
        content, former = self.files[path], self.labels.get(self.files[path])
        token = self.library.labels.edit([self.infos()[path].id], add=[name])
        self.labels[content] = self.labels_of(path) | {name}

        def undo():
            self.library.labels.undo(token)
            self.set_labels(content, former)
            return True

        self.undos.append(undo)
        self.check()

    def set_labels(self, content, names):
        self.labels.pop(content, None)
        if names is not None:
            self.labels[content] = names

    def pairs(self):
        files = self.files.items()
        return [
            (a, b)
            for a, one in files
            for b, other in files
            if a != b and one.picture == other.picture
        ]

    @precondition(lambda self: self.pairs())
    @rule(pair=CHOICE)
    def trash(self, pair):
        (path, keeper), infos, before = pick(self.pairs(), pair), self.infos(), dict(self.files)
        arguments = (
            infos[path],
            infos[keeper],
            lambda path: path.rename(self.home / f"{next(self.numbers)}"),
        )
        if path.parent in self.protected or len(self.online([path, keeper])) < 2:
            with pytest.raises(TrashRefused):
                self.library.trash.move(*arguments)
            return self.check()
        trashed = self.library.trash.move(*arguments)
        kept, handed = before[keeper], self.labels_of(path) | self.labels_of(keeper)
        if gift := handed - self.labels_of(keeper):
            self.labels[kept] = handed
        del self.files[path]
        took_the_place_in = self.member[0] == path and self.choice
        if took_the_place_in:
            self.member = keeper, kept

        def undo():
            if not self.online([path]):
                return False
            if path in self.files:
                with pytest.raises(TrashRefused):
                    self.library.trash.restore(trashed)
                return True
            self.library.trash.restore(trashed)
            self.files[path] = before[path]
            self.folders.add(path.parent)
            if took_the_place_in is self.choice:
                self.member = path, before[path]
            self.set_labels(kept, self.labels.get(kept, set()) - gift or None)
            return True

        self.undos.append(undo)
        return self.rescan(before)

    @precondition(lambda self: self.undos)
    @rule()
    def undo(self):
        before = dict(self.files)
        if self.undos[-1]():
            self.undos.pop()
        self.rescan(before)


def test_the_library_agrees_with_a_plain_model(tmp_path, decoded, monkeypatch):
    monkeypatch.setattr(sync, "threadpool_limits", lambda *_: nullcontext())  # Slow to set up.
    monkeypatch.setattr(sync, "FIRST_MODEL_AFTER_SECONDS", 3600)
    # Hypothesis also draws the constants of whatever modules are loaded, which undoes its seed.
    monkeypatch.setattr(providers, "_get_local_constants", Constants)
    run_state_machine_as_test(
        lambda: History(tmp_path),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=15,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        ),
    )
