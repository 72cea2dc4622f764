"""Ready vectors and labels in an .npz file."""

import zlib
from pathlib import Path
from zipfile import is_zipfile

import numpy as np

from imagehash_app.benchmark.cache import NPZ_ERRORS
from imagehash_app.benchmark.dataset import Dataset, own_dataset
from imagehash_app.errors import InvalidRequest


def load(file: Path) -> Dataset:
    X, y = _read_arrays(file)
    if X.ndim != 2 or X.dtype.kind not in "biuf" or not X.size:
        raise InvalidRequest(
            f"X in {file} must be a matrix of numbers with a row for each image, "
            f"not {X.dtype} of shape {X.shape}."
        )
    for key, values in (("X", X), ("y", y)):
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            raise InvalidRequest(f"{key} in {file} contains NaN or infinity.")
    classes = _one_class_a_row(y)
    if classes.shape != (len(X),):
        raise InvalidRequest(
            f"y in {file} must hold one label for each of X's {len(X):,} rows, "
            f"but has the shape {y.shape}."
        )
    return own_dataset(file.stem, X, classes)


def _read_arrays(file: Path) -> tuple[np.ndarray, np.ndarray]:
    if not file.is_file():
        raise InvalidRequest(f"There is no file at {file}.")
    with file.open("rb") as stream:
        if not is_zipfile(stream):
            raise InvalidRequest(f"{file} is not an .npz file. Make one with numpy.savez.")
        stream.seek(0)
        try:
            with np.load(stream) as archive:
                keys = archive.files
                arrays = [np.asarray(archive[key]) for key in ("X", "y") if key in keys]
        except (*NPZ_ERRORS, zlib.error) as error:
            raise InvalidRequest(
                f"{file} cannot be read as arrays of numbers or text ({error}). If it holds "
                "Python objects, as pandas' labels are, save X.astype(float) and y.astype(str)."
            ) from error
    if len(arrays) < 2:
        raise InvalidRequest(f"{file} needs the keys X and y, but has {', '.join(keys) or 'none'}.")
    return arrays[0], arrays[1]


def _one_class_a_row(y: np.ndarray) -> np.ndarray:
    """A column of labels or a one-hot matrix as a flat array. Anything else stays as it is."""
    if y.ndim != 2:
        return y
    if y.shape[1] == 1:
        return y[:, 0]
    is_one_hot = y.size and np.isin(y, (0, 1)).all() and ((y == 1).sum(axis=1) == 1).all()
    return y.argmax(axis=1) if is_one_hot else y
