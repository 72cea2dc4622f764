"""Brings the stored groups into line with the faces and with what was said of them."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from imagehash_app.library.models.hashers import new_hasher
from imagehash_app.library.people.answers import Said, said_of, unit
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
            if (stamp := _stamp(db)) == settings.get(db, _GROUPED):
                return
            table = faces.table(db)
            said = said_of(db, table)
        changes = list(_changes(table, said))
        with store.write() as db:
            if settings.get(db, "work_revision") == int(stamp.split()[0]):
                faces.assign(db, changes)
                settings.put(db, _GROUPED, stamp)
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
    return unit(table.vectors) * (table.qualities / 0.45).clip(0.75, 1).astype(np.float32)[:, None]


def _changes(table: FaceTable, said: Said) -> Iterator[tuple[Any, ...]]:
    """As ``faces.assign`` takes them. A group's id is the least of its faces'."""
    people = list(said.standings)
    start = _start(table, said, {person: number for number, person in enumerate(people)})
    groups = regrouped(start, lph_for(start.vectors))
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    new = zip(
        table.ids[firsts][places].tolist(),
        groups.tolist(),
        start.is_confirmed.tolist(),
        strict=True,
    )
    old = zip(table.groups.tolist(), table.persons, table.is_confirmed.tolist(), strict=True)
    for id_, (group_id, group, is_confirmed), stored in zip(
        table.ids.tolist(), new, old, strict=True
    ):
        person = people[group] if group < len(people) else None
        if (group_id, person, is_confirmed) != stored:
            yield group_id, person, person and said.standings[person], is_confirmed, id_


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
