"""Gets a pretrained model, by download or from a folder. Call it only once the user has agreed.

The work is done in a folder beside the model's, under a lock, and renamed into place when it is
whole. Workers do it, because they can be stopped even while a connection stalls.
"""

import errno
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep

from imagehash_app.descriptors.neural.pretrained import MANIFEST, ModelUnavailable, Pretrained
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.drafts import draft_in, remove_abandoned
from imagehash_app.library.models.transfer import fetch
from imagehash_app.library.workers.pool import WorkerCrashed, WorkerPool
from imagehash_app.progress import Progress, ProgressCallback

_TIMEOUT_SECONDS = 48 * 3600
_POLL_SECONDS = 0.1
_SPARE_BYTES = 50_000_000


class _WrongFiles(ModelUnavailable):
    """Its text says what is wrong with a folder, and leaves the folder to be named."""


def provide(models: Sequence[Pretrained], folder: Path | None, progress: ProgressCallback) -> None:
    """Take models from a folder or, with none, download those that are not on this computer.

    The folder may lack those that are, but one that holds none at all is a mistake.
    """
    lacks = []
    for model in models:
        if folder is None:
            if not model.find():
                download(model, progress)
            continue
        try:
            take_from_folder(model, folder, progress)
        except InvalidRequest as lack:
            lacks.append(lack)
            if not model.find():
                raise
    if lacks and len(lacks) == len(models):
        raise lacks[0]


def download(model: Pretrained, progress: ProgressCallback) -> None:
    """What has arrived is kept after any failure, so that the next call goes on from there."""
    arrivals = _beside(model, "download")
    with _alone(model, progress):
        if model.fault_in(model.folder, thorough=True) is None:  # Another process got it meanwhile.
            return
        _require_space(model, model.size - _size_of(arrivals) + model.kept_size)

        def arrived() -> None:
            done = min(round(_size_of(arrivals) / 1e6), model.megabytes)
            progress(Progress(f"Downloading {model.title} (MB)", done, model.megabytes))

        _in_worker(arrived, fetch, model, arrivals)
        try:
            _install(model, arrivals, progress)
        except _WrongFiles as fault:
            shutil.rmtree(arrivals)
            raise ModelUnavailable(f"The download of {model.title} is unusable. {fault}") from None


def take_from_folder(model: Pretrained, folder: Path, progress: ProgressCallback) -> None:
    """Convert the publisher's files, or copy a converted form. ``folder`` is only read."""
    try:
        source = _source_in(model, folder)
        with _alone(model, progress):
            _require_space(model, model.kept_size)
            _install(model, source, progress)
    except _WrongFiles as fault:
        names = " and ".join(file.name for file in model.files)
        raise InvalidRequest(
            f"{folder} does not hold {model.title}. {fault} Choose a folder with {names} from "
            f"{model.repository}, or a copy of “{model.folder.name}” from another computer."
        ) from None


def _source_in(model: Pretrained, folder: Path) -> Path:
    def missing(place: Path) -> list[str]:
        return [file.name for file in model.files if not (place / file.name).is_file()]

    snapshot = Path("snapshots", model.revision)
    cached = folder / f"models--{model.hub_name}"
    usual = (folder, folder / model.folder.name, folder / snapshot, cached / snapshot)
    try:
        if not folder.is_dir():
            raise _WrongFiles("It is not a folder." if folder.exists() else "It does not exist.")
        # A cache may hold the same weights under another revision.
        others = sorted([*folder.glob("snapshots/*"), *cached.glob("snapshots/*")])
        for place in (*usual, *others):
            if (place / MANIFEST).is_file() or not missing(place):
                return place
        raise _WrongFiles(f"It has no {' and no '.join(missing(folder))}.")
    except OSError as error:
        raise _WrongFiles(f"It cannot be read: {error.strerror}.") from error


def _install(model: Pretrained, source: Path, progress: ProgressCallback) -> None:
    with draft_in(model.folder.parent) as draft:
        draft.mkdir()
        stage = Progress(f"Preparing {model.title}")
        _in_worker(lambda: progress(stage), _prepare, model, source, draft)
        if model.fault_in(model.folder, thorough=True):  # A sound one may be in use.
            shutil.rmtree(model.folder, ignore_errors=True)
            draft.rename(model.folder)
    shutil.rmtree(_beside(model, "download"), ignore_errors=True)


def _prepare(model: Pretrained, source: Path, draft: Path) -> None:
    from safetensors import SafetensorError

    if (source / MANIFEST).is_file():
        if fault := model.fault_in(source, thorough=True):
            raise _WrongFiles(fault)
        for name in model.parts:
            shutil.copyfile(source / name, draft / name)
    else:
        names = " or ".join(file.name for file in model.files)
        wrong = _WrongFiles(f"Its {names} is damaged, or belongs to another model.")
        _require_readable(model, source)
        if sum((source / file.name).stat().st_size for file in model.files) > 2 * model.size:
            raise wrong  # This spares reading the gigabytes of some other model.
        try:
            fingerprint = model.convert(source, draft)
        except (SafetensorError, ValueError, LookupError, TypeError):
            raise wrong from None
        if fingerprint != model.fingerprint:
            raise wrong
    model.seal(draft)


def _require_readable(model: Pretrained, source: Path) -> None:
    for file in model.files:
        try:
            (source / file.name).open("rb").close()
        except OSError as error:
            raise _WrongFiles(f"Its {file.name} cannot be read: {error.strerror}.") from None


@contextmanager
def _alone(model: Pretrained, progress: ProgressCallback) -> Iterator[None]:
    """Wait for any other process that is getting this model, and explain what goes wrong."""
    from filelock import FileLock, Timeout

    try:
        model.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(_beside(model, "lock"))
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress(Progress(f"Waiting for another window or command to get {model.title}"))
                sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            lock.release()
    except WorkerCrashed as crash:
        raise ModelUnavailable(f"{model.title} could not be prepared. {crash}") from crash
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause = "The disk is full. Free some space and try again." if full else f"{error}."
        raise ModelUnavailable(
            f"{model.title} could not be saved in {model.folder.parent}. {cause}"
        ) from error


def _require_space(model: Pretrained, size: int) -> None:
    remove_abandoned()
    needed = size + _SPARE_BYTES
    free = shutil.disk_usage(model.folder.parent).free
    if free < needed:
        raise ModelUnavailable(
            f"There is not enough space for {model.title} in {model.folder.parent}. It needs "
            f"{needed / 1e6:,.0f} MB for now, and {free / 1e6:,.0f} MB are free."
        )


def _in_worker(watch: Callable[[], None], task: Callable[..., None], *arguments: object) -> None:
    worker = WorkerPool(1, _TIMEOUT_SECONDS, low_priority=False)
    try:
        work = worker.submit(task, *arguments)
        watch()
        while not work.done():
            wait([work], _POLL_SECONDS)
            watch()
        work.result()
    finally:
        worker.shutdown(cancel_futures=True)


def _beside(model: Pretrained, purpose: str) -> Path:
    return model.folder.with_name(f"{model.folder.name}.{purpose}")


def _size_of(folder: Path) -> int:
    with suppress(FileNotFoundError):
        return sum(file.stat().st_size for file in folder.iterdir())
    return 0
