"""Whatever is done to the disk, in any order, a rescan leaves the library agreeing with it."""

import hashlib
import itertools
import os
import random
import shutil

import pytest

from imagehash_app.library.app_library import AppLibrary
from tests.library.photos import label, rank, save_photo

FOLDERS = [".", "a", "b", "a/deep", "c d"]
NAMES = ["1.jpg", "2.jpg", "3.jpg", "4.jpg"]


def digest(path):
    return hashlib.sha256(path.read_bytes()).digest()


class World:
    """A drive and its library, beside a plain account of what the library should hold."""

    def __init__(self, folder, seed, decoded):
        self.random, self.decoded = random.Random(seed), decoded
        self.root, self.away = folder / "drive", folder / "away"
        self.library = AppLibrary(folder / "library.db")
        self.clock = itertools.count(1)
        self.expected, self.own_labels, self.ever_seen = {}, {}, set()
        # An emptied root counts as unplugged, so something always stays on the drive.
        self.root.mkdir()
        (self.root / "notes.txt").touch()
        self.add()
        self.library.index(self.root)
        self.rescan()

    @property
    def drive(self):
        return self.away if self.away.exists() else self.root

    def any_place(self):
        folder = self.drive / self.random.choice(FOLDERS)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / self.random.choice(NAMES)

    def any_file(self):
        return self.random.choice(sorted(self.drive.rglob("*.jpg")) or [self.add()])

    def touch(self, path):
        tick = next(self.clock)
        os.utime(path, (tick, tick))
        return path

    def add(self):
        return self.touch(save_photo(self.any_place(), seed=next(self.clock)))

    def edit(self):
        self.touch(save_photo(self.any_file(), seed=next(self.clock)))

    def copy(self):
        data, target = self.any_file().read_bytes(), self.any_place()
        target.write_bytes(data)
        self.touch(target)

    def move(self):
        self.any_file().replace(self.any_place())

    def move_folder(self):
        source, target = (self.drive / name for name in self.random.sample(["a", "b", "c d"], 2))
        if source.exists():
            shutil.rmtree(target, ignore_errors=True)
            source.rename(target)

    def delete(self):
        self.any_file().unlink()

    def unplug_or_plug(self):
        self.drive.rename(self.root if self.away.exists() else self.away)

    def restart(self):
        self.library.close()
        self.library = AppLibrary(self.library.path)

    def tag(self):
        if self.drive == self.root:
            path = self.any_file()
            self.rescan()
            self.own_labels[digest(path)] = (f"label {next(self.clock)}",)
            label(self.library, path, *self.own_labels[digest(path)])

    def rescan(self):
        self.decoded.clear()
        self.library.index()
        online = self.drive == self.root
        if online:
            self.expected = {path: digest(path) for path in self.root.rglob("*.jpg")}
        new = {bytes(path) for path, each in self.expected.items() if each not in self.ever_seen}
        assert set(self.decoded) <= new
        self.ever_seen.update(self.expected.values())
        infos = self.library.images.info(self.library.images.ids())
        assert {info.path: info.digest for info in infos} == self.expected
        for info in infos:
            assert info.online == online
            if own := self.own_labels.get(info.digest):  # They lie on top of its folder's label.
                assert set(info.labels) - {info.path.relative_to(self.root).parts[0]} == set(own)
            ranking = rank(self.library, self.library.examples.of(info.id))
            assert (ranking.ids[0], len(ranking.ids)) == (info.id, len(infos))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_the_library_always_agrees_with_the_disk(tmp_path, decoded, seed):
    world = World(tmp_path, seed, decoded)
    steps = [world.add, world.edit, world.copy, world.move, world.move_folder, world.delete]
    steps += [world.add, world.unplug_or_plug, world.restart, world.tag, *[world.rescan] * 3]
    try:
        for _ in range(80):
            world.random.choice(steps)()
        world.rescan()
    finally:
        world.library.close()
