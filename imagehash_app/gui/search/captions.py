"""What the window says about the results: their title, their headings, or why there are none."""

from collections import Counter

import numpy as np

from imagehash_app.gui.filters.scope import count_conditions, scope_name
from imagehash_app.gui.grid.sections import Heading, Sections
from imagehash_app.gui.search.chips import chip_of
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import counted, shortened
from imagehash_app.library.search.search import Marks, Results
from imagehash_app.records import SUBJECT, Ranking

_LONGEST_TITLE = 120


def title(state: AppState) -> str:
    words = state.search.words
    words = f"“{words[:_LONGEST_TITLE]}…”" if len(words) > _LONGEST_TITLE else f"“{words}”"
    if state.search.query is None:
        return words if state.search.words else scope_name(state.search.condition) or "All images"
    if state.search.words:
        return f"Picture + {words}"
    return f"Similar to {state.search.query.name}"


def subtitle(state: AppState, results: Results) -> str:
    filters, ranking = state.condition_in_effect, results.ranking
    noun = f"matching {state.noun}" if count_conditions(filters) else state.noun
    found = counted(len(results.ids), noun)
    if results.listing or not state.is_ranking:
        return found
    if ranking is None:
        return ""
    if state.search.words:
        found = _matches(ranking.good, "good " if state.model_of(SUBJECT) else "")
    found += f" in {shortened(scope)}" if (scope := scope_name(filters)) else ""
    order = "" if state.search.words else "most alike first"
    return ", ".join(filter(None, [found, _refinement(state.search.marks) or order]))


def coverage_note(state: AppState, ranking: Ranking | None) -> str:
    """With search by subject off, words mean names, and those are searched in every image."""
    if ranking is None or (state.search.words and state.subjects is None):
        return ""
    coverage = ranking.coverage
    searched = f"Searched {coverage.images:,} of {counted(coverage.total, state.noun)}"
    by_name = state.search.words and not (state.search.query or state.search.marks)
    rest = ", and the rest only by name" if by_name else "; the rest are not described yet"
    return searched + rest if coverage.is_partial else ""


def sections(results: Results, by_date: bool) -> Sections | None:
    """Good matches above, weaker ones below. A grid of good matches alone needs no heading."""
    ranking, count = results.ranking, len(results.ids)
    if ranking is None or ranking.scores is None or (good := ranking.good) == count:
        return None
    if not good:
        nothing = Heading("No good match", "These are only the nearest")
        return Sections(np.array([0]), lambda _: nothing)
    headings = (
        Heading("Good matches", f"{good:,}, newest first" if by_date else f"{good:,}"),
        Heading("Weaker matches", "The next nearest"),
    )
    return Sections(np.array([0, good]), headings.__getitem__)


def placeholder(state: AppState) -> tuple[str, str]:
    if state.overview is None:
        return "", ""
    if state.awaits_subjects:
        return _before_subjects(state, state.overview.status.subjects_paused)
    if state.search.query and state.overview.status.images and not state.model:
        if state.jobs.pending:
            return "Almost ready", "Results appear as soon as the first images are indexed."
        return "Indexing is not finished", "Choose File > Rescan Folders to finish it."
    if state.search.words and (culprit := state.results.culprit):
        wanted = shortened(chip_of(culprit).title)
        return f"“{wanted}” leaves nothing to show", "The rest of the search has matches."
    filters = state.condition_in_effect
    if count_conditions(filters) == 1 and filters.value("max_distance") is not None:
        within = f"Nothing is that alike (within {counted(filters.value('max_distance'), 'bit')})"
        return within, "Allow more difference in the filters (Ctrl+L), or clear them."
    if count_conditions(filters):
        wider = ", or choose All images" if scope_name(filters) else ""
        what = "the words and the filters" if state.search.words else "the filters"
        return f"No images match {what}", f"Loosen or clear the filters (Ctrl+L){wider}."
    if state.search.words:
        wider = " Choose All images to search the whole library." if scope_name(filters) else ""
        return "No good match", f"No name, folder, label or caption has these words.{wider}"
    return _with_nothing_asked(state)


def before_flaws(is_checking: bool) -> tuple[str, str]:
    if is_checking:
        return "Checking the pictures", "Each is checked once. Results appear when that is done."
    return "Not all pictures are checked yet", "To go on, clear the search and ask again."


def _with_nothing_asked(state: AppState) -> tuple[str, str]:
    filters = state.search.condition
    if filters.value("collection"):
        return "This collection is empty", "Choose All images, and drag some onto its name."
    if scope_name(filters):
        return "No images here", "Choose All images to see the whole library."
    if state.jobs.pending:
        return "Getting your library ready", "Images appear here as they are indexed."
    if state.overview and (waiting := state.overview.videos_waiting):
        videos = counted(waiting, "video")
        return f"No photos here, only {videos}", "Turn on File > Look Inside > Index Videos."
    return "No images yet", "Drop a folder of photos here, or choose File > Rescan Folders."


def _before_subjects(state: AppState, is_paused: bool) -> tuple[str, str]:
    if state.pass_jobs.pending or (state.subjects and not is_paused):
        return "Almost ready", "Results appear as soon as the first images are described."
    if state.subjects:
        return "No image is described yet", "Describing is paused. Resume it in the status bar."
    return "Search by subject is off", "Turn it on above, or choose Looks alike."


def _matches(count: int, kind: str) -> str:
    return f"{count:,} {kind}match{'es' if count > 1 else ''}" if count else "No good match"


def _refinement(marks: Marks) -> str:
    if not marks:
        return ""
    counts = Counter("good" if mark.good else "bad" for mark in marks)
    kinds = [kind for kind in ("good", "bad") if counts[kind]]
    phrase = " and ".join(f"{counts[kind]} {kind}" for kind in kinds)
    return f"refined by {phrase} example{'s' if counts[kinds[-1]] > 1 else ''}"
