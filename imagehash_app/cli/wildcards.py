"""Expands ``-`` to the paths on standard input, and ``*.jpg`` on Windows, whose shells do not.

Typer's own expansion reads ``Trip [2019]`` as a pattern, and also rewrites words and labels.
"""

import codecs
import glob
import os
import sys
from collections.abc import Iterable

import typer

SHELL_EXPANDS = sys.platform != "win32"


def expand_all(paths: Iterable[str] | None) -> list[str]:
    return [match for path in paths or () for match in _matches(path)]


def expand_images(paths: Iterable[str] | None) -> list[str]:
    return [each for path in paths or () for each in (_piped() if path == "-" else _matches(path))]


def _piped() -> list[str]:
    """One a line or, if there is a NUL, each ended by that."""
    if sys.stdin is None or sys.stdin.closed:
        raise typer.BadParameter("Standard input can be read only once, so give “-” once.")
    with sys.stdin:
        data = sys.stdin.buffer.read().removeprefix(codecs.BOM_UTF8)
    names = data.split(b"\0") if b"\0" in data else data.splitlines()
    return [os.fsdecode(name) for name in names if name]


def expand_one(path: str) -> str:
    first, *others = _matches(path)
    if others:
        raise typer.BadParameter(f"{path} matches {len(others) + 1} names. Give one.")
    return first


def _matches(path: str) -> list[str]:
    """A path that exists is itself. So is one that matches nothing, for its error to name."""
    if SHELL_EXPANDS or os.path.lexists(path):
        return [path]
    pattern = os.path.expandvars(os.path.expanduser(path))
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) or [path]
