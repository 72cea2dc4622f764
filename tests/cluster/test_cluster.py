import os
import pickle
import signal
import socket
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import pytest

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.workers import reader
from imagehash_app.library.workers.cluster import ClusterError, remote
from imagehash_app.library.workers.cluster.executor import FILES_PER_THREAD, cluster_at
from imagehash_app.progress import ignore_progress
from tests.cluster import faults
from tests.cluster.dask_processes import Dask, wait_until
from tests.extras import give_up
from tests.library.photos import save_photo
from tests.videos import scene, write_film

pytestmark = pytest.mark.slow


CONNECTION = "imagehash_app.library.workers.cluster.connection"
IMAGES = 20


@pytest.fixture(scope="module")
def extra():
    if find_spec("distributed") is None:
        give_up("needs the extra “cluster”")


@pytest.fixture(scope="module")
def shared_dask(extra, tmp_path_factory):
    with closing(Dask(tmp_path_factory.mktemp("dask"))) as dask:
        dask.workers = []
        dask.wait_for_scheduler()
        yield dask


@pytest.fixture
def dask(shared_dask):
    """With two workers, whatever earlier tests did to theirs."""
    alive = [worker for worker in shared_dask.workers if worker.poll() is None]
    shared_dask.workers = alive + [shared_dask.add_worker() for _ in range(2 - len(alive))]
    return shared_dask


@pytest.fixture
def cluster(dask):
    with cluster_at(dask.address) as executor:
        wait_until(lambda: executor().files_in_flight == 2 * FILES_PER_THREAD)
        yield executor


@pytest.fixture
def photos(tmp_path):
    for number in range(IMAGES):
        save_photo(tmp_path / "photos" / f"{number}.png", number)
    return tmp_path / "photos"


@pytest.fixture
def library(tmp_path):
    with AppLibrary(tmp_path / "library.db") as library:
        yield library


@pytest.fixture
def stalled(monkeypatch, tmp_path):
    """Makes a progress callback that acts once, on the pid of a worker that is amid a batch."""
    note = tmp_path / "stalled"
    monkeypatch.setattr(reader, "read_files", partial(faults.stall_once, note))

    def when_stalled(act):
        actions = [act]
        return lambda _: (
            note.is_symlink() and actions and actions.pop()(faults.stalled_worker(note))
        )

    return when_stalled


def index_on(cluster, library, folders, progress):
    with library.using_workers(cluster):
        return library.roots.index(folders, progress)


def vectors(path):
    with closing(sqlite3.connect(path)) as db:
        return dict(
            db.execute("SELECT digest, vector FROM vectors JOIN contents ON id = content_id")
        )


def test_the_descriptors_equal_a_local_run(run, dask, photos, tmp_path):
    (photos / "empty.jpg").touch()
    there = run("index", photos, "--cluster", dask.address, "--library", tmp_path / "a", "--json")
    here = run("index", photos, "--workers", 1, "--library", tmp_path / "b", "--json")
    assert (
        there.records
        == here.records
        == [{"added": IMAGES, "changed": 0, "removed": 0, "skipped": 1}]
    )
    assert len(vectors(tmp_path / "a")) == IMAGES
    assert vectors(tmp_path / "a") == vectors(tmp_path / "b")


def test_the_frames_of_a_video_equal_a_local_run(run, dask, tmp_path):
    folder = write_film(tmp_path / "films" / "a.mp4", map(scene, range(6)), 20, rate=1).path.parent
    run("index", folder, "--videos", "--cluster", dask.address, "--library", tmp_path / "a")
    run("index", folder, "--videos", "--library", tmp_path / "b")
    assert len(vectors(tmp_path / "a")) >= 6
    assert vectors(tmp_path / "a") == vectors(tmp_path / "b")


def test_the_work_runs_under_a_dask_worker_at_low_priority(dask, cluster):
    assert cluster().submit(os.getppid).result() in [worker.pid for worker in dask.workers]
    assert cluster().submit(os.nice, 0).result() >= 10


def test_a_file_that_crashes_the_decoder_costs_only_itself(cluster, library, tmp_path, monkeypatch):
    for number, name in enumerate(["a", "poison", "unlucky"]):
        save_photo(tmp_path / "few" / f"{name}.png", number)
    monkeypatch.setattr(reader, "read_files", partial(faults.crash_on_poison, os.getpid()))
    report = index_on(cluster, library, [tmp_path / "few"], ignore_progress)
    assert (report.added, report.skipped) == (2, 1)
    assert "poison.png" in str(library.status().skipped)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda request: replace(request, build="0.0"), "Install the same version"),
        (lambda request: replace(request, paths=[p + b"?" for p in request.paths]), "cannot open"),
        (
            lambda request: replace(request, paths=[os.fsencode(__file__) for _ in request.paths]),
            "sees another file",
        ),
    ],
)
def test_an_unfit_worker_blames_no_file(cluster, library, photos, monkeypatch, fault, message):
    request = remote.RemoteCall
    monkeypatch.setattr(remote, "RemoteCall", lambda *parts: fault(request(*parts)))
    with pytest.raises(ClusterError, match=message):
        index_on(cluster, library, [photos], ignore_progress)
    assert not len(library.images.ids())
    assert not library.status().skipped


def test_a_worker_without_the_package_is_named(dask, monkeypatch):
    class Absent:
        def __init__(self, *parts):
            pass

        def __reduce__(self):
            request = pickle.dumps(remote.serve, protocol=0)
            return pickle.loads, (request.replace(b"imagehash_app", b"not_installed"),)

    monkeypatch.setattr(remote, "RemoteCall", Absent)
    with pytest.raises(ClusterError, match="cannot load imagehash-app"), cluster_at(dask.address):
        pass


def test_a_worker_with_a_broken_decoder_is_named(cluster):
    with cluster() as executor, pytest.raises(ClusterError, match=r"cannot load.*no_such_decoder"):
        executor.submit(import_module, "no_such_decoder").result()


def test_a_worker_killed_mid_run_loses_nothing(dask, cluster, library, photos, stalled):
    def kill(pid):
        (worker,) = [worker for worker in dask.workers if worker.pid == pid]
        worker.kill()
        worker.wait()

    report = index_on(cluster, library, [photos], stalled(kill))
    assert [worker.poll() for worker in dask.workers].count(-signal.SIGKILL) == 1
    assert (report.added, report.skipped) == (IMAGES, 0)


def test_a_task_that_outlives_its_workers_is_tried_at_home(dask, cluster):
    assert cluster().submit(faults.kill_the_dask_worker, os.getpid()).result() == "ran at home"
    assert [worker.wait(10) for worker in dask.workers] == [-signal.SIGKILL] * 2


def test_it_fills_the_subject_index_on_workers_that_lacked_the_model(
    dask, tiny_siglip, photos, run, monkeypatch
):
    monkeypatch.setattr("imagehash_app.library.workspace.local_workers", None)
    outcome = run("index", photos, "--subjects", "--cluster", dask.address)
    assert outcome.status == 0, outcome.stderr
    assert run("status", "--json").records[0]["indexes"]["subject"]["images"] == IMAGES


def test_an_interruption_then_the_loss_of_all_workers_then_of_the_scheduler(
    dask, cluster, library, photos, stalled, monkeypatch
):
    def interrupt(pid):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index_on(cluster, library, [photos], stalled(interrupt))

    monkeypatch.setattr(f"{CONNECTION}.PATIENCE_SECONDS", 1)
    for worker in dask.workers:
        worker.kill()
    wait_until(lambda: cluster().files_in_flight == 0)
    with pytest.raises(ClusterError, match="has no workers"):
        index_on(cluster, library, [photos], ignore_progress)
    with pytest.raises(ClusterError, match="has no workers"), cluster_at(dask.address):
        pass

    monkeypatch.setattr(f"{CONNECTION}.PATIENCE_SECONDS", 30)
    with pytest.raises(ClusterError, match="was lost"):
        index_on(
            cluster,
            library,
            [photos],
            lambda at: at.stage == "Indexing images" and dask.scheduler.kill(),
        )
    assert not library.status().skipped
    monkeypatch.setattr(reader, "read_files", faults.read_files)
    library.index()
    assert len(library.images.ids()) == IMAGES


def test_an_unreachable_scheduler(run, extra, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(f"{CONNECTION}.CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
    outcome = run("index", photos, "--cluster", address, "--library", tmp_path / "new.db")
    assert outcome.status == 1
    assert f"Error: No Dask scheduler answers at {address}." in outcome.stderr
    assert not (tmp_path / "new.db").exists()


@pytest.mark.parametrize(
    "address", ["", "127.0.0.1", ":1", "127.0.0.1:x", "127.0.0.1:99999", "http://127.0.0.1:1", "[:"]
)
def test_a_malformed_address(run, address, monkeypatch):
    monkeypatch.setitem(sys.modules, CONNECTION, None)
    outcome = run("index", "--cluster", address)
    assert outcome.status == 1
    assert "is not the address of a Dask scheduler" in outcome.stderr


def test_a_missing_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, CONNECTION, None)
    outcome = run("index", "--cluster", "127.0.0.1:1")
    assert outcome.status == 1
    assert "needs the extra “cluster”" in outcome.stderr
