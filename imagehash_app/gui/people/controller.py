"""Fills the People page, and carries out what the user says of its faces."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from imagehash_app.gui.people.page import PeoplePage
from imagehash_app.gui.people.portraits import Portraits
from imagehash_app.gui.shell.workspace import BrowsePage
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.widgets.covers import Cover
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.gui.widgets.naming import NameDialog, Outlook
from imagehash_app.gui.wording import about_damaged_copy, counted
from imagehash_app.library.people.answers import Change
from imagehash_app.library.people.edits import LONGEST_NAME
from imagehash_app.library.people.people import FaceReview, Group
from imagehash_app.library.search.conditions import where
from imagehash_app.text import identity

_MOST_COVERS = 3000
_PITCH = (
    "The app can measure the faces in your pictures and group them by person, so that you can "
    "search by name. The measurements stay on this computer, and one step erases them."
)
_FORGETTING = (
    "Every face, and the names and answers that you gave, are erased from the library, and no "
    "more faces are looked for. Your photos are not changed. This cannot be undone."
)
_Members = tuple[Group, list[int], list[int]]


class PeopleController(QObject):
    wanted = Signal()
    """The user wants the pass turned on."""

    def __init__(self, state: AppState, workspace: BrowsePage, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._undo = state, undo
        self._groups: list[Group] = []
        self._person: Group | None = None
        """The one whose faces are on show."""
        self._own: list[int] = []
        self._known_by = 0
        """One of their faces, since a group's id changes when its first face leaves."""
        self.page = page = PeoplePage(Portraits(state))
        workspace.add_view(page, "People", "person")
        workspace.views.currentChanged.connect(self._fetch)
        state.overview_changed.connect(self._fetch)
        state.library_changed.connect(self._switch_library)
        page.covers.opened.connect(self._open)
        page.covers.caption_clicked.connect(lambda: None if self._person else self._ask_for_name())
        for pushed, command in {
            page.back_button: self._show_everybody,
            page.turn_on_button: self.wanted.emit,
            page.photos_button: self._show_photos,
            page.name_button: self._ask_for_name,
            page.yes_button: partial(self._answer, True),
            page.no_button: partial(self._answer, False),
            page.split_button: self._split,
            page.hide_button: self._hide,
            page.rest_button: self._fetch,
            page.forget_button: self._ask_to_forget,
        }.items():
            pushed.clicked.connect(lambda _=False, command=command: command())
        page.covers.selectionModel().selectionChanged.connect(self._title_hide_button)
        self._switch_library()

    def find(self, value: str) -> None:
        """Show the images of a person, given as the field "person" takes one."""
        browsing = replace(self._state.search, query=None, marks=(), words="")
        self._state.restore(replace(browsing, condition=where(person=value)))

    def _switch_library(self) -> None:
        self._known_by = 0
        self._show(([], None))

    def _fetch(self) -> None:
        if (library := self._state.library) and not self.page.isHidden():
            faces, face = library.faces, self._known_by
            self._state.reader.ask(
                "people", lambda: (faces.groups(), faces.members(face)), self._show
            )

    def _show(self, found: tuple[list[Group], _Members | None]) -> None:
        self._groups, members = found
        former, self._person = self._person, members[0] if members else None
        overview, page = self._state.overview, self.page
        is_on = bool(overview and overview.status.passes["people"].on)
        page.show_level(members is not None, bool(self._groups), is_on)
        if members:
            self._show_person(*members)
        else:
            self._show_groups(is_on)
        if (former is None) != (members is None):
            keys = [cover.key for cover in page.covers.covers]
            left = next((each for each in self._groups if former and each.id == former.id), None)
            page.covers.go_to(keys.index(left) if left and left in keys else 0)
            page.covers.scrollToTop() if members else page.covers.scrollTo(
                page.covers.currentIndex()
            )
        self._title_hide_button()

    def _show_groups(self, is_on: bool) -> None:
        shown = [each for each in self._groups if each.standing != "hidden"]
        usual = [each for each in shown if each.standing or each.images > 1]
        parts = {"": usual}
        if self.page.rest_button.isChecked() or not usual:
            parts["Seen once"] = [each for each in shown if not each.standing and each.images == 1]
            parts["Hidden"] = [each for each in self._groups if each.standing == "hidden"]
        covers = []
        for heading, groups in parts.items():
            covers += [Cover(heading)] if heading and groups else []
            covers += map(self._cover, groups[:_MOST_COVERS])
        self.page.covers.show_covers(covers)
        self.page.title.setText("People")
        named = sum(each.name is not None for each in usual)
        found = (
            f"{len(usual):,} found, {named:,} named. Click under a face, or press N, to name it."
        )
        self.page.summary.setText(
            found if self._groups else "No faces so far." if is_on else _PITCH
        )

    def _cover(self, group: Group) -> Cover:
        count = counted(group.images, self._state.noun)
        return Cover(group.name or "Add a name", count, group.best_face, group, not group.name)

    def _show_person(self, person: Group, own: list[int], doubtful: list[int]) -> None:
        self._own = own
        asked = [Cover(f"Is this {person.name}?"), *map(_face, doubtful), Cover("Their faces")]
        self.page.covers.show_covers(
            [*(asked if doubtful else ()), *map(_face, own[:_MOST_COVERS])]
        )
        self.page.title.setText(person.name or "No name yet")
        keys = "Y if it is them, X if it is not, S to make them a group of their own"
        self.page.summary.setText(
            f"{counted(person.images, self._state.noun)}. Choose faces, and press {keys}."
        )

    def _open(self, key: Group | int) -> None:
        if isinstance(key, Group):
            self._known_by = key.best_face
            self._fetch()

    def _show_everybody(self) -> None:
        self._known_by = 0
        self._fetch()

    def _in_hand(self) -> Group | None:
        return self._person or next(iter(self.page.covers.chosen()), None)

    def _face_of(self, group: Group) -> int:
        """Its best face may have been taken out a moment ago."""
        return (self._person and self._known_by) or group.best_face

    def _title_hide_button(self) -> None:
        group = self._in_hand()
        is_hidden = isinstance(group, Group) and group.standing == "hidden"
        self.page.hide_button.setText("Show again" if is_hidden else "Hide")

    def _show_photos(self) -> None:
        if group := self._in_hand():
            self.find(group.value)

    def _ask_for_name(self) -> None:
        if not (group := self._in_hand()):
            return
        face = self._face_of(group)
        others = {identity(g.name): g for g in self._groups if g.name and g.id != group.id}

        def foresee(name: str) -> Outlook:
            if other := others.get(identity(name)):
                return Outlook(
                    "Join", f"These join the {counted(other.images, 'image')} of {other.name}."
                )
            return Outlook(
                "Name", "The name stays in this library. It is not written in your photos."
            )

        names = [each.name for each in others.values() if each.name]
        dialog = NameDialog(
            self.page.window(), "Who is this?", group.name or "", foresee, LONGEST_NAME, names
        )
        dialog.named.connect(lambda name: self._edit("Name", lambda faces: faces.name(face, name)))
        dialog.open()

    def _answer(self, are_them: bool) -> None:
        title = "Confirm Faces" if are_them else "Not This Person"
        self._edit_chosen(title, partial(FaceReview.answer, are_them=are_them))

    def _split(self) -> None:
        self._edit_chosen("Split Off", FaceReview.split)

    def _edit_chosen(
        self, title: str, edit: Callable[[FaceReview, int, list[int]], Change]
    ) -> None:
        if self._person and (chosen := self.page.covers.chosen()):
            # The next key may come before the page has caught up with this one.
            self._own = [each for each in self._own if each not in chosen]
            self._known_by = face = next(iter(self._own), self._known_by)
            self._edit(title, lambda faces: edit(faces, face, chosen))

    def _hide(self) -> None:
        if group := self._in_hand():
            hides, face = group.standing != "hidden", self._face_of(group)
            self._known_by = 0
            self._edit(
                "Hide Person" if hides else "Show Person",
                lambda faces: faces.hide(face, hides),
            )

    def _edit(self, title: str, edit: Callable[[FaceReview], Change]) -> None:
        if library := self._state.library:
            self._undo.perform(title, partial(edit, library.faces), partial(_step, library.faces))

    def _ask_to_forget(self) -> None:
        if library := self._state.library:
            forget = partial(self._state.edits.submit, library.people.forget, self._forgotten)
            details = _FORGETTING + about_damaged_copy(library.path, "is deleted too")
            confirm(self.page, "Forget every face?", details, "Forget Faces", forget)

    def _forgotten(self, _: None) -> None:
        self._undo.clear()  # Its steps hold measurements too.


def _face(face_id: int) -> Cover:
    return Cover("", "", face_id, face_id)


def _step(faces: FaceReview, change: Change) -> Step:
    return lambda: _step(faces, faces.apply(change))
