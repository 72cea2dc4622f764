"""Reviewing suggested labels, one key each."""

import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from imagehash_app.gui.background.jobs import or_reason
from imagehash_app.gui.labels.controller import quoted, reversal
from imagehash_app.gui.labels.suggestion_page import ReviewPage
from imagehash_app.gui.labels.suggestion_queue import (
    FROM_WORDS,
    KINDS,
    Pictures,
    Queue,
    ReviewKind,
    read_pictures,
)
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.models.controller import learner_for
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.pages import Pages
from imagehash_app.gui.wording import counted
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels.suggestions import Suggestion
from imagehash_app.progress import Cancelled, Progress, ProgressCallback
from imagehash_app.records import SUBJECT, ModelInfo


class SuggestionController(QObject):
    """The queues last for one visit to the page. Answers are kept by the library."""

    def __init__(
        self,
        state: AppState,
        menu: QMenu,
        pages: Pages,
        undo: UndoStack,
        train: Callable[[ModelInfo, str], None],
    ) -> None:
        super().__init__(state)
        self._state, self._pages, self._undo, self._train = state, pages, undo, train
        self._kind = KINDS[0]
        self._queues: dict[ReviewKind, Queue] = {}
        self._visited: list[Queue] = []
        """Every queue of this visit, including those that Look Again replaced."""
        self._pictures: dict[Suggestion, Pictures | None] = {}
        self._on_show: Suggestion | None = None
        self._names: tuple[str, ...] = ()
        """What the queue from words looks for. With none, the page asks for them."""
        self._pupil: tuple[ModelInfo, str] | None = None
        """The model that waits for labels, and its index."""
        self._stop_finding = threading.Event()
        self.page = ReviewPage([kind.title for kind in KINDS])
        pages.addWidget(self.page)
        first, *others = KINDS
        self._commands = [
            add_command(menu, "&Review Suggestions", partial(self.review, first), first.key),
            # The page has a tab for each, so their shortcuts need no entries.
            *(add_command(pages.window(), k.title, partial(self.review, k), k.key) for k in others),
            add_command(menu, "Lear&n from the Labels", self.learn),
        ]
        self._connect_page()
        self._state.overview_changed.connect(self._enable)
        self._state.pass_jobs.changed.connect(self._enable)
        self._state.library_changed.connect(self.leave)
        self._state.query_changed.connect(self.leave)
        self._enable()

    def _connect_page(self) -> None:
        page = self.page
        page.back_button.clicked.connect(self.leave)
        page.tabs.idClicked.connect(lambda number: self.review(KINDS[number]))
        page.card.accept_button.clicked.connect(lambda: self._answer(self._accept))
        page.card.reject_button.clicked.connect(lambda: self._answer(self._reject))
        page.card.skip_button.clicked.connect(lambda: self._answer(self._skip))
        page.unskipped.connect(self._unskip)
        page.interlude.learn_button.clicked.connect(self.learn)
        page.learn_button.clicked.connect(self.learn)
        page.interlude.more_button.clicked.connect(self._look_again)
        page.form.named.connect(self._propose)
        self._undo.attach(page, page.undo_button)

    def review(self, kind: ReviewKind) -> None:
        self.stop()
        self._kind = kind
        self._pages.enter(self.page)
        queue = self._queues.get(kind)
        if queue and (queue.waiting or kind is not FROM_WORDS):
            self._show()
        else:
            self._look_again()

    def ask_for_names(self, model: ModelInfo, index: str) -> None:
        """Gather the labels that a model lacks, and train it at the end."""
        self._pupil = model, index
        self.review(FROM_WORDS)

    def _look_again(self) -> None:
        if self._kind in self._queues:
            self._undo.renew_visit(self.page)
        if self._kind is FROM_WORDS:
            self._names = ()
            self._queues.pop(FROM_WORDS, None)
            self._show()
        else:
            self._find()

    def _propose(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._find()

    def leave(self) -> None:
        self._pages.leave(self.page)
        if accepted := self._accepted():
            advice = "Labels > Learn from the Labels puts them to use in searches."
            self._state.informed.emit(f"{counted(accepted, 'label')} accepted. {advice}")
        self.stop()
        self._queues, self._visited, self._pictures = {}, [], {}
        self._names, self._pupil = (), None

    def stop(self) -> None:
        """Give up looking for suggestions."""
        self._stop_finding.set()
        for topic in ("suggestions", "suggestion-pictures"):
            self._state.reader.drop(topic)

    def learn(self) -> None:
        state, pupil = self._state, self._pupil
        if pupil is None and self._names:  # Labels made from words are about subjects.
            state.set_mode(SUBJECT)
        if pupil is None and (model := state.asked_model(state.index)):
            pupil = learner_for(model), state.index
        self._visited.clear()  # So that leaving does not advise what is being done.
        self.leave()
        if pupil:
            # Behind the edits, so that the last answers are learned too.
            state.edits.submit(lambda: None, lambda _: self._train(*pupil))

    def review_either(self) -> None:
        """Review proposals if some images surely lack a label, and doubtful labels otherwise."""
        if overview := self._state.overview:
            proposals, suspects, _ = KINDS
            has_unlabelled = sum(overview.labels.values()) < overview.status.images
            self.review(proposals if has_unlabelled else suspects)

    def _find(self) -> None:
        self._queues.pop(kind := self._kind, None)
        self._stop_finding = threading.Event()
        if library := self._state.library:
            # Not as a job: indexing may hold that lane for an hour.
            find = partial(kind.find, library.suggestions, self._names)
            work = partial(_find, find, self._state.edits.barrier(), self._stop_finding)
            self._state.reader.ask("suggestions", work, partial(self._keep_queue, kind))
        self._show()

    def _keep_queue(self, kind: ReviewKind, queue: Queue) -> None:
        self._queues[kind] = queue
        self._visited.append(queue)
        self._show()

    def _accepted(self) -> int:
        return sum(len(queue.accepted) for queue in self._visited)

    def _answer(self, answer: Callable[[AppLibrary, Queue, Suggestion], None]) -> None:
        library, queue = self._state.library, self._queues.get(self._kind)
        if library and queue and self._on_show:
            answer(library, queue, self._on_show)

    def _accept(self, library: AppLibrary, queue: Queue, suggestion: Suggestion) -> None:
        self._undo.perform(
            f"Accept {quoted([suggestion.label])}",
            partial(library.suggestions.accept, suggestion),
            partial(reversal, library),
            follow=partial(self._follow, self._kind, queue, queue.accepted, suggestion),
        )

    def _reject(self, library: AppLibrary, queue: Queue, suggestion: Suggestion) -> None:
        self._undo.perform_pair(
            f"Reject {quoted([suggestion.label])}",
            partial(library.suggestions.reject, suggestion),
            partial(library.suggestions.unreject, suggestion),
            follow=partial(self._follow, self._kind, queue, queue.rejected, suggestion),
        )

    def _skip(self, library: AppLibrary, queue: Queue, suggestion: Suggestion) -> None:
        follow = partial(self._follow, self._kind, queue, queue.skipped, suggestion)
        self._undo.note(f"Skip {quoted([suggestion.label])}", follow)
        follow(True)

    def _unskip(self) -> None:
        if (queue := self._queues.get(self._kind)) and queue.skipped:
            queue.move(queue.skipped[0], queue.waiting)
            self._show()

    def _follow(
        self,
        kind: ReviewKind,
        queue: Queue,
        pile: list[Suggestion],
        answered: Suggestion,
        applied: bool,
    ) -> None:
        """An answer that is undone comes back on show, if its queue is still here."""
        if self._queues.get(kind) is queue:
            queue.move(answered, pile if applied else queue.waiting)
            self._kind = kind
            self._show()

    def _show(self) -> None:
        queue, self._on_show = self._queues.get(self._kind), None
        self.page.tabs.button(KINDS.index(self._kind)).setChecked(True)
        if queue:
            self._load_pictures(queue)
        self.page.show_count(*((len(queue.waiting), queue.total()) if queue else (0, 0)))
        self.page.learn_button.setVisible(bool(queue and queue.waiting and self._accepted()))
        if self._kind is FROM_WORDS and not self._names:
            self.page.form.explain(for_training=self._pupil is not None)
            self.page.turn_to(self.page.form)
        elif not queue or not queue.waiting:
            self._show_interlude(queue)
        elif shown := self._pictures.get(first := queue.waiting[0]):
            self._on_show = first
            self.page.card.show_suggestion(first, shown.path, shown.picture, shown.examples)
            self.page.turn_to(self.page.card)

    def _show_interlude(self, queue: Queue | None) -> None:
        part, can_learn = self.page.interlude, self._accepted() > 0
        ways_on = [part.learn_button, part.leave_button] if can_learn else [part.leave_button]
        part.more_button.setText("Change the names" if self._kind is FROM_WORDS else "Look again")
        part.more_button.setAccessibleName(part.more_button.text())
        if self._kind is FROM_WORDS:
            ways_on.append(part.more_button)
        if queue is None:
            part.show_state("search", "Looking through your library", self._kind.while_busy, [])
        elif queue.advice:
            part.show_state("tag", "No suggestions yet", queue.advice, ways_on)
        elif not queue.total():
            part.show_state("tick", *self._kind.when_empty, ways_on)
        else:
            gain = (
                "\nSearches improve once they have learned from your labels." if can_learn else ""
            )
            ways_on.append(part.more_button)
            part.show_state("tick", "All reviewed", f"{queue.summary()}.{gain}", ways_on)
        self.page.turn_to(part)

    def _load_pictures(self, queue: Queue) -> None:
        """Stay two ahead of the user, and drop the suggestions that cannot be shown."""
        queue.waiting[:] = [each for each in queue.waiting if self._pictures.get(each, True)]
        wanted = queue.waiting[:3]
        self._pictures = {each: held for each, held in self._pictures.items() if each in wanted}
        missing = [each for each in wanted if each not in self._pictures]
        if missing and (library := self._state.library):
            work = partial(read_pictures, library, missing[0])
            self._state.reader.ask("suggestion-pictures", work, partial(self._keep, missing[0]))

    def _keep(self, suggestion: Suggestion, pictures: Pictures | None) -> None:
        self._pictures[suggestion] = pictures
        self._show()

    def _enable(self) -> None:
        for command in self._commands:
            command.setEnabled(self._state.model is not None)
        self.page.form.show_readiness(*_readiness(self._state))


def _readiness(state: AppState) -> tuple[str, bool, bool]:
    """A note on the subject index, whether it is off, and whether it can propose images."""
    if state.subjects is None and not state.pass_jobs.pending:
        return "Names are matched to pictures by search by subject, which is off.", True, False
    if not (state.overview and state.subjects and state.model_of(SUBJECT)):
        return "Images can be proposed as soon as the first are described.", False, False
    covered, total = state.subjects.images, state.overview.status.images
    note = f"Proposals come from the {covered:,} of {total:,} images that are described so far."
    return note if covered < total else "", False, True


def _find(
    find: Callable[[ProgressCallback], list[Suggestion]],
    await_edits: Callable[[], None],
    stop: threading.Event,
) -> Queue:
    def check(progress: Progress) -> None:
        if stop.is_set():
            raise Cancelled

    await_edits()
    found = or_reason(find, check)
    return Queue([], found) if isinstance(found, str) else Queue(list(found))
