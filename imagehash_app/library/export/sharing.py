"""Smaller JPEG copies to give away. Each is made anew from the pixels, so that it says nothing
but its date and, if that is wanted, its position."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.imaging.file_system import cause_of, native, portable_name, real_path
from imagehash_app.library.drafts import draft_in, rename_new
from imagehash_app.library.export.file_copies import (
    CopyReport,
    numbered_names,
    require_destination,
    with_suffix,
)
from imagehash_app.library.images.images import Images
from imagehash_app.library.locations import PathLike
from imagehash_app.library.paths import as_path
from imagehash_app.library.workers.pictures import CHANGED, read_picture
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress
from imagehash_app.records import ImageInfo, Position, Skipped
from imagehash_app.store import folders

_QUALITY = 85
_SRGB = 1
_ZIP_TIMES = datetime(1980, 1, 1), datetime(2107, 1, 1)
_VIDEO = "It is a video, and only pictures are made smaller. Copy to Folder copies it as it is."

_Copies = Iterator[tuple[ImageInfo, bytes]]


@dataclass(frozen=True)
class ShareOptions:
    """A picture that is smaller than ``longest_side`` keeps its size."""

    longest_side: int = 2048
    keep_position: bool = False
    as_zip: bool = False


class Sharing:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def share(
        self,
        ids: Sequence[int],
        folder: PathLike,
        options: ShareOptions,
        progress: ProgressCallback = ignore_progress,
    ) -> tuple[Path, CopyReport]:
        """Returns the folder or the new ZIP file in it. A picture that cannot be read is reported,
        and the rest go on. No file is ever replaced."""
        require_destination(folder := Path(folder).absolute())
        self._require_outside(folder)
        report = CopyReport()
        copies = self._copies(ids, options, report, progress)
        try:
            write = _write_zip if options.as_zip else _write_files
            return write(copies, folder, report), report
        except OSError as error:
            raise InvalidRequest(f"{folder} cannot be written to: {cause_of(error)}.") from error

    def _require_outside(self, folder: Path) -> None:
        """The disk is asked, since a folder may have several names."""
        with self._workspace.store.read() as db:
            roots = [as_path(root.path) for root in folders.roots(db)]
        real = Path(real_path(folder))
        above = {folder, *folder.parents, real, *real.parents}
        for root in roots:
            with suppress(OSError):  # One that is offline does not hold the folder.
                if any(os.path.samefile(native(root), native(each)) for each in above):
                    raise InvalidRequest(
                        f"{folder} is among the library's folders, where nothing is written. "
                        f"Choose a folder outside {root}."
                    )

    def _copies(
        self,
        ids: Sequence[int],
        options: ShareOptions,
        report: CopyReport,
        progress: ProgressCallback,
    ) -> _Copies:
        for done, image in enumerate(Images(self._workspace).each(ids)):
            progress(Progress("Making smaller copies", done, len(ids)))
            try:
                yield image, self._jpeg(image, options)
            except UnreadableImage as error:
                report.failed.append(Skipped(image.path, str(error)))

    def _jpeg(self, image: ImageInfo, options: ShareOptions) -> bytes:
        if image.duration is not None:
            raise UnreadableImage(_VIDEO)
        pixels, digest = self._workspace.decode(read_picture, image.path, options.longest_side)
        if digest != image.digest:  # It may now be a picture that the user has not seen.
            raise UnreadableImage(CHANGED)
        exif = _exif(image, options.keep_position)
        pixels.save(jpeg := io.BytesIO(), "JPEG", quality=_QUALITY, exif=exif)
        return jpeg.getvalue()


def _exif(image: ImageInfo, keep_position: bool) -> Image.Exif:
    exif = Image.Exif()
    tags = exif.get_ifd(IFD.Exif)
    tags[Base.ColorSpace] = _SRGB
    if image.date_source != "mtime":
        tags[Base.DateTimeOriginal] = image.date.isoformat(" ", "seconds").replace("-", ":")
    if keep_position and image.position:
        exif.get_ifd(IFD.GPSInfo).update(_gps(image.position))
    return exif


def _gps(position: Position) -> dict[int, object]:
    def sexagesimal(angle: float) -> tuple[float, float, float]:
        minutes, seconds = divmod(abs(angle) * 3600, 60)
        return *divmod(minutes, 60), round(seconds, 3)

    north, east = position
    return {
        GPS.GPSVersionID: b"\2\3\0\0",
        GPS.GPSLatitudeRef: "NS"[north < 0],
        GPS.GPSLatitude: sexagesimal(north),
        GPS.GPSLongitudeRef: "EW"[east < 0],
        GPS.GPSLongitude: sexagesimal(east),
    }


def _name_of(image: ImageInfo) -> str:
    """One that the receiver's system can hold, whichever that is."""
    return portable_name(with_suffix(image.path, ".jpg").encode(errors="replace").decode())


def _write_files(copies: _Copies, folder: Path, report: CopyReport) -> Path:
    for image, jpeg in copies:
        with draft_in(folder) as draft:
            draft.write_bytes(jpeg)
            name = _name_of(image)
            report.renamed += _publish(draft, folder / name).name != name
        report.copied += 1
    return folder


def _write_zip(copies: _Copies, folder: Path, report: CopyReport) -> Path:
    """Not compressed again. With nothing to hold, none is made."""
    taken: set[str] = set()
    with draft_in(folder) as draft:
        with ZipFile(draft, "x") as archive:
            for image, jpeg in copies:
                names = numbered_names(Path(wanted := _name_of(image)))
                name = next(each for each in names if each.casefold() not in taken)
                taken.add(name.casefold())
                when = sorted([image.date, *_ZIP_TIMES])[1]
                entry = ZipInfo(name, when.timetuple()[:6])
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, jpeg)
                report.copied += 1
                report.renamed += name != wanted
        return _publish(draft, folder / f"Photos {date.today()}.zip") if taken else folder


def _publish(draft: Path, wanted: Path) -> Path:
    """Under the first name that is free."""
    for target in map(wanted.with_name, numbered_names(wanted)):
        with suppress(FileExistsError):
            rename_new(draft, native(target))
            return target
    raise AssertionError("The names never run out.")
