"""Sums up where a library's pictures were taken."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from imagehash_app.imaging.metadata.gazetteer import country_names
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import Place
from imagehash_app.store import places


@dataclass(frozen=True)
class Visited:
    """A country with its towns, or a town. ``value`` finds its images in the field "place"."""

    name: str
    value: str
    images: int
    cover_id: int
    towns: tuple["Visited", ...] = ()


class Places:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def countries(self) -> list[Visited]:
        """The most photographed come first, and so do their towns."""
        with self._store.read() as db:
            known, counts = places.by_id(db), places.shown_counts(db)
        found: dict[str, dict[tuple[str, str], list[tuple[int, int]]]]
        found = defaultdict(lambda: defaultdict(list))
        for id_, tally in counts.items():
            found[known[id_].country][known[id_].town, known[id_].region].append(tally)
        return _largest_first(_country(code, towns) for code, towns in found.items())


def title_of(place: Place) -> str:
    """As in "Lyon, Auvergne-Rhône-Alpes, France"."""
    parts = (place.town, place.region, *country_names(place.country)[:1])
    return ", ".join(dict.fromkeys(filter(None, parts)))


def _country(code: str, tallies: dict[tuple[str, str], list[tuple[int, int]]]) -> Visited:
    """A tally is a count of images, and one of them."""
    name = next(iter(country_names(code)), "")
    towns = _largest_first(
        Visited(town, f"{town}, {region}, {code}", sum(n for n, _ in each), max(each)[1])
        for (town, region), each in tallies.items()
    )
    images = sum(town.images for town in towns)
    return Visited(name, name, images, towns[0].cover_id, tuple(t for t in towns if t.name))


def _largest_first(found: Iterable[Visited]) -> list[Visited]:
    return sorted(found, key=lambda each: (-each.images, each.name))
