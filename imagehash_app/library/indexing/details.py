"""Stores what a file's metadata says. It is read with the file, or alone if a sidecar changes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.indexing.zones import note_unsettled
from imagehash_app.library.labels.names import Spelling, tidy_label
from imagehash_app.library.labels.sources import Derived
from imagehash_app.library.workers.tasks import Metadata
from imagehash_app.store import files, labels, places, settings, shots, texts
from imagehash_app.store.connections import Connection


def store_metadata(db: Connection, by_file: dict[int, Metadata]) -> None:
    """What could not be read in full loses nothing."""
    spelling, derived, has_changed = Spelling(db), Derived(db), False
    for file_id, read in by_file.items():
        said = read.annotations
        stored_names, stored_texts = labels.keywords(db, file_id), texts.caption(db, file_id)
        names = set(map(spelling.of, derived.of_keywords(_usable(said.keywords))))
        new_texts = said.caption, "\n".join(_usable(said.parents))
        if not read.is_complete:
            names, new_texts = (
                names | stored_names,
                stored_texts if any(stored_texts) else new_texts,
            )
            files.forget_sidecars(db, file_id)
        if names != stored_names:
            labels.set_keywords(db, file_id, names)
        if new_texts != stored_texts:
            texts.set_caption(db, file_id, *new_texts)
        has_changed |= (names, new_texts) != (stored_names, stored_texts)
        has_changed |= read.is_complete and _store_details(db, file_id, read)
    if has_changed:
        settings.note_new_details(db)
    note_unsettled(db, by_file)


def _store_details(db: Connection, file_id: int, read: Metadata) -> bool:
    said = read.annotations
    latitude, longitude = said.position or (None, None)
    details = {
        "rating": said.rating or 0,
        "is_favourite": said.is_favourite,
        "latitude": latitude,
        "longitude": longitude,
        "place_id": read.place and places.id_of(db, read.place),
    }
    return (
        shots.set_details(db, file_id, **details, **_date_columns(db, file_id, read))
        | shots.set_shot(db, file_id, said.shot)
        | shots.set_people(db, file_id, {each.name: each.box for each in said.people})
    )


def _date_columns(db: Connection, file_id: int, read: Metadata) -> dict[str, object]:
    dated = read.date
    undated = {
        "date": None,
        "date_source": "mtime",
        "zone": None,
        "milliseconds": 0,
        "utc_at": None,
    }
    # Only their decoder can date some RAW files, and with no source its date shows.
    is_weak = dated is None or dated.source == "name"
    if is_weak and not read.annotations.has_exif and files.is_dated_by_decoder(db, file_id):
        return {**undated, "date_source": None}
    if dated is None:
        return {**undated}
    return {
        "date": dated.local.isoformat(timespec="seconds"),
        "date_source": dated.source,
        "zone": None if dated.zone is None else dated.zone // timedelta(minutes=1),
        "milliseconds": dated.moment.microsecond // 1000,
        "utc_at": dated.utc_seconds,
    }


def _usable(keywords: Iterable[str]) -> Iterator[str]:
    for keyword in keywords:
        with suppress(InvalidRequest):  # Blank, too long or not text.
            yield tidy_label(keyword)
