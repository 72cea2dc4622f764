"""A file's keywords, caption, date, stars and shot: read with it, or alone if a sidecar changes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.names import Spelling, tidy_label
from imagehash_app.library.labels.sources import Derived
from imagehash_app.library.workers.tasks import Metadata
from imagehash_app.store import files, labels, shots, texts
from imagehash_app.store.connections import Connection


def store_metadata(db: Connection, by_file: dict[int, Metadata]) -> bool:
    """Returns whether any changed. What could not be read in full loses nothing."""
    spelling, derived, has_changed = Spelling(db), Derived(db), False
    for file_id, read in by_file.items():
        stored_names, stored_caption = labels.keywords(db, file_id), texts.caption(db, file_id)
        names = set(map(spelling.of, derived.of_keywords(_usable(read.annotations.keywords))))
        caption = read.annotations.caption
        if not read.is_complete:
            names, caption = names | stored_names, stored_caption or caption
            files.forget_sidecars(db, file_id)
        if names != stored_names:
            labels.set_keywords(db, file_id, names)
        if caption != stored_caption:
            texts.set_caption(db, file_id, caption)
        has_changed |= (names, caption) != (stored_names, stored_caption)
        if read.is_complete:
            has_changed |= _store_date(db, file_id, read)
            has_changed |= shots.set_rating(db, file_id, read.annotations.rating or 0)
            has_changed |= shots.set_shot(db, file_id, read.annotations.shot)
    return has_changed


def _store_date(db: Connection, file_id: int, read: Metadata) -> bool:
    dated = read.annotations.date
    # Only their decoders can date videos and some RAW files, and with no source its date shows.
    is_left_to_the_decoder = not read.annotations.has_exif and files.is_dated_by_decoder(
        db, file_id
    )
    if is_left_to_the_decoder and (dated is None or dated.source == "name"):
        return files.set_date(db, file_id, None, None)
    if dated is None:
        return files.set_date(db, file_id, None, "mtime")
    return files.set_date(db, file_id, dated.moment, dated.source)


def _usable(keywords: Iterable[str]) -> Iterator[str]:
    for keyword in keywords:
        with suppress(InvalidRequest):  # Blank, too long or not text.
            yield tidy_label(keyword)
