"""Trained models, their codes, and which of them searches use."""

import io
import json
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from imagehash_app.errors import LibraryDamaged
from imagehash_app.store import settings
from imagehash_app.store.connections import Connection, column, id_list, parsed

_RECIPE = "method, requested_bits, descriptor, descriptor_key, seed"
_CODES_PER_READ = 65_536
_FACTS = "bits, library_size, labels_digest, provisional"


@dataclass(frozen=True)
class Recipe:
    """What the user asks for. A library keeps one model of each recipe."""

    method: str
    bits: int
    descriptor: str
    descriptor_key: str
    seed: int


@dataclass(frozen=True)
class Model:
    id: int
    recipe: Recipe
    bits: int
    library_size: int
    labels_digest: str
    provisional: bool


def add(db: Connection, draft: Model, parameters: Any, arrays: Mapping[str, np.ndarray]) -> Model:
    """Store a model under a new id. Searches do not use it until it is published."""
    packed = io.BytesIO()
    np.savez(packed, **arrays)  # type: ignore[arg-type]
    facts = (draft.bits, draft.library_size, draft.labels_digest, draft.provisional)
    (model_id,) = db.execute(
        f"INSERT INTO models ({_RECIPE}, {_FACTS}, parameters, arrays) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (*astuple(draft.recipe), *facts, json.dumps(parameters), packed.getvalue()),
    ).fetchone()
    return Model(model_id, draft.recipe, *facts)


def load(db: Connection, model: Model) -> tuple[Any, dict[str, np.ndarray]]:
    parameters, packed = db.execute(
        "SELECT parameters, arrays FROM models WHERE id = ?", (model.id,)
    ).fetchone()
    try:
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return json.loads(parameters), dict(arrays)
    except ValueError as error:
        raise LibraryDamaged("The library's model is damaged. Retrain it.") from error


def stored(db: Connection) -> list[Model]:
    """The most recently used first."""
    rows = db.execute(
        f"SELECT id, {_RECIPE}, {_FACTS} FROM models ORDER BY last_used DESC, id DESC"
    )
    return [Model(row[0], Recipe(*row[1:6]), *row[6:]) for row in rows]


def published(db: Connection) -> list[Model]:
    """The active model, then the one that breaks its ties, if any. Empty before any training."""
    by_id = {model.id: model for model in stored(db)}
    return [by_id[model_id] for model_id in json.loads(settings.get(db, "published", "[]"))]


def publish(db: Connection, models: list[Model]) -> None:
    ids = id_list(model.id for model in models)
    settings.put(db, "published", ids)
    settings.note_change(db)
    db.execute(
        "UPDATE models SET last_used = ? WHERE id IN (SELECT value FROM json_each(?))",
        (settings.revision(db), ids),
    )


def remove(db: Connection, model: Model) -> None:
    db.execute("DELETE FROM models WHERE id = ?", (model.id,))


def add_codes(db: Connection, model: Model, content_ids: Iterable[int], codes: np.ndarray) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO codes VALUES (?, 0, ?, ?)",
        [
            (model.id, int(id_), code.tobytes())
            for id_, code in zip(content_ids, codes, strict=True)
        ],
    )


def unencoded(db: Connection, model: Model) -> np.ndarray:
    """Ids of the contents that have a vector for this model but no code yet."""
    return column(
        db,
        """SELECT content_id FROM vectors WHERE descriptor_key = ?
        EXCEPT SELECT content_id FROM codes WHERE model_id = ? AND view = 0 ORDER BY 1""",
        (model.recipe.descriptor_key, model.id),
    )


def codes(db: Connection, model: Model, content_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For sorted content ids: a row of packed code each, and whether each has a code at all."""
    width = (model.bits + 7) // 8
    packed, found = np.zeros((len(content_ids), width), np.uint8), np.zeros(len(content_ids), bool)
    for first in range(0, len(content_ids), _CODES_PER_READ):
        block = slice(first, first + _CODES_PER_READ)
        wanted = content_ids[block]
        joined_ids, joined_codes = db.execute(
            """SELECT group_concat(content_id), CAST(group_concat(code, '') AS BLOB) FROM (
                SELECT content_id, code FROM codes
                WHERE model_id = ? AND view = 0 AND content_id BETWEEN ? AND ? ORDER BY content_id
            )""",
            (model.id, int(wanted[0]), int(wanted[-1])),
        ).fetchone()
        if joined_ids:
            ids = parsed(joined_ids)
            rows = np.searchsorted(ids, wanted).clip(max=len(ids) - 1)
            packed[block] = np.frombuffer(joined_codes, np.uint8).reshape(-1, width).take(rows, 0)
            found[block] = ids[rows] == wanted
    return packed, found


def code(db: Connection, model: Model, content_id: int) -> np.ndarray | None:
    row = db.execute(
        "SELECT code FROM codes WHERE model_id = ? AND view = 0 AND content_id = ?",
        (model.id, content_id),
    ).fetchone()
    return row and np.frombuffer(row[0], np.uint8)
