"""Tells which of today's faces each answer, and each name written on a region, is about."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from imagehash_app.descriptors.faces import VERSION
from imagehash_app.store import faces
from imagehash_app.store.connections import Connection
from imagehash_app.store.faces import Answer, FaceTable, Standing

_SAME_FACE = 0.75
"""The cosine between one face in two versions of a photo."""


@dataclass(frozen=True)
class Change:
    removed: Sequence[Answer]
    added: Sequence[Answer]

    @classmethod
    def between(cls, before: Collection[Answer], after: Collection[Answer]) -> "Change":
        return cls([*set(before).difference(after)], [*set(after).difference(before)])


@dataclass
class Said:
    """By row of the table of faces."""

    stored: list[Answer]
    """The user's own answers."""
    placed: list[Answer]
    """The same, each with the place and the vector that its face has today."""
    confirmed: dict[int, str] = field(default_factory=dict)
    refused: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    standings: dict[str, Standing] = field(default_factory=dict)


def new_key() -> str:
    """For a person without a name."""
    return f" {secrets.token_hex(8)}"


def is_name(person: str) -> bool:
    return not person.startswith(" ")


def said_of(db: Connection, table: FaceTable) -> Said:
    """The user's answers beat what is written, and a person is in a photo only once."""
    stored, on_regions = faces.answers(db), faces.written(db)
    rows_of: dict[int, list[int]] = {each.content_id: [] for each in (*stored, *on_regions)}
    for row in np.flatnonzero(np.isin(table.content_ids, [*rows_of])).tolist():
        rows_of[table.content_ids[row]].append(row)
    own = _placed(stored, rows_of, table)
    written = [(_row_meant(each, rows_of[each.content_id], table), each) for each in on_regions]
    said, taken = Said(stored, [answer for _, answer in own]), set()
    meant = [(at, answer) for at, answer in (*own, *written) if at is not None]
    for at, answer in meant:
        if not answer.is_them:
            said.refused[at].add(answer.person)
    for at, answer in meant:
        presence = answer.content_id, answer.person
        is_free = at not in said.confirmed and presence not in taken
        if is_free and answer.is_them and answer.person not in said.refused.get(at, ()):
            said.confirmed[at] = answer.person
            said.standings.setdefault(answer.person, answer.standing)
            taken.add(presence)
    return said


def _placed(
    answers: list[Answer], rows_of: dict[int, list[int]], table: FaceTable
) -> list[tuple[int | None, Answer]]:
    """An answer that came from another version of a picture needs its new place, since that is all
    a backup keeps. One from a backup needs the vector, to follow the next crop. Both give way to
    those that were given here."""
    kept, moved = {}, []
    for answer in answers:
        rows, now = rows_of[answer.content_id], answer
        if (row := _row_meant(answer, rows, table)) is not None:
            now = answer_on(table, row, answer.person, answer.standing, answer.is_them)
        elif rows and answer.version == VERSION and answer.x > -1:
            # Its face was cropped away. Outside the picture, no other is taken for it.
            now = answer._replace(x=answer.x - 3)
        if now == answer:
            kept[answer.key] = row, answer
        else:
            moved.append((row, now))
    for row, answer in moved:
        kept.setdefault(answer.key, (row, answer))
    return [*kept.values()]


def _row_meant(answer: Answer, rows: list[int], table: FaceTable) -> int | None:
    if not rows:
        return None
    if answer.version == VERSION:
        for row in rows:
            if table.vectors[row].tobytes() == answer.vector:
                return row
        cosines = unit(table.vectors[rows]) @ unit(np.frombuffer(answer.vector, np.int8))
        return rows[cosines.argmax()] if cosines.max() >= _SAME_FACE else None
    boxes, box = table.boxes[rows], np.array(answer[1:5])
    # Programs draw their boxes tighter or wider, but each has the other's centre inside it.
    offsets = (abs(boxes[:, :2] - box[:2]) / np.minimum(boxes[:, 2:], box[2:]).clip(min=1e-6)).max(
        axis=1
    )
    return rows[offsets.argmin()] if offsets.min() <= 0.6 else None


def unit(vectors: np.ndarray) -> np.ndarray:
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.einsum("...i,...i", floats, floats))[..., None].clip(min=1e-6)
    return floats


def answer_on(table: FaceTable, row: int, person: str, standing: Standing, is_them: bool) -> Answer:
    place = int(table.content_ids[row]), *table.boxes[row].tolist()
    return Answer._make((*place, person, standing, is_them, table.vectors[row].tobytes(), VERSION))
