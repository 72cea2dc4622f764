"""Turns pairs that may be duplicates into groups, each around the item that it was checked with."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Set


def links_of(pairs: Iterable[Iterable[int]]) -> dict[int, set[int]]:
    links: dict[int, set[int]] = {}
    for first, second in pairs:
        links.setdefault(first, set()).add(second)
        links.setdefault(second, set()).add(first)
    return links


def components(links: Mapping[int, Set[int]]) -> Iterator[list[int]]:
    """The sets of items that are linked, directly or through others."""
    seen: set[int] = set()
    for start in sorted(links):
        if start in seen:
            continue
        seen.add(start)
        component = [start]
        for item in component:
            fresh = sorted(links[item] - seen)
            seen.update(fresh)
            component += fresh
        yield component


def gather(
    centre: int, links: Mapping[int, Set[int]], free: Set[int], admit: Callable[[int], bool]
) -> None:
    """Offer ``admit`` the free items near ``centre``.

    An admitted item's links only suggest whom to ask next. ``admit`` judges each against the
    centre, so no chain of look-alikes forms.
    """
    asked, waiting = {centre}, deque([centre])
    while waiting:
        for item in sorted((links[waiting.popleft()] & free) - asked):
            asked.add(item)
            if admit(item):
                waiting.append(item)
