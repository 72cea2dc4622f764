"""The things that a file holds, in a form that can be compared with another file's."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

COLOUR, FULL_COLOUR = "colour", "full colour"

Holding = tuple[str, str]
"""A key, which two files share if they hold the same thing, and its name in plain words."""


@dataclass(frozen=True)
class Holdings:
    """``held`` gives names by key. ``covered`` has the keys of what the file would lose nobody,
    although it is no gain: a grey picture that is stored as RGB covers colour."""

    held: Mapping[str, str] = field(default_factory=dict)
    covered: frozenset[str] = frozenset()

    def beyond(self, other: "Holdings") -> list[str]:
        """The names of what this file holds and the other lacks, each once."""
        lacking = self.held.keys() - other.held.keys() - other.covered
        return list(dict.fromkeys(name for key, name in self.held.items() if key in lacking))


def any_such(name: str) -> Holding:
    """One of a kind of which any other will do, such as a time of capture."""
    return name, name


def exactly(name: str, value: bytes) -> Holding:
    """One that only the same value makes good, under whatever name."""
    return key_of(value), name


def key_of(value: bytes) -> str:
    return hashlib.sha256(value).hexdigest()[:24]
