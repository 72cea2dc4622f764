"""Summarises the frames of a segment of film, decoding no more of it than may hold something new.

A frame needs all those before it back to a keyframe, and to decode them all in high definition
takes a third of the time that they play. So a costly group of frames is left as soon as the next
keyframe, or the pace of the picture, says that the rest holds nothing, and no packet's size
betrays a cut.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from imagehash_app.imaging.video.film import Film, Timed
from imagehash_app.imaging.video.frame_summary import FrameSummary, Summariser

if TYPE_CHECKING:
    from av import Packet

# In seconds.
MAX_GAP = 5.0
"""Between two summaries, and between two stored frames."""
SEAM = 1.5
"""A segment's first stored frame comes this soon, so that gaps hold across segments too."""
STEP = 0.095
"""Between the closest summaries."""
UNSEEN = 1.05
"""A picture may move as it likes for this long before a keyframe."""

# Seconds of one core, roughly, as measured on H.264.
_COST_OF_A_BYTE, _COST_OF_A_PIXEL = 1.2e-7, 6e-10
_AFFORDABLE = 0.04
"""A group that takes no more than this share of its playing time is decoded whole."""
_MOST_PACKETS, _MOST_BYTES = 1200, 48 << 20
_FORESEEN = 1.3
"""The distance from a summary to which an unseen frame may be expected to move."""
_JUMP = 1.7
_NEIGHBOURS = 8
_SMOOTHED_PIXELS = 900_000
"""Larger frames are shrunk so much that the decoder need not smooth the edges of their blocks."""


@dataclass(frozen=True)
class _Group:
    """Packets up to the next keyframe, or as many as may be held. ``ahead`` is that keyframe."""

    packets: list[Packet]
    ahead: Packet | None
    is_last: bool = False


def skim(film: Film, scout: Film, start: float, end: float) -> Iterator[FrameSummary]:
    """In order of time. ``scout`` is the same file, whose decoder looks at keyframes ahead."""
    if film.stream.width * film.stream.height > _SMOOTHED_PIXELS and film.codec.name == "h264":
        film.codec.options["skip_loop_filter"] = "all"
    latest = -np.inf
    for summary in _Skimmer(film, scout, start, end).summaries():
        if summary.time >= end:
            return
        if summary.time >= start and summary.time > latest:
            latest = summary.time
            yield summary


class _Skimmer:
    def __init__(self, film: Film, scout: Film, start: float, end: float) -> None:
        self._film, self._scout, self._start, self._end = film, scout, start, end
        self._summarise = Summariser()
        self._latest = -np.inf
        self._scouted: tuple[Packet, FrameSummary | None] | None = None

    def summaries(self) -> Iterator[FrameSummary]:
        for group in _groups(self._film.packets(self._start)):
            if self._film.time_of(group.packets[0]) >= self._end + UNSEEN:
                break
            if self._is_costly(group):
                yield from self._part_of(group)
            else:
                self._film.skip_unreferenced(False)
                for packet in group.packets:
                    yield from self._spaced(self._film.decode(packet))
        yield from self._spaced(self._film.decode(None))

    def _is_costly(self, group: _Group) -> bool:
        length = self._end_of(group) - self._film.time_of(group.packets[0])
        pixels = self._film.stream.width * self._film.stream.height * len(group.packets)
        size = sum(packet.size for packet in group.packets)
        cost = size * _COST_OF_A_BYTE + pixels * _COST_OF_A_PIXEL
        return cost > _AFFORDABLE * length

    def _end_of(self, group: _Group) -> float:
        last = [group.ahead] if group.ahead else group.packets[-_NEIGHBOURS:]
        return max(map(self._film.time_of, last))

    def _part_of(self, group: _Group) -> Iterator[FrameSummary]:
        film, packets = self._film, group.packets
        film.skip_unreferenced(True)
        if group.ahead and film.time_of(group.ahead) - self._latest <= UNSEEN / 2:
            yield from self._leave()  # Keyframes come so thick that some will do.
            return
        cuts = _likely_cuts(packets)
        key = self._keyframe(packets[0]) if packets[0].is_keyframe else None
        if key and not cuts and self._is_enough(key, key, group):
            yield from self._leave()
            self._latest = key.time
            yield key
            return
        seen_to = film.time_of(packets[cuts[-1]]) if cuts else -np.inf
        opening = key
        for summary in (each for packet in packets for each in self._spaced(film.decode(packet))):
            yield summary
            if opening is None or summary.time < max(opening.time, seen_to):
                continue
            if opening.time < max(seen_to, self._start):
                opening = summary
            if self._is_enough(opening, summary, group):
                yield from self._leave()
                return

    def _is_enough(self, opening: FrameSummary, latest: FrameSummary, group: _Group) -> bool:
        """Whether the rest of a group can go unseen. Its last shot began at ``opening``."""
        if not (group.ahead or group.is_last):
            return False
        ahead_time = self._end_of(group)
        if latest.time < self._start:
            return not group.is_last and ahead_time <= min(self._start + UNSEEN, self._end - STEP)
        left = ahead_time - latest.time
        if left <= UNSEEN:
            return True
        if min(ahead_time, self._end + SEAM) - latest.time > MAX_GAP:
            return False
        ahead = group.ahead and self._keyframe(group.ahead)
        if ahead and latest.distance(ahead) <= 2 * _FORESEEN:
            return True
        # The keyframe opens another shot, or this one moves fast.
        if (watched := latest.time - opening.time) < max(left / 4, 0.5):
            return False
        return opening.distance(latest) * left / watched <= _FORESEEN

    def _leave(self) -> Iterator[FrameSummary]:
        yield from self._spaced(self._film.decode(None))
        self._film.forget()

    def _keyframe(self, packet: Packet) -> FrameSummary | None:
        """None if it cannot be decoded alone."""
        if self._scouted is None or self._scouted[0] is not packet:
            self._scout.forget()
            timed = next(self._scout.frames([packet]), None)
            self._scouted = packet, timed and self._summarise(timed)
        return self._scouted[1]

    def _spaced(self, frames: list[Timed]) -> Iterator[FrameSummary]:
        for timed in frames:
            if timed.time >= max(self._start, self._latest + STEP):
                self._latest = timed.time
                yield self._summarise(timed)


def _groups(packets: Iterable[Packet]) -> Iterator[_Group]:
    held: list[Packet] = []
    size = 0
    for packet in packets:
        if held and (packet.is_keyframe or len(held) >= _MOST_PACKETS or size >= _MOST_BYTES):
            yield _Group(held, packet if packet.is_keyframe else None)
            held, size = [], 0
        held.append(packet)
        size += packet.size
    if held:
        yield _Group(held, None, is_last=True)


def _likely_cuts(packets: list[Packet]) -> list[int]:
    """The places of packets much larger than those around them, as one that starts a shot is."""
    sizes = np.array([packet.size for packet in packets[1:]])
    if len(sizes) <= _NEIGHBOURS:
        return []
    width = min(len(sizes), 2 * _NEIGHBOURS + 1)
    windows = np.sort(np.lib.stride_tricks.sliding_window_view(sizes, width), axis=1)
    nearest = (np.arange(len(sizes)) - _NEIGHBOURS).clip(0, len(windows) - 1)
    # The third largest is an ordinary reference frame, even beside two cuts.
    is_jump = (sizes > _JUMP * windows[nearest, -3]) & (sizes > packets[0].size / 8)
    return (np.flatnonzero(is_jump) + 1).tolist()
