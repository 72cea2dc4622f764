"""Shows what a sentence was taken to mean, helps to finish it, and offers to loosen it."""

from functools import partial

from PySide6.QtCore import QObject

from imagehash_app.gui.filters.scope import filters_of
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.search.chips import ChipRow, chip_of
from imagehash_app.gui.search.suggestions import SuggestionList
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import shortened
from imagehash_app.library.search.conditions import Condition, all_of
from imagehash_app.library.search.sentences.parser import Term
from imagehash_app.library.search.sentences.suggestions import Completion
from imagehash_app.text import folded


class SentenceController(QObject):
    def __init__(self, state: AppState, header: Header, grid: Grid) -> None:
        super().__init__(state)
        self._state, self._header, self._grid = state, header, grid
        self.chips, self.suggestions = ChipRow(), SuggestionList(header.box)
        header.under_box.addWidget(self.chips)
        self.chips.removed.connect(self._remove)
        self.chips.reread.connect(self._reread)
        self.suggestions.taken.connect(self._take)
        header.box.textEdited.connect(self._complete)
        grid.remedy.clicked.connect(self._remove_culprit)
        state.results_changed.connect(self._show)

    def _show(self) -> None:
        """Plain words alone need no chip: the title has them."""
        state, results = self._state, self._state.results
        terms = results.sentence.terms
        terms = terms if len(terms) > 1 or any(t.readings or t.negated for t in terms) else ()
        filters = filters_of(state.condition_in_effect).required
        self.chips.show_chips([*map(chip_of, terms), *map(chip_of, filters)], self._header.box)
        self._header.title.setVisible(not terms or state.search.query is not None)
        culprit = results.culprit and shortened(chip_of(results.culprit).title)
        self._grid.offer_remedy(f"Leave out “{culprit}”" if culprit else "")

    def _remove_culprit(self) -> None:
        if culprit := self._state.results.culprit:
            self._grid.setFocus()
            self._remove(culprit)

    def _remove(self, source: Term | Condition) -> None:
        state = self._state
        if isinstance(source, Term):
            state.set_words(state.results.sentence.without(source))
        else:
            state.set_condition(
                all_of(*(p for p in state.search.condition.required if p != source))
            )

    def _reread(self, term: Term, field: str | None) -> None:
        self._state.set_words(self._state.results.sentence.reading_as(term, field))

    def _complete(self, typed: str) -> None:
        if library := self._state.library:
            work = partial(library.searcher.complete, typed)
            self._state.reader.ask("completions", work, partial(self._suggest, typed))

    def _suggest(self, typed: str, found: list[Completion]) -> None:
        is_finished = [folded(each.sentence) for each in found] == [folded(typed)]
        is_outdated = typed != self._header.box.text()
        self.suggestions.show_completions([] if is_finished or is_outdated else found)

    def _take(self, sentence: str) -> None:
        self._header.box.show_words(sentence)
        self._state.set_words(sentence)
