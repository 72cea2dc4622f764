"""The two halves of a search's condition: the sidebar's scope, and the filters within it."""

from imagehash_app.gui.wording import file_name
from imagehash_app.library.search.conditions import Condition, Is, all_of, where
from imagehash_app.library.search.fields import FIELDS

_SCOPES = [name for name, field in FIELDS.items() if field.place == "sidebar"]
_TITLES = {"hidden": "Hidden", "favourite": "Favourites"}


def scope_of(condition: Condition) -> Condition:
    return where(**{name: condition.value(name) for name in _SCOPES})


def filters_of(condition: Condition) -> Condition:
    return condition.with_values(**dict.fromkeys(_SCOPES))


def combined(scope: Condition, filters: Condition) -> Condition:
    return all_of(scope_of(scope), filters_of(filters))


def scope_name(condition: Condition) -> str | None:
    folder, label, collection = map(condition.value, ("folder", "label", "collection"))
    flags = (title for name, title in _TITLES.items() if condition.value(name))
    return file_name(folder) if folder else label or collection or next(flags, None)


def count_conditions(condition: Condition) -> int:
    """Of the filters. A range counts once."""
    parts = filters_of(condition).required
    return len(
        {FIELDS[each.field].ends or each.field if isinstance(each, Is) else each for each in parts}
    )
