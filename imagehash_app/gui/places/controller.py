"""The Places page: countries and towns as pictures, each of which opens its images."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFrame

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.shell.workspace import BrowsePage
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import Text, column, row
from imagehash_app.gui.widgets.covers import Cover, CoverList
from imagehash_app.gui.wording import counted
from imagehash_app.library.places.places import Visited
from imagehash_app.library.search.conditions import where

_NONE = "No picture here says where it was taken. Phones note that when location is turned on."


class PlacesController(QObject):
    def __init__(self, state: AppState, workspace: BrowsePage, loader: TileLoader) -> None:
        super().__init__(state)
        self._state = state
        self.page, self.covers = QFrame(), CoverList("Places", loader)
        self.summary = Text(kind="muted", wrap=True)
        self.page.setObjectName("coverPage")
        self.page.setFocusProxy(self.covers)
        heading = row(column(Text("Places", "hero"), self.summary), margins=(7, 0, 16, 4))
        column(heading, self.covers, on=self.page, margins=(12, 12, 0, 0))
        workspace.add_view(self.page, "Places", "place")
        workspace.views.currentChanged.connect(self._fetch)
        state.overview_changed.connect(self._fetch)
        self.covers.opened.connect(self._open)

    def _fetch(self) -> None:
        if (library := self._state.library) and not self.page.isHidden():
            self._state.reader.ask("places", library.places.countries, self._show)

    def _show(self, countries: list[Visited]) -> None:
        self.covers.show_covers(list(_covers(countries, self._state.noun)))
        towns, named = sum(len(c.towns) for c in countries), sum(bool(c.name) for c in countries)
        found = f"{counted(towns, 'town')} in {named:,} {'country' if named == 1 else 'countries'}"
        self.summary.setText(found if countries else _NONE)

    def _open(self, value: str) -> None:
        browsing = replace(self._state.search, query=None, marks=(), words="")
        self._state.restore(replace(browsing, condition=where(place=value)))


def _covers(countries: list[Visited], noun: str) -> Iterator[Cover]:
    def cover(place: Visited, within: str = "") -> Cover:
        note = " · ".join(filter(None, [counted(place.images, noun), within]))
        return Cover(place.name, note, place.cover_id, place.value)

    if named := [cover(country) for country in countries if country.name]:
        yield from (Cover("Countries"), *named)
    towns = [(town, country.name) for country in countries for town in country.towns]
    if towns:
        yield Cover("Towns")
        yield from (cover(*each) for each in sorted(towns, key=lambda each: -each[0].images))
