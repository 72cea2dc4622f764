"""Tells which of today's faces each answer, and each name written on a region, is about."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from imagehash_app.descriptors.faces import VERSION
from imagehash_app.store import faces
from imagehash_app.store.connections import Connection
from imagehash_app.store.faces import Answer, FaceTable, Standing

_SAME_FACE = 0.75
"""The cosine between one face in two versions of a photo."""


@dataclass
class Said:
    """By row of the table of faces."""

    confirmed: dict[int, str] = field(default_factory=dict)
    refused: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    standings: dict[str, Standing] = field(default_factory=dict)
    answers: list[tuple[int | None, Answer]] = field(default_factory=list)
    """The user's own. One whose picture is away has no row."""


def said_of(db: Connection, table: FaceTable) -> Said:
    """The user's answers beat what is written, and a person is in a photo only once."""
    rows_of: dict[int, list[int]] = defaultdict(list)
    for row, content_id in enumerate(table.content_ids.tolist()):
        rows_of[content_id].append(row)
    own, written = (
        [(_row_meant(each, rows_of.get(each.content_id, []), table), each) for each in source]
        for source in (faces.answers(db), faces.written(db))
    )
    said, taken = Said(answers=own), set()
    for at, answer in (pair for pair in own if not pair[1].is_them):
        said.refused[-1 if at is None else at].add(answer.person)
    said.refused.pop(-1, None)
    for at, answer in (*own, *written):
        presence = answer.content_id, answer.person
        is_free = at is not None and at not in said.confirmed and presence not in taken
        if (
            at is not None
            and is_free
            and answer.is_them
            and answer.person not in said.refused.get(at, ())
        ):
            said.confirmed[at] = answer.person
            said.standings[answer.person] = answer.standing
            taken.add(presence)
    return said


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
    return floats / np.linalg.norm(floats, axis=-1, keepdims=True).clip(min=1e-6)


def answer_on(table: FaceTable, row: int, person: str, standing: Standing, is_them: bool) -> Answer:
    place = int(table.content_ids[row]), *table.boxes[row].tolist()
    return Answer._make((*place, person, standing, is_them, table.vectors[row].tobytes(), VERSION))
