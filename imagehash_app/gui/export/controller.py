"""File > Export: copies of files, contact sheets, lists and codes."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from imagehash_app.gui.background.jobs import Job, JobQueue
from imagehash_app.gui.desktop import standard_folder
from imagehash_app.gui.duplicates.controller import DuplicatesController
from imagehash_app.gui.duplicates.review import DuplicatesReview
from imagehash_app.gui.export.contact_sheet import write_sheet
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.menus import Menus, add_command, add_menu
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import Text, button, column, progress_bar, row
from imagehash_app.gui.widgets.dialogs import ask_for_destination, ask_for_new_file
from imagehash_app.gui.widgets.pages import Pages
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.gui.wording import counted, file_name
from imagehash_app.imaging.file_system import portable_name
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.export.exports import Ids
from imagehash_app.library.export.file_copies import CopyReport, copy_files
from imagehash_app.library.export.tables import Record, columns_with, record_of, write_table
from imagehash_app.library.search.search import Results
from imagehash_app.progress import Progress, ProgressCallback

_LISTS = {".csv": "CSV", ".json": "JSON"}
_SHEETS = {".pdf": "PDF, A4 pages", ".png": "PNG, one picture"}

_NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]')

_Writer = Callable[[Path, AppLibrary, ProgressCallback], int]
"""Writes a file, and returns the number of images in it."""
_MILLISECONDS_UNSEEN = 400


class ExportController(QObject):
    """Exports have a queue of their own, since they must not wait for hours of indexing."""

    def __init__(
        self,
        state: AppState,
        menus: Menus,
        images: ActiveList,
        pages: Pages,
        duplicates: DuplicatesController,
    ) -> None:
        super().__init__(state)
        self._state, self._pages, self._duplicates = state, pages, duplicates
        self._list_in_use = images
        self._folder = standard_folder(QStandardPaths.StandardLocation.DocumentsLocation)
        self.jobs = JobQueue(self)
        self.dialog = JobDialog(pages, self.jobs)
        self._add_commands(menus)
        self.jobs.failed.connect(self._state.report)
        self.jobs.stopped.connect(
            lambda job: self._state.informed.emit(f"{job.title} was stopped.")
        )
        duplicates.page.export_button.clicked.connect(self.list_duplicates)
        self._state.library_changed.connect(self.jobs.cancel_all)
        self._state.results_changed.connect(self._enable)
        pages.currentChanged.connect(self._enable)
        images.current_changed.connect(self._enable)
        self._enable()

    def _add_commands(self, menus: Menus) -> None:
        menu = add_menu(menus.file, "&Export")
        self._list = add_command(menu, "&Results as CSV or JSON…", self.list_results, "Ctrl+E")
        self._list.setIconText("Export Results")
        self._sheet = add_command(
            menu, "Results as a Contact &Sheet…", lambda: self.make_sheet(self._good_ids.tolist())
        )
        self._codes = add_command(menu, "All &Codes as NPZ…", self.save_codes)
        self._copy = add_command(
            menus.original_file,
            "Cop&y to Folder…",
            lambda: self.copy_to_folder(self._list_in_use.chosen_ids()),
        )
        menus.of_picture.add(self._sheet, self._copy)

    @cached_property
    def failures(self) -> PathList:
        hint = "These files were not copied. All the others were."
        return PathList(self._pages, "Files Not Copied", hint, "", "Reason")

    def copy_to_folder(self, ids: Sequence[int], numbered: bool = False) -> None:
        title = f"Copy {counted(len(ids), 'File')} to a Folder"
        folder = ask_for_destination(self._pages, title, self._folder)
        if folder and (library := self._state.library):
            self._folder = folder
            work = partial(_copy, library, ids, folder, numbered)
            self.jobs.start(Job("Copying", work, partial(self.announce_copies, folder)))

    def make_sheet(self, ids: Sequence[int], name: str = "") -> None:
        self._save(
            name or "Contact sheet",
            _SHEETS,
            lambda path, library, tell: write_sheet(path, library, ids, tell),
        )

    def list_images(self, name: str, ids: Ids, added: Mapping[str, Any] | None = None) -> None:
        self._save(
            name, _LISTS, lambda path, library, tell: library.exports.table(path, ids, added, tell)
        )

    def list_results(self) -> None:
        if self._shows_duplicates():
            self.list_duplicates()
        else:
            self.list_images("Results", self._good_ids, _columns(self._state.results))

    def list_duplicates(self) -> None:
        if review := self._duplicates.decisions.review:
            rows, columns = _duplicate_rows(review), columns_with(("group", "kind", "keeper"))
            self._save("Duplicates", _LISTS, lambda path, *_: write_table(path, rows, columns))

    def save_codes(self) -> None:
        kinds = {".npz": "NumPy arrays"}
        self._save(
            "Codes", kinds, lambda path, library, tell: library.exports.write(path, progress=tell)
        )

    def _save(self, name: str, kinds: Mapping[str, str], write: _Writer) -> None:
        """``name`` may be the user's text, and is offered as the file's."""
        stem = " ".join(_NOT_IN_A_FILE_NAME.sub(" ", name).split())[:60].strip(". ") or "Images"
        offered = self._folder / portable_name(stem)
        path = ask_for_new_file(self._pages, f"Export “{stem}”", offered, kinds)
        if path and (library := self._state.library):
            self._folder, await_edits = path.parent, self._state.edits.barrier()

            def work(progress: ProgressCallback) -> str:
                await_edits()  # The file holds every label that was set before it.
                images = counted(write(path, library, progress), "image")
                return f"Exported {images} to “{file_name(path)}”."

            self.jobs.start(Job("Exporting", work, self._state.informed.emit))

    def announce_copies(self, folder: Path, report: CopyReport) -> None:
        remarks = {
            "renamed because the name was taken": report.renamed,
            "already there": report.present,
            "not copied": len(report.failed),
        }
        news = [f"Copied {counted(report.copied, 'file')} to “{file_name(folder)}”"]
        news += [f"{count:,} {remark}" for remark, count in remarks.items() if count]
        self._state.informed.emit(f"{'; '.join(news)}.")
        if report.failed:
            self.failures.show_rows(report.failed, lambda row: row.path, lambda row: row.reason)
            self.failures.present()

    @property
    def _good_ids(self) -> np.ndarray:
        return self._state.results.good_ids

    def _shows_duplicates(self) -> bool:
        return self._pages.shows(self._duplicates.page)

    def _enable(self) -> None:
        has_results = len(self._good_ids) > 0
        self._list.setEnabled(has_results or self._shows_duplicates())
        self._sheet.setEnabled(has_results)
        self._codes.setEnabled(self._state.model is not None)
        self._copy.setEnabled(self._list_in_use.current_id() is not None)


def _copy(
    library: AppLibrary,
    ids: Sequence[int],
    folder: Path,
    numbered: bool,
    progress: ProgressCallback,
) -> CopyReport:
    paths = [image.path for image in library.images.info(library.tiles.with_raws(ids))]
    return copy_files(paths, folder, progress, numbered)


def _columns(results: Results) -> dict[str, Mapping[int, Any]]:
    ranking, ids = results.ranking, results.ids
    if ranking and ranking.scores is not None:
        scores = [round(score, 4) for score in ranking.scores.tolist()]
        return {
            "score": dict(zip(ids.tolist(), scores, strict=True)),
            "good": {each: row < ranking.good for row, each in enumerate(ids.tolist())},
        }
    if ranking:
        return {"distance": ranking.distances_by_id()}
    return {"changes": results.changes} if results.changes else {}


def _duplicate_rows(review: DuplicatesReview) -> list[Record]:
    return [
        record_of(image, {"group": number, "kind": case.group.kind, "keeper": image is case.keeper})
        for number, case in enumerate(review.open, start=1)
        for image in case.present()
    ]


class JobDialog(QDialog):
    """Progress that blocks the window, shown only if an export takes a while."""

    def __init__(self, window: QWidget, jobs: JobQueue) -> None:
        super().__init__(window)
        self._jobs = jobs
        self._stage, self._bar, stop = Text(), progress_bar("Progress", 360), button("Stop")
        parts = (self._stage, self._bar, row(None, stop))
        column(*parts, on=self, margins=(20, 18, 20, 16), spacing=14)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._delay = QTimer(self, singleShot=True, interval=_MILLISECONDS_UNSEEN)
        self._delay.timeout.connect(self.show)
        stop.clicked.connect(self.reject)
        self.rejected.connect(jobs.cancel_all)
        jobs.changed.connect(self._follow)
        jobs.progressed.connect(self._show_progress)

    def _follow(self) -> None:
        if live := [job for job in self._jobs.pending if not job.cancelled.is_set()]:
            self.setWindowTitle(live[0].title)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _show_progress(self, progress: Progress) -> None:
        count = f": {progress.done:,} of {progress.total:,}" if progress.total else "…"
        self._stage.setText(progress.stage + count)
        self._bar.setRange(0, progress.total or 0)
        self._bar.setValue(progress.done)
