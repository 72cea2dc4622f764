"""Brings the stored groups into line with the faces and with what was said of them."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from imagehash_app.library.models.hashers import new_hasher
from imagehash_app.library.people.answers import Change, Said, said_of, unit
from imagehash_app.matching.people import Encode, Faces, regrouped
from imagehash_app.store import faces, settings
from imagehash_app.store.connections import Connection, Connections
from imagehash_app.store.faces import FaceTable

_CODE_BITS, _TRAINING_FACES = 256, 2000
_GROUPED = "faces_grouped"


def regroup(store: Connections) -> None:
    """The work is done outside the write transaction, and again if things changed meanwhile."""
    while True:
        with store.read() as db:
            if not faces.tally(db)[0] or (stamp := _stamp(db)) == settings.get(db, _GROUPED):
                return
            table = faces.table(db)
            said, away = said_of(db, table), np.setdiff1d(faces.guessed(db), table.ids, True)
        changes, placing = list(_changes(table, said)), Change.between(said.stored, said.placed)
        # A face that comes back, as from the trash, is grouped afresh: its group may be gone.
        changes += [(None, None, None, False, id_) for id_ in away.tolist()]
        with store.write() as db:
            work, others = stamp.split(" ", 1)
            if settings.get(db, "work_revision") == int(work):
                faces.change_answers(db, placing.removed, placing.added)
                faces.assign(db, changes)
                settings.put(db, _GROUPED, f"{settings.get(db, 'work_revision')} {others}")
                if changes:
                    settings.note_change(db, to_index=False)
                return


def _stamp(db: Connection) -> str:
    counters = ("work_revision", "index_revision", "details_revision")
    return " ".join(
        map(str, (*(settings.get(db, each, 0) for each in counters), faces.tally(db)[0]))
    )


def weighted(table: FaceTable) -> np.ndarray:
    """Tiny and blurred faces all look alike, so theirs count for less."""
    vectors = unit(table.vectors)
    vectors *= (table.qualities / 0.45).clip(0.75, 1).astype(np.float32)[:, None]
    return vectors


def _changes(table: FaceTable, said: Said) -> Iterator[tuple[Any, ...]]:
    """As ``faces.assign`` takes them. A group's id is the least of its faces'."""
    people = list(said.standings)
    start = _start(table, said, {person: number for number, person in enumerate(people)})
    groups = regrouped(start, lph_for(start.vectors))
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    ids, numbers = table.ids[firsts][places], groups.clip(max=len(people))
    persons = np.array([*people, None], object)[numbers]
    standings = np.array([*said.standings.values(), None], object)[numbers]
    differs = (ids != table.groups) | (start.is_confirmed != table.is_confirmed)
    differs |= (persons != np.array(table.persons, object)) | (
        standings != np.array(table.standings, object)
    )
    columns = ids, persons, standings, start.is_confirmed, table.ids
    return zip(*(each[differs].tolist() for each in columns), strict=True)


def _start(table: FaceTable, said: Said, numbers: dict[str, int]) -> Faces:
    """The groups that still hold. A face that may no longer be in its own starts alone."""
    count = len(table.ids)
    stored = np.array([numbers.get(each, -2) if each else -1 for each in table.persons], np.int64)
    wanted = np.full(count, -1)
    wanted[list(said.confirmed)] = [numbers[person] for person in said.confirmed.values()]
    refusals = {
        row: {numbers[p] for p in refused if p in numbers} for row, refused in said.refused.items()
    }
    is_confirmed = wanted >= 0
    # The guesses that rested on a confirmation go with it.
    has_left = table.is_confirmed & (wanted != stored)
    is_loose = np.isin(table.groups, table.groups[has_left]) | (table.groups == 0) | (stored == -2)
    is_loose[[row for row, refused in refusals.items() if stored[row] in refused]] = True
    presence = table.content_ids * (len(numbers) + 2)
    is_loose |= (stored >= 0) & np.isin(presence + stored, (presence + wanted)[is_confirmed])
    others = np.where(is_loose, -np.arange(1, count + 1), table.groups)
    groups = len(numbers) + np.unique(others, return_inverse=True)[1]
    groups = np.where(is_confirmed, wanted, np.where(~is_loose & (stored >= 0), stored, groups))
    is_new = np.where(is_confirmed, ~table.is_confirmed | has_left, is_loose)
    return Faces(
        weighted(table), table.content_ids, groups, is_new, len(numbers), is_confirmed, refusals
    )


def lph_for(vectors: np.ndarray) -> Encode:
    """It is trained at its first use, which a small library never comes to."""

    @cache
    def hasher() -> Any:
        sample = np.random.default_rng(0).permutation(len(vectors))[:_TRAINING_FACES]
        return new_hasher("lph", _CODE_BITS).fit(vectors[sample])

    return lambda rows: hasher().transform(rows)
