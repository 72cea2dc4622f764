"""The people of a library: for scripts, and in more detail for the window."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from imagehash_app.errors import LibraryError
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.people.answers import is_name, said_of, unit
from imagehash_app.library.people.edits import PeopleEdits
from imagehash_app.library.workers.pictures import as_thumbnail
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import faces, images, selection, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.faces import Seen, Standing
from imagehash_app.user_folders import delete_damaged_copies

PASS = "people"
_PORTRAIT_SIDE, _PORTRAIT_REACH = 224, 0.8
_DOUBTFUL, _DOUBTFUL_BY_ONE = 0.3, 0.42
_MOST_QUESTIONS, _MOST_COMPARED = 24, 200


@dataclass(frozen=True)
class Person:
    """``name`` is None until the group is named."""

    id: int
    name: str | None
    paths: list[Path]


@dataclass(frozen=True)
class Group:
    id: int
    name: str | None
    standing: Standing | None
    images: int
    best_face: int

    @property
    def value(self) -> str:
        """For the field "person"."""
        return self.name if self.name and self.standing == "named" else f"#{self.id}"


class People:
    """What scripts may use."""

    def __init__(self, workspace: Workspace, get_model: Callable[..., None]) -> None:
        self._store, self.get_model = workspace.store, get_model

    def all(self) -> list[Person]:
        """The most photographed first, without the people and images that the user has hidden."""
        with self._store.read() as db:
            return [
                Person(group.id, group.name, [each.path for each in images.info(db, ids)])
                for group in _groups(faces.groups(db))
                if group.standing != "hidden"
                for ids in [selection.by_path(db, faces.images_in_group(db, group.id))]
            ]

    def name(self, person_id: int, name: str) -> None:
        """A name that is in use joins the two."""
        PeopleEdits(self._store).name(person_id, name)

    def forget(self) -> None:
        """Erase every face and all that was said of them, and stop looking for more."""
        with self._store.write() as db:
            settings.turn(db, PASS, False)
            faces.forget_all(db, PASS)
            settings.note_change(db, to_index=False)
        self._store.rewrite()  # SQLite would leave the rows' bytes in its file.
        delete_damaged_copies(self._store.path)


class FaceReview(PeopleEdits):
    """What the People page shows, and its edits. ``preview`` gives an image's pixels."""

    def __init__(
        self, workspace: Workspace, preview: Callable[[int, int, float | None], Image.Image]
    ) -> None:
        super().__init__(workspace.store)
        self._preview = preview

    def groups(self) -> list[Group]:
        with self._store.read() as db:
            return _groups(faces.groups(db))

    def seen(self, face_ids: Sequence[int]) -> list[Seen]:
        with self._store.read() as db:
            return faces.seen(db, face_ids)

    def seen_in(self, digest: bytes) -> list[Seen]:
        with self._store.read() as db:
            return faces.seen_in(db, digest)

    def members(self, face_id: int) -> tuple[Group, list[int], list[int]] | None:
        """The group of a face, all its faces, and those of others that may belong to it."""
        with self._store.read() as db:
            if not (found := faces.group_of(db, face_id)):
                return None
            group_id, person, standing = found
            own, count = (
                faces.in_group(db, group_id).tolist(),
                len(faces.images_in_group(db, group_id)),
            )
            doubtful = _doubtful(db, group_id, person) if person and standing == "named" else []
        return (_groups([(*found, count, own[0])])[0], own, doubtful) if own else None

    def portrait(self, face_id: int) -> bytes | None:
        """JPEG bytes. They are cut from the file when first asked for."""
        with self._store.read() as db:
            jpeg, seen = faces.portrait(db, face_id), faces.seen(db, [face_id])
        if jpeg or not seen:
            return jpeg
        x, y, width, height = seen[0].box
        side = min(round(_PORTRAIT_SIDE / max(min(width, height), 1e-3)), 4096)
        picture = self._preview(seen[0].image_id, side, seen[0].time)
        centre, span = (
            np.multiply((x, y), picture.size),
            max(np.multiply((width, height), picture.size)),
        )
        # Near an edge it is cut closer, or a neighbour would be in the middle.
        room = max(min(*centre, *(picture.size - centre)), span / 2)
        reach = min(_PORTRAIT_REACH * span, room, min(picture.size) / 2)
        x, y = np.clip(centre, reach, np.subtract(picture.size, reach))
        square = picture.crop((x - reach, y - reach, x + reach, y + reach))
        jpeg = as_thumbnail(ImageOps.fit(square, (_PORTRAIT_SIDE, _PORTRAIT_SIDE)))
        if max(picture.size) > WORKING_SIZE or side <= WORKING_SIZE:  # No thumbnail stood in.
            with suppress(LibraryError), self._store.write() as db:
                faces.keep_portrait(db, face_id, jpeg)
        return jpeg


def _groups(rows: Sequence[tuple[int, str | None, Standing | None, int, int]]) -> list[Group]:
    found = (
        Group(id_, person if person and is_name(person) else None, standing, count, best)
        for id_, person, standing, count, best in rows
    )
    return sorted(found, key=lambda each: (-each.images, each.id))


def _doubtful(db: Connection, group_id: int, person: str) -> list[int]:
    """Faces of nobody in particular that are somewhat like the person, the likest first."""
    table = faces.table(db)
    vectors, is_own = unit(table.vectors), table.groups == group_id
    confirmed = vectors[is_own & table.is_confirmed]
    spread = confirmed[:: len(confirmed) // _MOST_COMPARED + 1]
    by_one = (vectors @ spread.T).max(axis=1, initial=-1) - (_DOUBTFUL_BY_ONE - _DOUBTFUL)
    likeness = np.maximum(vectors @ vectors[is_own].mean(axis=0), by_one)
    is_open = np.array([each is None for each in table.persons]) & (likeness >= _DOUBTFUL)
    is_open &= ~np.isin(table.content_ids, table.content_ids[is_own])
    is_open &= ~np.isin(table.ids, faces.in_hidden_images(db))
    refused = said_of(db, table).refused
    is_open[[row for row, people in refused.items() if person in people]] = False
    rows = np.flatnonzero(is_open)
    return table.ids[rows[np.argsort(-likeness[rows])[:_MOST_QUESTIONS]]].tolist()
