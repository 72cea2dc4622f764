"""A small library with some of all the user's work in it, and one job of each kind to run on it."""

import os
import shutil
import sqlite3
from contextlib import closing

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.export.file_copies import copy_files
from imagehash_app.progress import ignore_progress
from imagehash_app.store.migrations import open_library
from imagehash_app.store.schema import VERSIONS
from tests.library.photos import edit_photo, photo, save_photo, tinted_folder
from tests.neural.tiny import install_tiny_siglip

RELEASED_FORMAT = 7


class Scene:
    """Each kill starts from a copy of one of its stages: ``blank``, ``old``, ``stale`` (the disk
    has changed since), ``settled`` or ``trashed``."""

    def __init__(self, folder):
        self.folder, self.run = folder, folder / "run"
        self.path, self.out = self.run / "library.db", self.run / "out"
        self.photos = tinted_folder(folder / "photos", each=2)
        self.copy, self.trash = self.photos / "copy.jpg", folder / "xdg" / "Trash" / "files"
        self.trash.mkdir(parents=True)
        os.environ["XDG_DATA_HOME"] = str(folder / "xdg")
        self.keeper = self.photos / "blue" / "blue-0.jpg"
        self.out.mkdir(parents=True)
        os.environ["IMAGEHASH_APP_HOME"] = str(folder / "home")
        install_tiny_siglip(folder / "home")
        self._keep("blank")
        self._do_the_users_work()
        self._keep("stale")
        self._change_the_disk()
        with AppLibrary(self.path) as library:
            library.index()
        self._keep("settled")
        with AppLibrary(self.path) as library:
            library.backup(folder / "work.backup")
            trash(self, library)
        self._keep("trashed")
        self.reset("settled")
        self._write_the_released_format()
        self._keep("old")

    def reset(self, stage):
        for name, place in self._parts():
            shutil.rmtree(place, ignore_errors=True)
            shutil.copytree(self.folder / stage / name, place)
        for name in ("copy.jpg", "copy.xmp"):
            places = self.photos / name, self.trash / name
            wrong, right = places if stage == "trashed" else places[::-1]
            if wrong.exists():
                wrong.replace(right)
                wrong.unlink(missing_ok=True)  # If both were links to one file.

    def _parts(self):
        return ("run", self.run), *(
            (name, self.folder / "home" / name) for name in ("cache", "data/backups")
        )

    def _keep(self, stage):
        for name, place in self._parts():
            place.mkdir(parents=True, exist_ok=True)
            shutil.copytree(place, self.folder / stage / name)

    def _do_the_users_work(self):
        save_photo(self.photos / "private" / "secret.jpg")
        self.copy.write_bytes(self.keeper.read_bytes() + b"\0")
        self.copy.with_suffix(".xmp").write_text("<sidecar/>")
        with AppLibrary(self.path) as library:
            library.index(self.photos)
            library.roots.remove(self.photos / "private")
            library.protections.add(self.photos / "green")
            for path in (*sorted((self.photos / "red").iterdir()), self.copy):
                library.labels.put(path, [path.stem])
            library.labels.put(self.photos / "blue" / "blue-1.jpg", ["replaced"])
            library.duplicates.mark_distinct(library.images.info(library.images.ids()[-2:]))

    def _change_the_disk(self):
        edit_photo(self.photos / "red" / "red-0.jpg")
        (self.photos / "red" / "red-1.jpg").rename(self.photos / "blue" / "moved.jpg")
        photo(7).save(self.photos / "blue" / "blue-1.jpg")
        save_photo(self.photos / "red" / "new.jpg")
        for name in ("private", "green"):
            (self.photos / name).rename(self.photos / f"{name} 2024")

    def _write_the_released_format(self):
        self.path.unlink()
        open_library(self.path, VERSIONS[:RELEASED_FORMAT]).close()
        with closing(sqlite3.connect(self.path, isolation_level=None)) as db:
            db.execute("ATTACH ? AS today", [str(self.folder / "settled" / "run" / "library.db")])
            tables = (
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            )
            sql = "INSERT INTO own_labelled SELECT DISTINCT content_id FROM today.own_labels"
            db.execute(sql)
            for (table,) in set(db.execute(tables)) - {("own_labelled",)}:
                columns = ", ".join(
                    row[1] for row in db.execute(f"PRAGMA main.table_info({table})")
                )
                db.execute(f"REPLACE INTO main.{table} SELECT {columns} FROM today.{table}")


def import_labels(scene, library):
    table = scene.run / "labels.csv"
    table.write_text("path,label\nblue/blue-0.jpg,sea\nblue/blue-1.jpg,sky\nred/new.jpg,sun\n")
    library.labels.import_csv(table)


def exclude(scene, library):
    library.roots.remove(scene.photos / "blue")


def fill_subjects(scene, library):
    library.passes.turn("subjects", True)
    library.passes.run()


def trash(scene, library):
    if not scene.copy.exists():
        return library.index()
    by_path = {info.path: info for info in library.images.info(library.images.ids())}
    return library.trash.move(
        by_path[scene.copy],
        by_path[scene.keeper],
        lambda path: path.rename(scene.trash / path.name),
    )


def put_back(scene, library):
    for record in library.trash.records():
        library.trash.restore(record)
    library.index()


def back_up(scene, library):
    library.backup(scene.out / "work.backup")
    library.labels.put(scene.keeper, ["sea"])  # So that closing makes one too.


def restore(scene, library):
    library.restore(scene.folder / "work.backup")
    library.index()


def export(scene, library):
    for name in ("images.csv", "codes.npz"):
        library.exports.write(scene.out / name)


def copy_out(scene, library):
    copy_files(sorted(scene.photos.glob("*/*.jpg")), scene.out, ignore_progress)


JOBS = {
    "first index": ("blank", lambda scene, library: library.index(scene.photos)),
    "rescan": ("stale", lambda scene, library: library.index()),
    "train": ("settled", lambda scene, library: library.train("stph", bits=16)),
    "change descriptor": ("settled", lambda scene, library: library.train(descriptor="gist-384")),
    "fill subjects": ("settled", fill_subjects),
    "fingerprint": ("settled", lambda scene, library: library.copies.prepare()),
    "find duplicates": ("settled", lambda scene, library: library.duplicates.find()),
    "import labels": ("settled", import_labels),
    "exclude": ("settled", exclude),
    "trash": ("settled", trash),
    "put back": ("trashed", put_back),
    "back up": ("settled", back_up),
    "restore": ("blank", restore),
    "export": ("settled", export),
    "copy files": ("settled", copy_out),
    "upgrade": ("old", lambda scene, library: library.status()),
}
"""The stage that each starts from, and a function that also finishes it after a kill."""
