"""An open video: its packets and frames, at the times that a player shows."""

from __future__ import annotations

import errno
import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, dropwhile
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, NoReturn

from imagehash_app.errors import UnreadableImage

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer

MAX_PIXELS = 40_000_000
DAMAGED = "The video is damaged, or was not finished: no frame of it can be read."
_NO_VIDEO = "The file is not an MP4, MOV, MKV, WebM, AVI, MTS, MPEG, WMV, DV or FLV video."
# No playlist, script or list of pictures is among these, and every protocol is refused.
_CONTAINER_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,dv,flv",
    "protocol_whitelist": "none",
    "enable_drefs": "0",
}
_DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS), "threads": "1"}
_FIRST_BOXES = (b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
# Matroska, MPEG's program and elementary streams, ASF, FLV and DV.
_STARTS = (b"\x1aE\xdf\xa3", b"\0\0\1\xba", b"\0\0\1\xb3", b"0&\xb2u", b"FLV\1", b"\x1f\7\0")
_PICTURE_BRANDS = (b"hei", b"hev", b"mif", b"msf", b"avi", b"crx", b"jp2", b"jxl")


class Timed(NamedTuple):
    time: float
    frame: VideoFrame


def is_video(file: BinaryIO) -> bool:
    """Whether the file starts like one of the containers, which may still hold only sound."""
    file.seek(0)
    head = file.read(6 * 192)  # Each packet of a transport stream starts with a G.
    file.seek(0)
    if head[4:8] == b"ftyp":
        return head[8:11] not in _PICTURE_BRANDS
    return (
        head[4:8] in _FIRST_BOXES
        or head.startswith(_STARTS)
        or (head[:4], head[8:12]) == (b"RIFF", b"AVI ")
        or any(head[at::size][:5] == b"GGGGG" for size in (188, 192) for at in range(size))
    )


def whole_milliseconds(seconds: float) -> float:
    """Rounded up, so that a frame's time is never within the frame, or the shot, before it."""
    return math.ceil(seconds * 1000 - 1e-4) / 1000


class Film:
    def __init__(self, container: InputContainer) -> None:
        self.container = container
        self.stream = _main_stream(container)
        self.codec = self.stream.codec_context
        self.codec.options = dict(_DECODER_OPTIONS)
        self.codec.thread_count = 1  # Each core has a worker of its own.
        self.origin = (container.start_time or 0) / 1e6
        # AVI has no times of display. FFmpeg works them out for the older codecs only.
        self.counts_frames = container.format.name == "avi" and self.codec.name in ("h264", "hevc")
        self._tick = float(self.stream.time_base or 0)
        self._due: deque[float] = deque()
        self._is_unread = True
        if container.start_time is None or container.format.name == "avi":
            first = next(self._video_packets(), None)
            self.origin += self.time_of(first) if first else 0

    def time_of(self, packet: Packet) -> float:
        return self._seconds(packet.dts if self.counts_frames or packet.pts is None else packet.pts)

    def packets(self, start: float) -> Iterator[Packet]:
        """From the last keyframe that is shown at or before ``start``, or else from the first."""
        self.forget()
        if not (self._is_unread and start <= 0):
            # A transport stream has no index, so a seek lands between its keyframes.
            for lead in (0, 1, 4, 16, 64, 256, 1024):
                if lead >= start or not self.seek(start - lead):
                    break
                packets = dropwhile(lambda packet: not packet.is_keyframe, self._video_packets())
                if (key := next(packets, None)) and self.time_of(key) <= start:
                    return chain([key], packets)
            self.rewind()
        return self._video_packets()

    def seek(self, time: float) -> bool:
        import av

        with suppress(av.FFmpegError):
            self.container.seek(round((time + self.origin) / self._tick), stream=self.stream)
            return True
        return False

    def rewind(self) -> None:
        self.seek(-2) or self.seek(0)  # The first frames are decoded before they are shown.

    def demux(self, *streams: VideoStream) -> Iterator[Packet]:
        """Of all streams, if none is given. Ends where the container stops making sense."""
        import av

        self._is_unread = False
        # PyAV raises IndexError at the end of a file in which a stream first appears midway.
        with suppress(av.FFmpegError, IndexError):
            yield from (packet for packet in self.container.demux(*streams) if packet.size)

    def decode(self, packet: Packet | None) -> list[Timed]:
        """The frames that are ready, or with None all the rest. A damaged packet gives none."""
        import av

        if packet and self.counts_frames:
            self._due.append(self.time_of(packet))
        try:
            frames = self.codec.decode(packet)
        except av.FFmpegError:
            return []
        if self.counts_frames:
            return [Timed(self._due.popleft(), frame) for frame in frames if self._due]
        return [Timed(self._seconds(each.pts), each) for each in frames if each.pts is not None]

    def frames(self, packets: Iterable[Packet]) -> Iterator[Timed]:
        for packet in chain(packets, [None]):
            yield from self.decode(packet)

    def forget(self) -> None:
        """Ready the decoder for a keyframe that does not follow its last packet."""
        self.codec.flush_buffers()
        self._due.clear()

    def skip_unreferenced(self, is_wanted: bool) -> None:
        """Pass over the frames that no other frame is built on."""
        self.codec.skip_frame = "NONREF" if is_wanted and not self.counts_frames else "DEFAULT"

    def _video_packets(self) -> Iterator[Packet]:
        return self.demux(self.stream)

    def _seconds(self, ticks: int | None) -> float:
        return whole_milliseconds((ticks or 0) * self._tick - self.origin)


@contextmanager
def opened(file: BinaryIO) -> Iterator[Film]:
    """Raises ``UnreadableImage`` for any fault of the content, and ``OSError`` if the file cannot
    be read."""
    import av

    if not is_video(file):
        raise UnreadableImage(_NO_VIDEO)
    try:
        with av.open(
            _Nameless(file),
            "r",
            options=_DECODER_OPTIONS,
            container_options=_CONTAINER_OPTIONS,
            metadata_errors="replace",
            io_open=_refuse_to_open,
        ) as container:
            yield Film(container)
    except av.FFmpegError as error:
        raise UnreadableImage(DAMAGED) from error


class _Nameless:
    """A file without its name, so that only its content picks the demuxer."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.read, self.tell = file.read, file.tell

    def seek(self, offset: int, whence: int) -> int:
        """An offset that makes no sense is the content's fault, and FFmpeg's to deal with."""
        try:
            return self._file.seek(offset, whence)
        except (ValueError, OSError) as error:
            if isinstance(error, OSError) and error.errno != errno.EINVAL:
                raise
            return -errno.EINVAL


def _refuse_to_open(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise UnreadableImage("The video refers to other files, which are not opened.")


def _main_stream(container: InputContainer) -> VideoStream:
    """The one that a player would show. Cover art and previews are stored as video too."""
    from av.stream import Disposition

    stills = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
    moving = [each for each in container.streams.video if not each.disposition & stills]
    if not moving:
        sound = "The file holds sound, but no video."
        raise UnreadableImage(sound if container.streams.audio else DAMAGED)
    if not (known := [each for each in moving if each.codec_context]):
        raise UnreadableImage("The video's codec is not supported.")
    stream = max(
        known,
        key=lambda s: (s.frames != 1, s.disposition & Disposition.default, s.width * s.height),
    )
    if not 0 < stream.width * stream.height <= MAX_PIXELS:  # FFmpeg forgets a size over the limit.
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise UnreadableImage(f"The video is damaged, or its frames are over {limit}.")
    return stream
