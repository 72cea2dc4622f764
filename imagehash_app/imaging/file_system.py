"""Where the systems' files differ: links, hidden folders, and the paths that Windows misreads."""

import ntpath
import os
import re
import stat
import sys
from pathlib import Path, PureWindowsPath
from typing import TypeVar

AnyPath = TypeVar("AnyPath", bytes, str, Path)
Entry = bytes | str | Path | os.DirEntry[bytes] | os.DirEntry[str]

WINDOWS = sys.platform == "win32"

_JUNCTION_TAG = 0xA0000003
_VOLUME = re.compile(r"\\\\\?\\Volume\{[^\\]*\}\\?")
_HELD_OPEN = (32, 33)  # ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.

_VERBATIM, _VERBATIM_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_LONGEST_FILE = 259
_LONGEST_FOLDER = 247  # Windows keeps room in it for a name of twelve characters.
_DEVICE = r"(?:CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(?:COM|LPT)[1-9¹²³])(?= *(?:\.|\\|\Z))"
_DEVICE_NAME = re.compile(_DEVICE, re.IGNORECASE)
# Windows takes such a name for a device, or drops its last dots and spaces and finds another file.
_MISREAD = re.compile(rf"(?:\A|\\){_DEVICE}|[. ](?:\\|\Z)", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[\x00-\x1f/\\:*?"<>|]')

_WINDOWS_NOT_LOCAL = 0x1000 | 0x40000 | 0x400000  # Offline; recall on open; recall on access.
_MACOS_DATALESS = 0x40000000


def is_link(entry: Entry) -> bool:
    """A symbolic link or a junction. Python takes a junction for an ordinary folder."""
    try:
        status = _own_status(entry)
        if getattr(status, "st_reparse_tag", 0) != _JUNCTION_TAG:
            return stat.S_ISLNK(status.st_mode)
    except OSError:
        return False
    try:  # A drive that is mounted in a folder has the same tag.
        return not _VOLUME.fullmatch(os.readlink(native(os.fsdecode(entry))))
    except OSError:
        return True


def is_marked_hidden(folder: Entry) -> bool:
    """As Explorer and Finder have it. Windows' "system" attribute alone hides nothing: it is also
    on a user's own folder that has an icon."""
    try:
        status = _own_status(folder)
    except OSError:
        return False
    return not stat.S_ISREG(status.st_mode) and bool(
        getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    )


def _own_status(entry: Entry) -> os.stat_result:
    if isinstance(entry, bytes | str | Path):
        return os.lstat(native(os.fsdecode(entry)))
    return entry.stat(follow_symlinks=False)  # On Windows the listing has brought it along.


def native(path: AnyPath) -> AnyPath:
    """The form in which the system reaches this very file, however long or odd its absolute path.
    It is for a call to the system, and is never stored or shown."""
    if not WINDOWS:
        return path
    text = ntpath.normpath(os.fsdecode(path))
    if _length(text) <= _LONGEST_FOLDER and not _MISREAD.search(text):
        return path
    if text.startswith((_VERBATIM, "\\\\.\\")) or not PureWindowsPath(text).is_absolute():
        return path
    text = _VERBATIM_SHARE + text[2:] if text.startswith("\\\\") else _VERBATIM + text
    return os.fsencode(text) if isinstance(path, bytes) else type(path)(text)


def plain(path: str) -> str:
    """The reverse of ``native``."""
    if path.startswith(_VERBATIM_SHARE):
        return "\\\\" + path.removeprefix(_VERBATIM_SHARE)
    rest = path.removeprefix(_VERBATIM)
    return rest if rest[1:2] == ":" else path


def from_root(path: str) -> str:
    """As ``abspath``, which on Windows drops the dots and spaces at the end of a name."""
    return os.path.normpath(Path(plain(path)).absolute())


def real_path(path: bytes | str | Path) -> str:
    """With links resolved."""
    text = os.fsdecode(path)
    if WINDOWS and native(text := from_root(text)) != text and not is_link(text):
        folder, name = os.path.split(text)
        if name:  # ``realpath`` may tidy such a name into another file's.
            return os.path.join(real_path(folder), name)
    return plain(os.path.realpath(native(text)))


def is_beyond_explorer(path: Path) -> bool:
    """Windows' desktop, and so its Recycle Bin, takes no path in the ``native`` form."""
    return WINDOWS and (_length(str(path)) > _LONGEST_FILE or bool(_MISREAD.search(str(path))))


def _length(path: str) -> int:
    return len(path.encode("utf-16-le", "surrogatepass")) // 2


def portable_name(name: str) -> str:
    """A name that Windows takes as it is: ``CON.jpg`` becomes ``CON_.jpg``."""
    name = _FORBIDDEN.sub("_", name).rstrip(". ")
    device = _DEVICE_NAME.match(name)
    return f"{device[0]}_{name[device.end() :]}" if device else name


def usable_name(name: str) -> str:
    """A name for a new file on this system."""
    return portable_name(name) if WINDOWS else name


def cause_of(error: OSError) -> str:
    """A sentence without its full stop."""
    if getattr(error, "winerror", None) in _HELD_OPEN:
        return "Another program has it open"
    # Python's ``open`` gives one error for both, and so does replacing a file that is open.
    if WINDOWS and isinstance(error, PermissionError):
        return "Another program has it open, or permission is denied"
    return str(error.strerror or error).rstrip(".")


def is_placeholder(status: os.stat_result) -> bool:
    """Whether it is in the cloud, so that to read it would download it."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_NOT_LOCAL
        or getattr(status, "st_flags", 0) & _MACOS_DATALESS
    )


def relative_folder(path: bytes, root: bytes) -> bytes | None:
    """``path`` as a folder of ``root``, or None if it lies elsewhere."""
    path, root = os.path.join(path, b""), os.path.join(root, b"")
    if not os.path.normcase(path).startswith(os.path.normcase(root)):
        return None
    return path[len(root) :].replace(os.fsencode(os.sep), b"/")
