"""A library's indexes: what each may be described with, and whether it is there to search."""

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, SIGLIP2, descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.records import LOOK, SUBJECT, Coverage, IndexInfo
from imagehash_app.store import contents, frames, images, models, settings
from imagehash_app.store.connections import Connection

WORDS = "words"
"""The subject index's second set of codes, which words are compared with."""
SUBJECT_DESCRIPTOR = "siglip2"
DESCRIPTORS_OF = {
    LOOK: tuple(name for name in DESCRIPTORS if name != SUBJECT_DESCRIPTOR),
    SUBJECT: (SUBJECT_DESCRIPTOR,),
}
ENOUGH_COVERAGE = 0.9


def has_subjects(db: Connection) -> bool:
    return settings.is_on(db, "subjects")


def check_name(index: str) -> None:
    if not isinstance(index, str) or index not in DESCRIPTORS_OF:
        raise InvalidRequest(f"There is no index “{index}”. Choose {' or '.join(DESCRIPTORS_OF)}.")


def descriptor_for(db: Connection, index: str, wanted: str | None = None) -> str:
    """The one asked for, if it suits this index. By default, the one in use."""
    choices = DESCRIPTORS_OF[index]
    if wanted is None:
        in_use = [model.recipe.descriptor for model in models.published(db, index)]
        return next(name for name in (*in_use, DEFAULT_DESCRIPTOR, *choices) if name in choices)
    if wanted not in choices:
        raise InvalidRequest(
            f"{descriptor_named(wanted).title} does not serve the {index} index. "
            f"Choose from {', '.join(choices)}."
        )
    return wanted


def active(db: Connection, index: str) -> models.Model:
    """The model that searches use, or the reason why there is none."""
    if index != LOOK:
        require_subjects(db)
    if published := models.published(db, index):
        return published[0]
    raise InvalidRequest(
        "The library cannot be searched yet. Let indexing finish, or run it again."
        if images.count(db)
        else "The library has no images yet. Index a folder first."
    )


def has_words(db: Connection) -> bool:
    return has_subjects(db) and bool(models.published(db, WORDS))


def require_subjects(db: Connection) -> str:
    """The key of the subject vectors, if there are any to use."""
    if not has_subjects(db):
        raise InvalidRequest(
            "Search by words and by subject is off in this library. Turn it on at the window's "
            "search box, or with “imagehash-app index --subjects”."
        )
    if not contents.coverage(db, SIGLIP2.key):
        raise InvalidRequest(
            "The subject index holds no image yet. It fills while the window is open, "
            "or with “imagehash-app index --subjects”."
        )
    return SIGLIP2.key


def keys_for_labels(db: Connection) -> list[str]:
    """The vectors to judge labels by, the best first. Subject vectors predict far better, but say
    nothing of an image that lacks one."""
    keys = [model.recipe.descriptor_key for model in models.published(db)[:1]]
    described = contents.coverage(db, SIGLIP2.key) if has_subjects(db) else 0
    if described and described >= ENOUGH_COVERAGE * images.count(db):
        keys.insert(0, SIGLIP2.key)
    if not keys:
        raise InvalidRequest("The library is not fully indexed yet. Rescan it first.")
    return keys


def covered(db: Connection, key: str) -> int:
    """How many images a descriptor has described. A video counts once all its frames have been."""
    return contents.coverage(db, key) - frames.partly_described(db, key)


def subject_coverage(db: Connection) -> Coverage:
    return Coverage(covered(db, SIGLIP2.key), images.count(db))


def summaries(db: Connection) -> dict[str, IndexInfo]:
    indexes = (LOOK, SUBJECT) if has_subjects(db) else (LOOK,)
    return {index: _summary(db, index) for index in indexes}


def _summary(db: Connection, index: str) -> IndexInfo:
    for model in models.published(db, index):
        recipe = model.recipe
        count = covered(db, recipe.descriptor_key)
        return IndexInfo(recipe.descriptor, recipe.method, model.bits, count, recipe.bits)
    return IndexInfo(None, None, None, 0)
