"""A Dask cluster behind the same ``Executor`` seam as the local workers."""

import asyncio
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.workers.cluster import ClusterError, remote
from imagehash_app.library.workers.pool import WorkerCrashed, WorkerPool
from imagehash_app.library.workers.steps import Step
from imagehash_app.library.workers.tasks import Task

if TYPE_CHECKING:
    from imagehash_app.library.workers.cluster.connection import Connection

# A batch being read, one waiting, and two on their way to or from the thread.
FILES_PER_THREAD = 64
# Each may come back with a thumbnail that waits in memory for the single writer.
MAX_FILES_IN_FLIGHT = 32_768


@contextmanager
def cluster_at(address: str) -> Iterator[Callable[[Sequence[Step]], Executor]]:
    """Gives a maker of executors, once a worker has shown that it can run this version."""
    _require_well_formed(address)
    try:
        from imagehash_app.library.workers.cluster.connection import Connection
    except ImportError as error:
        raise ClusterError(
            "Indexing on a cluster needs the extra “cluster”. In the app's folder, install it "
            "with: python3 packaging/bootstrap.py --with cluster run --version"
        ) from error
    with closing(Connection(address)) as connection:
        connection.start(connection.open()).result()
        with ClusterExecutor(connection) as executor:
            executor.submit(remote.this_build).result()
        yield partial(ClusterExecutor, connection)


class ClusterExecutor(Executor):
    """A future fails as a ``WorkerPool``'s does, or with ``ClusterError``. Shutting down always
    abandons the tasks that are left."""

    def __init__(self, connection: "Connection", steps: Sequence[Step] = ()) -> None:
        self._models = pickle.dumps({each.folder: each for step in steps for each in step.models})
        self._connection = connection
        self._build = remote.this_build()
        self._unfinished: set[Future[Any]] = set()
        self._at_home = WorkerPool(1)

    @property
    def files_in_flight(self) -> int:
        """How many files keep the cluster busy, at its present size."""
        return min(FILES_PER_THREAD * self._connection.threads, MAX_FILES_IN_FLIGHT)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = self._connection.start(self._run(fn, args, kwargs))
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for future in self._unfinished.copy():
            future.cancel()
        self._at_home.shutdown(wait, cancel_futures=True)

    async def _run(self, fn: Callable[..., Any], args: tuple[Any, ...], kwargs: Any) -> Any:
        from imagehash_app.library.workers.cluster.connection import WorkersDied

        def at_home() -> asyncio.Future[Any]:
            """A file is blamed only if it fails on this machine too."""
            return asyncio.wrap_future(self._at_home.submit(fn, *args, **kwargs))

        files = _files_among(args)
        call = pickle.dumps((fn, args, kwargs))
        request = remote.RemoteCall(self._build, call, [file.path for file in files], self._models)
        try:
            result, error, sizes = pickle.loads(await self._connection.ask(pickle.dumps(request)))
        except WorkersDied:
            return await at_home()  # Dask suspects every task that a dead worker held.
        if isinstance(error, WorkerCrashed) and any(file.is_suspect for file in files):
            return await at_home()  # That machine may be short of memory, or its mount may hang.
        if isinstance(error, remote.OtherBuild):
            raise ClusterError(
                f"A worker of the cluster has imagehash-app {error}, but this machine has "
                f"{self._build}. Install the same version on every worker."
            )
        if isinstance(error, ModelUnavailable):
            raise ClusterError(f"A worker of the cluster cannot run the model. There: {error}")
        if isinstance(error, ImportError):
            raise ClusterError(
                f"A worker of the cluster cannot load a package that it needs: {error}. "
                "Install imagehash-app on it again."
            )
        if error:
            raise error
        for file, size in zip(files, sizes, strict=True):
            _require_same_view(file, size)
        return result


def _files_among(arguments: tuple[Any, ...]) -> list[Task]:
    batches = [each for each in arguments if isinstance(each, list)]
    return [each for batch in batches for each in batch if isinstance(each, Task)]


def _require_same_view(file: Task, size_there: int | None) -> None:
    """A file that has gone or changed here too is no fault of the cluster."""
    if size_there == file.size or (size_here := remote.visible_size(file.path)) is None:
        return
    if size_there is None or size_here == file.size:
        fault = "cannot open" if size_there is None else "sees another file at"
        raise ClusterError(
            f"A worker of the cluster {fault} {os.fsdecode(file.path)}. Every worker must be "
            "able to read the folders at the same paths as this machine."
        )


def _require_well_formed(address: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        is_bare = address.endswith(parts.netloc) and not {" ", "@"} & set(address)
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port and is_bare:
            return
    raise InvalidRequest(
        f"“{address}” is not the address of a Dask scheduler. "
        "Write it as HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT."
    )
