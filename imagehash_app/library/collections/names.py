"""A collection keeps its name as it was typed, and answers to it in any case or spacing."""

import re
from difflib import get_close_matches

from imagehash_app.errors import InvalidRequest
from imagehash_app.store import collections, saved_searches
from imagehash_app.store.connections import Connection
from imagehash_app.text import identity

MAX_NAME_LENGTH = 200

_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


def checked(name: str) -> str:
    if not isinstance(name, str):
        raise InvalidRequest(f"A collection's name is text, not {name!r:.80}.")
    if not 0 < (length := len(name.strip())) <= MAX_NAME_LENGTH:
        raise InvalidRequest(
            f"A collection's name has 1 to {MAX_NAME_LENGTH} characters, not {length:,}."
        )
    if _NOT_TEXT.search(name):
        raise InvalidRequest(f"The name {name!r} holds bytes that are not text.")
    return name.strip()


def find_collection(db: Connection, name: str) -> int | None:
    return collections.id_of(db, identity(checked(name)))


def require_collection(db: Connection, name: str) -> int:
    if collection_id := find_collection(db, name):
        return collection_id
    known = {identity(each.name): each.name for each in collections.summaries(db)}
    near = get_close_matches(identity(name), known, n=1)
    hint = f" Did you mean “{known[near[0]]}”?" if near else ""
    raise InvalidRequest(f"There is no collection “{name}”.{hint}")


def put_name(db: Connection, collection_id: int | None, name: str) -> int:
    """Name a collection or, with None, make one. Saved searches within it follow."""
    if (holder := find_collection(db, name)) not in (None, collection_id):
        taken = holder and collections.name_of(db, holder)
        raise InvalidRequest(f"There is a collection “{taken}” already.")
    if collection_id and (former := collections.name_of(db, collection_id)):
        saved_searches.follow_name(db, "collection", former, checked(name))
    return collections.put(db, collection_id, checked(name), identity(name))
