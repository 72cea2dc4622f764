"""Numbers and names, as the window words them."""

import html
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLocale

from imagehash_app.records import ImageInfo, IndexReport
from imagehash_app.user_folders import damaged_copies

IS_GONE = "has been moved or deleted, or its drive is not connected"
# A newline in a name is shown as "␊", and does not start a line.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x20)}
_NO_REVERSAL = dict.fromkeys((*range(0x202A, 0x202F), *range(0x2066, 0x206A)), "\ufffd")
_NO_REVERSAL |= dict.fromkeys((0x061C, 0x200E, 0x200F), "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def clock(seconds: float, is_length: bool = False) -> str:
    """As a player shows it. No video is said to be 0:00 long."""
    minutes, rest = divmod(max(int(seconds + 0.001), int(is_length)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def noun_for(infos: Sequence[ImageInfo]) -> str:
    return "image" if all(info.duration is None for info in infos) else "item"


def video_note(info: ImageInfo, is_found: bool = False) -> str:
    """Empty for a picture."""
    if info.duration is None:
        return ""
    length = clock(info.duration, is_length=True)
    if is_found:
        return f"Video, found at {clock(info.time or 0)} of {length}"
    return f"Video, {length} long"


def changes(report: IndexReport, noun: str = "image") -> str:
    """Empty if nothing changed."""
    counts = {"added": report.added, "changed": report.changed, "removed": report.removed}
    news = [f"{counted(count, noun)} {verb}" for verb, count in counts.items() if count]
    if report.skipped:
        news.append(f"{counted(report.skipped, 'file')} could not be read")
    news += [f"“{file_name(path)}” vanished while it was being indexed" for path in report.vanished]
    return f"{', '.join(news)}." if news else ""


def vanishing(folders: Sequence[Path]) -> str:
    others = f" and {counted(len(folders) - 1, 'other folder')}" if len(folders) > 1 else ""
    return (
        f"“{folder_name(folders[0])}”{others} vanished during indexing, so some files were not "
        "read. Connect the drive, and choose File > Rescan Folders."
    )


def as_text(text: str) -> str:
    """Qt cannot take the stray bytes of a name that is not UTF-8, and would obey the characters
    that reverse the direction of text."""
    return text.encode(errors="surrogateescape").decode(errors="replace").translate(_NO_REVERSAL)


def display_name(path: Path) -> str:
    """The path as one line that Qt can show. It may lose bytes: never open a file by it."""
    return as_text(os.fsencode(path).decode(errors="replace")).translate(_CONTROL_PICTURES)


def breakable(text: str, letters: int) -> str:
    """Let a line end after so many letters of a long name, with a space of no width."""
    return re.sub(rf"[^\s/]{{{letters}}}(?=[^\s/])", "\\g<0>\u200b", text)


def shortened(name: str, letters: int = 24) -> str:
    """For a name inside a sentence that wraps."""
    return name if len(name) <= letters else f"{name[: letters - 1].rstrip()}…"


def size_text(size: int) -> str:
    return QLocale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def file_name(path: Path) -> str:
    """The last part of a path. The top of a drive has none, and is shown whole."""
    return display_name(Path(path.name) if path.name else path)


def folder_name(folder: Path) -> str:
    home = Path.home()
    return display_name("~" / folder.relative_to(home) if home in folder.parents else folder)


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so always give it markup, escaped."""
    return f"<p style='white-space:pre'>{html.escape(as_text(text))}</p>"


def time_left(seconds: float) -> str:
    if seconds <= 55:
        return f"about {max(5, 5 * math.ceil(seconds / 5))} seconds left"
    if seconds < 90 * 60:
        return f"about {counted(max(1, round(seconds / 60)), 'minute')} left"
    return f"about {counted(round(seconds / 3600), 'hour')} left"


def about_damaged_copy(library: Path, fate: str) -> str:
    """A sentence to add to a question, if a damaged library was once set aside."""
    return f" The damaged library that was set aside {fate}." if damaged_copies(library) else ""
