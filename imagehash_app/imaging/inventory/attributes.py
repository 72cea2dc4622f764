"""What a file system keeps with a file: extended attributes, such as a file manager's tags."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.inventory.bookkeeping import is_bookkeeping
from imagehash_app.imaging.inventory.inventory import Item, exactly

_FINDER_INFO, _RESOURCE_FORK = 9, 2
_TYPE_AND_CREATOR = 8
_EMPTY_FORK = b"This resource fork intentionally left blank"


def attributes_of(path: Path) -> Iterator[Item]:
    """Raises ``OSError`` if they cannot be read."""
    for name, value in (*_native_attributes(path), *_apple_double(path)):
        if name.endswith("com.apple.FinderInfo"):
            value = value[_TYPE_AND_CREATOR:].rstrip(b"\0")
        if not is_bookkeeping(place := f"attribute {name}", value.hex()):
            yield exactly("a file manager's tags or other attributes", place, value)


if sys.platform == "win32":

    class _Stream(ctypes.Structure):
        _fields_ = (("size", ctypes.c_longlong), ("name", ctypes.c_wchar * 296))

    def _native_attributes(path: Path) -> Iterator[tuple[str, bytes]]:
        """NTFS's further streams, each named as in ":Zone.Identifier:$DATA"."""
        system, stream = ctypes.WinDLL("kernel32"), _Stream()
        system.FindFirstStreamW.restype = ctypes.c_void_p
        found = system.FindFirstStreamW(str(native(path)), 0, ctypes.byref(stream), 0)
        if found == ctypes.c_void_p(-1).value:  # It has none, or its drive keeps none.
            return
        search, names = ctypes.c_void_p(found), [stream.name]
        while system.FindNextStreamW(search, ctypes.byref(stream)):
            names.append(stream.name)
        system.FindClose(search)
        for name in filter(None, (each.split(":")[1] for each in names)):
            yield name, Path(f"{native(path)}:{name}").read_bytes()

else:
    if sys.platform == "darwin":
        from xattr import getxattr, listxattr
    else:
        from os import getxattr, listxattr

    def _native_attributes(path: Path) -> Iterator[tuple[str, bytes]]:
        try:
            names = listxattr(path)
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return
            raise
        for name in names:  # Some of the system's own cannot be read.
            if not is_bookkeeping(f"attribute {name}", "any value"):
                yield name, getxattr(path, name)


def _apple_double(path: Path) -> Iterator[tuple[str, bytes]]:
    """On a drive of another system, macOS keeps them in a hidden file beside the picture."""
    hidden = native(path.with_name(f"._{path.name}"))
    if not os.path.isfile(hidden):
        return
    data = hidden.read_bytes()
    try:
        yield from _apple_entries(data)
    except struct.error:
        yield from [("unknown", data)] if data else []


def _apple_entries(data: bytes) -> Iterator[tuple[str, bytes]]:
    for number in range(struct.unpack_from(">24xH", data)[0]):
        kind, start, length = struct.unpack_from(">III", data, 26 + 12 * number)
        entry = data[start : start + length]
        if kind == _FINDER_INFO:
            yield "com.apple.FinderInfo", entry[:32]
            at, count = start + 70, int.from_bytes(entry[68:70]) * (entry[34:38] == b"ATTR")
            for _ in range(count):
                first, size, name_length = struct.unpack_from(">II2xB", data, at)
                yield os.fsdecode(data[at + 11 : at + 10 + name_length]), data[first : first + size]
                at += (11 + name_length + 3) // 4 * 4
        elif entry and not (kind == _RESOURCE_FORK and _EMPTY_FORK in entry):
            yield f"entry {kind}", entry
