"""The things that a file holds, in a form that can be compared with another file's."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

COLOUR, FULL_COLOUR, DITHERED_INDICES = "colour", "full colour", "its own palette"

Item = tuple[str, str]
"""A key, which two files share if they hold the same thing, and its name in plain words."""


@dataclass(frozen=True)
class Inventory:
    """``held`` gives names by key. ``covered`` has the keys of what the file would lose nobody,
    although it is no gain: a grey picture that is stored as RGB covers colour."""

    held: Mapping[str, str] = field(default_factory=dict)
    covered: frozenset[str] = frozenset()

    def beyond(self, other: "Inventory") -> list[str]:
        """The names of what this file holds and the other lacks, each once."""
        lacking = self.held.keys() - other.held.keys() - other.covered
        return list(dict.fromkeys(name for key, name in self.held.items() if key in lacking))

    def __or__(self, other: "Inventory") -> "Inventory":
        return Inventory({**self.held, **other.held}, self.covered | other.covered)


def any_such(name: str) -> Item:
    """One of a kind of which any other will do, such as transparency."""
    return name, name


def exactly(name: str, place: str, value: bytes | Iterable[bytes] = b"") -> Item:
    """One that only the same value in the same place makes good."""
    digest = hashlib.sha256(place.encode(errors="backslashreplace") + b"\0")
    for piece in [value] if isinstance(value, bytes) else value:
        digest.update(piece)
    return digest.hexdigest()[:24], name
