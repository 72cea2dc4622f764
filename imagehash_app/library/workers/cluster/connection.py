"""The line to a Dask scheduler: pickles out, pickles back, and Dask's faults in plain words."""

import asyncio
import logging
import pickle
import threading
import time
import warnings
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from distributed import Client, KilledWorker
from distributed.versions import VersionMismatchWarning

from imagehash_app.library.workers.cluster import ClusterError

T = TypeVar("T")

CONNECT_SECONDS = 10.0
# Long enough for a worker to be restarted, or for a cluster that grows on demand to start one.
PATIENCE_SECONDS = 30.0
POLL_SECONDS = 0.5
CLOSE_SECONDS = 1.0


class WorkersDied(Exception):
    """Dask gave up on a request, since every worker that held it died."""


class Connection:
    """Dask runs in a thread of its own, so the caller never waits on the network unawares."""

    def __init__(self, address: str) -> None:
        # What matters of these comes back as an error. The rest would garble the progress bar.
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.simplefilter("ignore", VersionMismatchWarning)
        self._address = address
        self._client: Any = None
        self._last_able = time.monotonic()
        self.threads = 0
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda *_: None)  # Dask's abandoned attempts.
        self._thread = threading.Thread(target=self._loop.run_forever, name="cluster", daemon=True)
        self._thread.start()

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def open(self) -> None:
        try:
            self._client = Client(
                self._address, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS
            )
            await asyncio.wait_for(self._client, CONNECT_SECONDS)
        except (TypeError, ValueError, RuntimeError) as error:
            raise ClusterError(f"Dask cannot connect to {self._address}: {error}") from error
        except Exception as error:
            raise ClusterError(
                f"No Dask scheduler answers at {self._address}. "
                "Check the address, and that the scheduler is running."
            ) from error
        self._watcher = asyncio.create_task(self._count_threads())

    async def ask(self, request: bytes) -> bytes:
        """Have a worker unpickle the request. Dask repeats it elsewhere if that worker dies."""
        asked = time.monotonic()
        try:
            task = self._client.submit(pickle.loads, request, pure=False)
        except Exception as error:
            raise self._lost() from error
        reply = asyncio.create_task(self._reply(task))
        try:
            while not (await asyncio.wait([reply], timeout=POLL_SECONDS))[0]:
                if time.monotonic() - max(asked, self._last_able) > PATIENCE_SECONDS:
                    raise self._lost() if self.threads else self._no_workers()
            return reply.result()
        finally:
            reply.cancel()
            task.release()

    def close(self) -> None:
        with suppress(TimeoutError):
            self.start(self._hang_up()).result(2 * CLOSE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(CLOSE_SECONDS)
        if not self._thread.is_alive():
            self._loop.close()

    async def _reply(self, task: Any) -> bytes:
        try:
            return await task
        except KilledWorker as error:
            raise WorkersDied from error
        except (ImportError, AttributeError) as error:
            raise ClusterError(
                f"A worker of the cluster cannot load imagehash-app: {error}. "
                "Install this version of it on every worker."
            ) from error
        except Exception as error:
            if task.status != "error":
                raise self._lost() from error
            raise ClusterError(f"A worker of the cluster failed: {error!r}") from error

    async def _count_threads(self) -> None:
        while True:
            with suppress(Exception):  # Whoever waits for a reply notices a lasting silence.
                self.threads = sum((await self._client.nthreads()).values())
                if self.threads:
                    self._last_able = time.monotonic()
            await asyncio.sleep(POLL_SECONDS)

    async def _hang_up(self) -> None:
        """The scheduler drops the tasks of a client that has left."""
        if self._client is not None:
            with suppress(Exception):
                await asyncio.wait_for(self._client.close(), CLOSE_SECONDS)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"The connection to the scheduler at {self._address} was lost. "
            "Run the command again to carry on."
        )

    def _no_workers(self) -> ClusterError:
        return ClusterError(
            f"The cluster at {self._address} has no workers. Start some with "
            f"“dask worker {self._address}”, and run the command again."
        )
