"""The user's word on faces. Each edit returns the change that undoes it."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.people.answers import answer_on, said_of
from imagehash_app.library.people.grouping import regroup
from imagehash_app.store import faces, settings
from imagehash_app.store.connections import Connection, Connections
from imagehash_app.store.faces import Answer, Standing
from imagehash_app.text import identity

LONGEST_NAME = 100


@dataclass(frozen=True)
class Change:
    removed: Sequence[Answer]
    added: Sequence[Answer]


class PeopleEdits:
    """A group is named by the id of any of its faces."""

    def __init__(self, store: Connections) -> None:
        self._store = store

    def name(self, group: int, name: str) -> Change:
        """A name that is in use joins the two groups."""
        name = " ".join(name.encode(errors="replace").decode().replace("\0", " ").split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InvalidRequest(f"A name needs from 1 to {LONGEST_NAME} characters.")
        return self._edit(lambda draft: draft.settle(group, draft.spelled(name, group), "named"))

    def hide(self, group: int, is_hidden: bool = True) -> Change:
        """A hidden group has no name."""
        return self._edit(
            lambda draft: draft.settle(group, _new_key(), "hidden" if is_hidden else "unnamed")
        )

    def answer(self, group: int, face_ids: Sequence[int], are_them: bool) -> Change:
        return self._edit(lambda draft: draft.answer(group, face_ids, are_them))

    def split(self, group: int, face_ids: Sequence[int]) -> Change:
        """These faces become a group of their own."""

        def split(draft: _Draft) -> None:
            draft.person_of(group, but=face_ids)
            draft.say(draft.rows(face_ids), _new_key(), "unnamed", True)

        return self._edit(split)

    def apply(self, change: Change) -> Change:
        with self._store.write() as db:
            faces.change_answers(db, change.removed, change.added)
            settings.note_change(db, to_index=False)
        regroup(self._store)
        return Change(change.added, change.removed)

    def _edit(self, edit: Callable[["_Draft"], None]) -> Change:
        with self._store.read() as db:
            edit(draft := _Draft(db))
        return self.apply(draft.change())


class _Draft:
    """The answers, each with its face's row, as an edit goes along."""

    def __init__(self, db: Connection) -> None:
        self._db, self._table = db, faces.table(db)
        self._answers = said_of(db, self._table).answers
        self._before = {answer for _, answer in self._answers}

    def change(self) -> Change:
        after = dict.fromkeys(answer for _, answer in self._answers)
        return Change(
            [*self._before - after.keys()], [each for each in after if each not in self._before]
        )

    def rows(self, face_ids: Sequence[int]) -> list[int]:
        return np.flatnonzero(np.isin(self._table.ids, face_ids)).tolist()

    def spelled(self, name: str, group: int) -> str:
        """As another person has it, if one does."""
        others = faces.names(self._db).keys() - {self._group(group)[1]}
        return next((each for each in others if identity(each) == identity(name)), name)

    def settle(self, group: int, person: str, standing: Standing) -> None:
        """All of a group's faces are this person, and so is whoever it was before."""
        group, former, _ = self._group(group)
        self._answers = [
            (
                row,
                each._replace(person=person, standing=standing) if each.person == former else each,
            )
            for row, each in self._answers
        ]
        self.say(np.flatnonzero(self._table.groups == group).tolist(), person, standing, True)

    def answer(self, group: int, face_ids: Sequence[int], are_them: bool) -> None:
        self.say(self.rows(face_ids), *self.person_of(group, but=face_ids), are_them)

    def person_of(self, group: int, but: Sequence[int]) -> tuple[str, Standing]:
        """A group that nobody has spoken for is made a person now, so that it can be referred to."""
        group, person, standing = self._group(group)
        if person and standing:
            return person, standing
        rest = (self._table.groups == group) & ~np.isin(self._table.ids, but)
        self.say(np.flatnonzero(rest).tolist(), person := _new_key(), "unnamed", True)
        return person, "unnamed"

    def say(self, rows: list[int], person: str, standing: Standing, is_them: bool) -> None:
        """It replaces what was said of these faces and this person, and any other "yes"."""
        meant = set(rows)
        self._answers = [
            (row, each)
            for row, each in self._answers
            if row not in meant or not (each.person == person or (is_them and each.is_them))
        ]
        self._answers += [
            (row, answer_on(self._table, row, person, standing, is_them)) for row in rows
        ]

    def _group(self, face_id: int) -> tuple[int, str | None, Standing | None]:
        if found := faces.group_of(self._db, face_id):
            return found
        raise InvalidRequest(f"There is no person with the id {face_id}.")


def _new_key() -> str:
    return secrets.token_hex(8)
