"""Working through the groups that were found: the keeper, the marks, and the verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from imagehash_app.gui.desktop import reveal_path
from imagehash_app.gui.duplicates.page import DuplicatesPage
from imagehash_app.gui.duplicates.pictures import DuplicatePictures
from imagehash_app.gui.duplicates.protection import ProtectionController
from imagehash_app.gui.duplicates.review import Case, DuplicatesReview, Fate, Tier
from imagehash_app.gui.duplicates.trash import TrashController
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.gui.wording import counted, file_name, size_text
from imagehash_app.records import ImageInfo

_SAFE = (
    "Each file’s sidecars go with it. Keepers, unmarked files and protected folders stay. "
    "Edit > Undo brings everything back."
)
_MOST_NAMED = 5
_NOUNS = {Tier.DUPLICATES: "duplicates", Tier.SIMILAR: "similar shots"}


@dataclass(frozen=True)
class _Choices:
    """What the user has said about a group's files, at one moment."""

    keeper: Path
    to_go: dict[Path, bool]

    @classmethod
    def of(cls, case: Case) -> "_Choices":
        return cls(case.keeper.path, dict(case.choices))

    def put_back(self, case: Case) -> None:
        """A file that could not be brought back from the trash is not made the keeper."""
        case.keeper = next((e for e in case.present() if e.path == self.keeper), case.keeper)
        case.choices = dict(self.to_go)


class Decisions(QObject):
    def __init__(self, state: AppState, menu: QMenu, page: DuplicatesPage, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._page, self._undo = state, page, undo
        self._view = page.comparison
        self.review: DuplicatesReview | None = None
        self._row = 0
        self._other_row = 0
        self._all_clear = ""
        self._pictures = DuplicatePictures(self._state, self._view)
        self._protection = ProtectionController(state, menu, page, undo)
        self.trashing = TrashController(self._state, undo)
        self._protection.changed.connect(self._follow_protections)
        self.trashing.changed.connect(self._follow)
        self.trashing.progressed.connect(self._show_progress)
        self._connect_page()

    def _connect_page(self) -> None:
        page = self._page
        page.groups.chosen.connect(self._show)
        page.group_stepped.connect(lambda step: self._show(self._row + step))
        page.keep_asked.connect(partial(self._choose, self._keep))
        page.spare_asked.connect(partial(self._choose, self._spare))
        page.mark_asked.connect(partial(self._choose, self._mark))
        page.only_asked.connect(partial(self._choose, self._keep_only))
        page.tiers.idClicked.connect(lambda tier: self._turn_to(Tier(tier)))
        page.other_tier_button.clicked.connect(lambda: self._turn_to(None))
        page.protect_asked.connect(partial(self._on_file, self._protect))
        page.reveal_asked.connect(partial(self._on_file, self._reveal))
        page.all_button.clicked.connect(self._trash_all)
        page.stop_button.clicked.connect(self.trashing.stop)
        self._view.trash_button.clicked.connect(lambda: self._on_group(self._trash))
        self._view.distinct_button.clicked.connect(lambda: self._on_group(self._mark_distinct))

    def begin(self, review: DuplicatesReview | None, all_clear: str = "") -> None:
        """``all_clear`` is what to say if there are no duplicates and every file was read."""
        self.review, self._all_clear, self._other_row = review, all_clear, 0
        self._undo.renew_visit(self._page)
        self._show(0)

    def _turn_to(self, tier: Tier | None) -> None:
        """None is whichever is not on show. Each tier keeps its place."""
        if self.review and tier is not self.review.tier:
            self.review.turn_to(_other(self.review.tier))
            row, self._other_row = self._other_row, self._row
            self._show(row)

    def _show_end(self, review: DuplicatesReview) -> None:
        page, other = self._page, _other(review.tier)
        symbol, title = "tick", "All reviewed"
        if settled := sum(case.tier is review.tier for case in review.cases):
            advice = f"{counted(settled, 'group')} settled."
        elif review.tier is Tier.SIMILAR:
            title, advice = "No similar shots", "No bursts, edits or variants were found."
        else:
            title, advice = "No duplicates", self._all_clear
        if review.unread:
            symbol, title = "close", "Not every file was checked"
            found = advice if settled else f"No {_NOUNS[review.tier]} were found among the others."
            advice = f"{counted(len(review.unread), 'file')} could not be read. {found}"
        offers = [page.interlude.more_button, page.interlude.leave_button]
        if review.count(other):
            page.other_tier_button.setText(f"Review {_NOUNS[other]}")
            page.other_tier_button.setAccessibleName(f"Review {_NOUNS[other]}")
            offers.append(page.other_tier_button)
        page.show_interlude(symbol, title, advice, offers)

    def _show(self, row: int) -> None:
        page, review = self._page, self.review
        page.show_totals(review)
        if review is None:
            return
        if not review.open:
            self._show_end(review)
            return
        self._row = max(0, min(row, len(review.open) - 1))
        page.show_review(review.tier)
        page.groups.show_cases(review.open, self._row)
        self._view.show_case(review, review.open[self._row])
        gain = review.gain()
        page.summary.setText(f"{size_text(gain)} to gain" if gain else "None marked")
        page.all_button.setEnabled(bool(review.marked()))

    def _follow(self, cases: list[Case]) -> None:
        """A group that is refused, or that an undo opens again, comes into view."""
        if not (review := self.review):
            return
        was_open = review.rows
        if cases and cases[0].tier is not review.tier and cases[0] in review.cases:
            self._turn_to(cases[0].tier)  # An undo has reached back into the other tier.
        review.update(cases)
        rows = review.rows
        news = [case for case in cases if case.refusals or case not in was_open]
        self._show(next((rows[c] for c in (*news, self._view.case) if c in rows), self._row))
        if (case := self._view.case) and case in news:
            for refused in [each for each in case.doomed if each.path in case.refusals][:1]:
                self._view.point_at(refused)

    def _follow_protections(self) -> None:
        if self.review:
            self.review.protect(self._protection.folders)
            self._follow([])

    def _show_progress(self, done: int, total: int) -> None:
        self._page.stop_button.setVisible(total > 0)
        if total:
            self._page.summary.setText(f"Moving to the trash: {done:,} of {total:,}")

    def _on_file(self, act: Callable[[DuplicatesReview, Case, ImageInfo], None]) -> None:
        """Act on the current file, unless files are moving: it is then too late to spare one."""
        case, image = self._view.case, self._view.current()
        if self.review and case and image and not self._state.edits.is_busy():
            act(self.review, case, image)

    def _on_group(self, act: Callable[[Case], None]) -> None:
        """Act on the group, once its pictures are shown and earlier edits are written."""
        if self._view.case and self._pictures.are_on_show() and not self._state.edits.is_busy():
            act(self._view.case)

    def _choose(self, act: Callable[[DuplicatesReview, Case, ImageInfo], None]) -> None:
        """As ``_on_file``, for a choice of what stays and what goes, which can be undone."""

        def choose(review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
            before, doomed = _Choices.of(case), case.doomed
            act(review, case, image)
            after = _Choices.of(case)
            if (after.keeper, case.doomed) != (before.keeper, doomed):
                verb = {Fate.KEEPER: "Keeper", Fate.TRASH: "Mark"}.get(review.fate(case, image))
                self._undo.note(
                    f"{verb or 'Unmark'} “{file_name(image.path)}”",
                    lambda applied: self._revisit(
                        review, case, image, after if applied else before
                    ),
                )

        self._on_file(choose)

    def _revisit(
        self, review: DuplicatesReview, case: Case, image: ImageInfo, choices: _Choices
    ) -> None:
        """Put these choices back, with their group and the file in view."""
        if review is not self.review:
            return
        choices.put_back(case)
        review.update([case])
        self._turn_to(case.tier)
        self._show(review.rows.get(case, self._row))
        if self._view.case is case:
            for same in [each for each in case.present() if each.path == image.path]:
                self._view.point_at(same)

    def _keep(self, review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
        case.keeper = image
        if case.choices.get(image.path):
            del case.choices[image.path]
        case.refusals.clear()
        review.update([case])
        self._follow([])

    def _spare(self, review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
        if (fate := review.fate(case, image)) not in (Fate.KEEPER, Fate.PROTECTED):
            case.choices[image.path] = fate is not Fate.TRASH
            case.refusals.pop(image.path, None)
            review.update([case])
            self._follow([])

    def _mark(self, review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
        """As ``_spare``, and on to the next file. A keeper hands over to one that stays."""
        if image is case.keeper:
            successors = [each for each in case.present() if each not in (image, *case.doomed)]
            if not successors or review.is_in_protected_folder(image):
                self._state.informed.emit("A group needs a keeper. Press K on another file first.")
                return
            case.keeper, case.choices[image.path] = successors[0], False
        self._spare(review, case, image)
        self._view.step(1)

    def _keep_only(self, review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
        case.choices = {each.path: True for each in case.present() if each is not image}
        self._keep(review, case, image)

    def _protect(self, review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
        self._protection.toggle(image.path.parent)

    def _reveal(self, review: DuplicatesReview, case: Case, image: ImageInfo) -> None:
        reveal_path(self._state, image.path)

    def _trash(self, case: Case) -> None:
        # Shots are marked one by one, and are out of view by the time that the last is.
        seen = case.seen if case.is_similar else {image.path for image in self._view.shown}
        if not all(image.path in seen for image in case.doomed):
            self._confirm([case], "file", "Some of them are not in view. ")
        elif _warning([case]):
            self._confirm([case], "file", "")
        else:
            self.trashing.trash([case])

    def _trash_all(self) -> None:
        if self.review and not self._state.edits.is_busy() and (cases := self.review.marked()):
            note = "Each was shown to add nothing to a file that stays, or was marked by you. "
            if differing := sum(case.group.has_differing_labels for case in cases):
                note += f"The labels differ in {counted(differing, 'group')}. "
            self._confirm(cases, "duplicate", note)

    def _confirm(self, cases: list[Case], noun: str, note: str) -> None:
        files = counted(sum(len(case.doomed) for case in cases), noun)
        question = f"Move {files} ({size_text(sum(case.gain for case in cases))}) to the trash?"
        go_ahead = partial(self.trashing.trash, cases)
        details = "\n\n".join(filter(None, [_warning(cases), note + _SAFE]))
        confirm(self._page, question, details, "Move to Trash", go_ahead)

    def _mark_distinct(self, case: Case) -> None:
        def follow(applied: bool) -> None:
            case.is_distinct = applied
            self._follow([case])

        if library := self._state.library:
            mark = partial(library.duplicates.mark_distinct, case.present())
            unmark = partial(library.duplicates.unmark_distinct, case.present())
            name = "Dismiss Group" if case.is_similar else "Not Duplicates"
            self._undo.perform_pair(name, mark, unmark, follow=follow)


def _warning(cases: list[Case]) -> str:
    """A line for each file that is to go in spite of a caution. Empty if there is none."""
    lines = [
        f"“{file_name(image.path)}”: {text}"
        for case in cases
        for image in case.doomed
        if (text := case.caution(image))
    ]
    if len(lines) > _MOST_NAMED + 1:
        others = counted(len(lines) - _MOST_NAMED, "other file")
        lines[_MOST_NAMED:] = [f"There are such notes on {others}."]
    return "\n".join(lines)


def _other(tier: Tier) -> Tier:
    return Tier.SIMILAR if tier is Tier.DUPLICATES else Tier.DUPLICATES
