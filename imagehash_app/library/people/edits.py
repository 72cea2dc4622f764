"""The user's word on faces. Each edit returns the change that undoes it."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.people.answers import Change, answer_on, is_name, new_key, said_of
from imagehash_app.library.people.grouping import regroup
from imagehash_app.store import faces, settings
from imagehash_app.store.connections import Connection, Connections
from imagehash_app.store.faces import Answer, Standing
from imagehash_app.text import identity

LONGEST_NAME = 100


class PeopleEdits:
    """A group is named by the id of any of its faces."""

    def __init__(self, store: Connections) -> None:
        self._store = store

    def name(self, group: int, name: str) -> Change:
        """A name that is in use joins the two groups."""
        name = " ".join(name.encode(errors="replace").decode().replace("\0", " ").split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InvalidRequest(f"A name needs from 1 to {LONGEST_NAME} characters.")
        if re.fullmatch("#[0-9]+", name):
            raise InvalidRequest(f"“{name}” cannot be a name: it stands for the group of that id.")
        return self._edit(group, (), lambda draft: draft.name(name))

    def hide(self, group: int, is_hidden: bool = True) -> Change:
        """It keeps its name for when it is shown again."""
        return self._edit(group, (), lambda draft: draft.hide(is_hidden))

    def answer(self, group: int, face_ids: Sequence[int], are_them: bool) -> Change:
        return self._edit(group, face_ids, lambda draft: draft.answer(are_them))

    def split(self, group: int, face_ids: Sequence[int]) -> Change:
        """These faces become a group of their own."""
        return self._edit(group, face_ids, _Draft.split)

    def apply(self, change: Change) -> Change:
        with self._store.write() as db:
            if not faces.tally(db)[0]:  # Answers hold measurements, which must not come back.
                raise InvalidRequest("The faces have been forgotten.")
            faces.change_answers(db, change.removed, change.added)
            faces.reopen(db, (each for each in change.removed if not each.is_them))
            settings.note_change(db, to_index=False)
        regroup(self._store)
        return Change(change.added, change.removed)

    def _edit(self, group: int, chosen: Sequence[int], edit: Callable[["_Draft"], None]) -> Change:
        with self._store.read() as db:
            draft = _Draft(db, group, chosen)
        edit(draft)
        return self.apply(draft.change())


class _Draft:
    """The answers, as an edit of one group and some chosen faces goes along."""

    def __init__(self, db: Connection, face_id: int, chosen: Sequence[int]) -> None:
        if not (found := faces.group_of(db, face_id)):
            raise InvalidRequest(f"There is no person with the id {face_id}.")
        group, person, standing = found
        self._is_person, self._person = person is not None, person or new_key()
        self._standing: Standing = standing or "unnamed"
        self._table = table = faces.table(db, [*faces.in_group(db, group, True), *chosen])
        self._own = np.flatnonzero(table.groups == group).tolist()
        self._chosen = np.flatnonzero(np.isin(table.ids, chosen)).tolist()
        self._said, self._names = said_of(db, table), faces.names(db).keys()
        self._answers = self._said.placed

    def change(self) -> Change:
        return Change.between(self._said.stored, self._answers)

    def name(self, name: str) -> None:
        """As another person has it, if one does, though they be hidden or their photos gone."""
        others = {each.person for each in self._answers}.union(self._names) - {self._person}
        name = next((each for each in sorted(others) if identity(each) == identity(name)), name)
        self._settle(name, "named")

    def hide(self, is_hidden: bool) -> None:
        shown: Standing = "named" if is_name(self._person) else "unnamed"
        self._settle(self._person, "hidden" if is_hidden else shown)

    def answer(self, are_them: bool) -> None:
        self._confirm_the_rest()
        self._say(self._chosen, self._person, self._standing, are_them)

    def split(self) -> None:
        self._confirm_the_rest()
        self._say(self._chosen, new_key(), "unnamed", True)

    def _settle(self, person: str, standing: Standing) -> None:
        """The group's faces are this person, and so is whoever it was before. What was said of
        this person already stands: who they are in a photo, and who they are not."""
        said, photos, former = self._said, self._table.content_ids.tolist(), self._person
        taken = {photos[row] for row, each in said.confirmed.items() if each == person != former}
        free = [row for row in self._own if photos[row] not in taken]
        held = {each.key: each for each in self._answers if each.person != former}
        for each in self._answers:
            if each.person == former and not (each.is_them and each.content_id in taken):
                renamed = each._replace(person=person)
                held.setdefault(renamed.key, renamed)
        self._answers = [
            each._replace(standing=standing) if each.person == person else each
            for each in held.values()
        ]
        # To name a group of none but refused faces is to think better of it.
        rows = [row for row in free if person not in said.refused.get(row, ())] or free
        if self._own and not rows:
            raise InvalidRequest(f"{person} is another face in the same photo.")
        self._say(rows, person, standing, True)

    def _confirm_the_rest(self) -> None:
        """A group that nobody has spoken for becomes a person now, to be referred to."""
        if not self._is_person:
            self._say(sorted({*self._own} - {*self._chosen}), self._person, "unnamed", True)

    def _say(self, rows: list[int], person: str, standing: Standing, is_them: bool) -> None:
        """It replaces what was said of these faces and this person. A "yes" also replaces any
        other for the face, and any other for the person in that photo."""
        new = [answer_on(self._table, row, person, standing, is_them) for row in rows]
        places, photos = {each[:3] for each in new}, {each.content_id for each in new}

        def is_replaced(old: Answer) -> bool:
            if is_them and old.is_them:
                return old[:3] in places or (old.person == person and old.content_id in photos)
            return old.person == person and old[:3] in places

        self._answers = [each for each in self._answers if not is_replaced(each)] + new
