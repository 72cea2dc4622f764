"""What an image must meet: a field with a value, or And, Or or Not of conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


class Condition:
    @property
    def required(self) -> tuple["Condition", ...]:
        """The conditions that must each hold."""
        return (self,)

    def value(self, field: str) -> Any:
        """What this field is required to be, or None."""
        return self.values().get(field)

    def values(self) -> dict[str, Any]:
        return {each.field: each.wanted for each in self.required if isinstance(each, Is)}

    def with_values(self, **values: Any) -> "Condition":
        """With these fields required to be this instead. None lifts the requirement."""
        kept = (each for each in self.required if getattr(each, "field", None) not in values)
        new = (Is(field, value) for field, value in values.items() if value is not None)
        return all_of(*kept, *new)

    def leaves(self) -> Iterator["Is"]:
        for part in getattr(self, "parts", ()):
            yield from part.leaves()


@dataclass(frozen=True)
class Is(Condition):
    field: str
    wanted: Any

    def leaves(self) -> Iterator["Is"]:
        yield self


@dataclass(frozen=True)
class And(Condition):
    parts: tuple[Condition, ...]

    @property
    def required(self) -> tuple[Condition, ...]:
        return self.parts


@dataclass(frozen=True)
class Or(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Not(Condition):
    """None of its parts holds."""

    parts: tuple[Condition, ...]


ANYTHING: Condition = And(())


def all_of(*conditions: Condition) -> Condition:
    """Flat and sorted, so that the same requirements give an equal value."""
    parts = {part for condition in conditions for part in condition.required}
    return And(tuple(sorted(parts, key=repr)))


def where(**values: Any) -> Condition:
    return ANYTHING.with_values(**values)
