"""Kills each kind of job at seeded steps, and checks that nothing is lost. Linux only.

A step is an SQL statement or a call on the file system. Victims are forked from this process, and
do their workers' tasks themselves, so a kill costs no start of Python and always hits one place.
"""

import argparse
import os
import pickle
import random
import signal
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import Executor, Future
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.backup import backup_file
from imagehash_app.library.copies import edits
from imagehash_app.library.indexing import sync
from imagehash_app.library.models import trainer
from imagehash_app.library.passes import runner
from imagehash_app.library.workers import tasks
from imagehash_app.library.workers.pictures import digest_of
from imagehash_app.library.workspace import Workspace
from imagehash_app.store.connections import Connections
from imagehash_app.user_folders import backups_of
from tests.benchmarks.kill_jobs import JOBS, Scene
from tests.library import faults

FILE_EVENTS = {"open", "os.link", "os.mkdir", "os.remove", "os.rename", "os.scandir", "os.utime"}
USERS_WORK = (
    "SELECT digest, label FROM own_labels JOIN contents ON id = content_id ORDER BY 1, 2",
    "SELECT * FROM not_duplicates",
)
RESULTS = (
    *USERS_WORK,
    "SELECT path FROM exclusions ORDER BY 1",
    "SELECT path FROM protections ORDER BY 1",
    "SELECT digest, codes FROM fingerprints JOIN contents ON id = content_id ORDER BY 1",
)


class AtOnce(Executor):
    def submit(self, task, /, *arguments):
        future = Future()
        future.set_result(task(*arguments))
        return future


def make_cheap():
    """Pure computations hold no step, so each is done once and remembered."""

    def remember(owner, name, key_of):
        compute, results = getattr(owner, name), {}

        def remembering(*arguments):
            if (key := key_of(*arguments)) not in results:
                results[key] = compute(*arguments)
            return results[key]

        setattr(owner, name, remembering)

    remember(tasks, "decode_file", lambda file, _, *side: (digest_of(file), file.seek(0), side))
    remember(trainer, "fit_model", lambda *given: pickle.dumps(given[:-1]))
    remember(edits, "_is_copy", lambda *pictures: tuple(each.tobytes() for each in pictures))
    sync.threadpool_limits = runner.threadpool_limits = lambda *_: nullcontext()
    Workspace.executor = lambda self, *steps: AtOnce()
    Workspace.decode = lambda self, task, *arguments: task(*arguments)


def run(scene, job):
    with AppLibrary(scene.path) as library:
        JOBS[job][1](scene, library)


def run_victim(scene, job, fatal_step):
    """Returns how many steps the job has, or None if it was killed."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            steps = count_steps(os.fspath(scene.folder), fatal_step)
            run(scene, job)
            os.write(writing, str(steps["taken"]).encode())
        except BaseException:
            traceback.print_exc()
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        answer = pipe.read()
    return None if os.waitpid(pid, 0)[1] == signal.SIGKILL else int(answer)


def count_steps(folder, fatal_step):
    steps, connect = Counter(), Connections._open

    def step(*_):
        steps["taken"] += 1
        if steps["taken"] == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments):
        db = connect(*arguments)
        db.set_trace_callback(lambda sql: sql.startswith(("PRAGMA", "--")) or step())
        return db

    Connections._open = traced
    sys.addaudithook(
        lambda event, about: event in FILE_EVENTS and folder in str(about[0]) and step()
    )
    return steps


def outcome(scene):
    """All that must not depend on whether the job was interrupted."""
    with AppLibrary(scene.path) as library:
        status = library.status()
        found = sorted(hit.path for hit in library.search(scene.photos / "red" / "new.jpg", top=99))
    photos = [*scene.photos.rglob("*.*"), *scene.trash.iterdir(), *scene.out.glob("*.jpg")]
    return {
        "status": status,
        "search": found,
        "descriptors": faults.descriptors(scene.path),
        "work": [faults.rows(scene.path, sql) for sql in RESULTS],
        "photos": {path: path.read_bytes() for path in photos},
        "backups": [
            bool(backup_file.read(path))
            for path in (*backups_of(scene.path)[:1], *scene.out.glob("*.backup"))
        ],
        "exports": sorted(scene.out.iterdir()),
        "drafts": [
            path for place in (scene.run, scene.folder / "home") for path in place.rglob("*.part*")
        ],
    }


class Trial:
    """The kills of one job, whose steps come in a seeded order."""

    def __init__(self, scene, job):
        self.scene, self.job, self.stage = scene, job, JOBS[job][0]
        scene.reset(self.stage)
        queries = () if self.stage == "blank" else USERS_WORK
        self.work_before = {sql: set(faults.rows(scene.path, sql)) for sql in queries}
        run(scene, job)
        if job == "put back":  # What was handed to the keeper is taken back.
            self.work_before = {
                sql: rows & set(faults.rows(scene.path, sql))
                for sql, rows in self.work_before.items()
            }
        self.expected = outcome(scene)
        scene.reset(self.stage)
        self.steps = run_victim(scene, job, fatal_step=0)
        self.waiting = random.Random(job).sample(range(1, self.steps + 1), self.steps)
        self.kills = self.failures = 0

    def kill(self):
        self.scene.reset(self.stage)
        step = self.waiting.pop()
        is_killed = run_victim(self.scene, self.job, step) is None
        if lost := self._losses() if is_killed else ["the kill missed"]:
            print(f"{self.job}, step {step}: {', '.join(lost)}", file=sys.stderr)
        self.kills += 1
        self.failures += bool(lost)

    def _losses(self):
        path = self.scene.path
        if not faults.is_sound(path):
            return ["soundness"]
        with AppLibrary(path):
            names = ("copy.jpg", "copy.xmp")
            places = [
                [(up / name).exists() for up in (self.scene.photos, self.scene.trash)]
                for name in names
            ]
        if places not in ([[True, False]] * 2, [[False, True]] * 2):
            return ["a picture's sidecar"]
        if any(not rows <= set(faults.rows(path, sql)) for sql, rows in self.work_before.items()):
            return ["the user's work"]
        run(self.scene, self.job)
        return [name for name, value in outcome(self.scene).items() if value != self.expected[name]]


def turns(trials):
    while trials := [trial for trial in trials if trial.waiting]:
        yield from trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    options = parser.parse_args()
    make_cheap()
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene(Path(folder).resolve())
        trials = [Trial(scene, job) for job in options.jobs]
        for done, trial in enumerate(islice(turns(trials), options.kills), 1):
            trial.kill()
            if done % 50 == 0:
                print(f"{done} kills", file=sys.stderr)
    print("| Job | Steps | Kills | Failures |\n|---|---|---|---|")
    for trial in trials:
        print(f"| {trial.job} | {trial.steps} | {trial.kills} | {trial.failures} |")
    return any(trial.failures for trial in trials)


if __name__ == "__main__":
    sys.exit(main())
