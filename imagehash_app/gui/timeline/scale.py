"""Where each month lies on the scrubber. A "top" is a height on the grid's sheet, and a "place"
is one on the scrubber."""

import numpy as np

_LEAST_SPAN = 4
_SPARED_SHARE = 0.5
"""Of the scrubber's length, at most this much is shared out equally."""
_SNAP = 12


class Scale:
    """Months are as long as their part of the sheet, but each has some room to be pointed at."""

    def __init__(self, tops: np.ndarray, sheet_height: int, length: int) -> None:
        self._tops = np.append(tops, sheet_height)
        least = min(_LEAST_SPAN, _SPARED_SHARE * length / max(len(tops), 1))
        shared = self._tops / max(sheet_height, 1) * (length - least * len(tops))
        self._places = shared + least * np.arange(len(self._tops))

    def top_of(self, month: int) -> int:
        return int(self._tops[month])

    def month_at_top(self, top: int) -> int:
        """Of months that share a line, the first."""
        starts = self._tops[:-1]
        last = max(int(starts.searchsorted(top, "right")) - 1, 0)
        return int(starts.searchsorted(starts[last]))

    def place_of(self, top: int) -> float:
        month = self.month_at_top(top)
        if top <= self._tops[month]:
            return float(self._places[month])
        return float(np.interp(top, self._tops, self._places))

    def aim(self, place: int) -> tuple[int, int]:
        """The month at a place, and the top to show. Near a month's beginning, it is that."""
        month = max(int(self._places[:-1].searchsorted(place + 0.5, "right")) - 1, 0)
        if place - self._places[month] < _SNAP:
            return month, self.top_of(month)
        return month, round(float(np.interp(place, self._places, self._tops)))

    def ticks(self, pitch: int) -> list[int]:
        """The months' beginnings, as far as they can be told apart."""
        ticks: list[int] = []
        for place in self._places[:-1].round().astype(int).tolist():
            if not ticks or place - ticks[-1] >= pitch:
                ticks.append(place)
        return ticks

    def labels(self, months: np.ndarray, line_height: int) -> list[tuple[int, str]]:
        """Places and texts that keep clear of each other. Years come first, the longest before
        the others. Months are named only where most of them have room."""
        places = self._places.round().astype(int)
        years, firsts = np.unique(months.astype("datetime64[Y]"), return_index=True)
        years, firsts = years[np.argsort(firsts)], np.sort(firsts)
        spans = np.diff(places[firsts], append=places[-1])
        wanted = [(firsts[n], str(years[n])) for n in (0, *np.argsort(-spans, kind="stable"))]
        if len(months) * line_height < 1.5 * places[-1]:
            wanted += [(n, f"{month:%b}") for n, month in enumerate(months.tolist())]
        labels: list[tuple[int, str]] = []
        for month, text in wanted:
            if all(abs(places[month] - taken) >= line_height for taken, _ in labels):
                labels.append((int(places[month]), text))
        return labels
