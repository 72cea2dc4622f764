"""``kill -9`` at seeded moments. ``IMAGEHASH_APP_KILLS`` sets how many; ``-s`` shows where."""

import os
import random
import shutil
import signal
import sys
import time
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from imagehash_app.library.app_library import AppLibrary
from tests.library import faults
from tests.library.photos import edit_photo, label, labels_at, save_photo, tinted_folder
from tests.library.test_workers import has_ended, wait_until
from tests.library.victim import OTHER_DESCRIPTOR, STORING
from tests.systems import WINDOWS

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("IMAGEHASH_APP_KILLS", 3))


def start_victim(scene, path):
    shutil.copy(scene.library, path)
    return faults.start("-m", "tests.library.victim", path, str(scene.busy_image))


def stages(victim, said):
    for line in victim.stdout:
        said.append(line)
        if line.startswith("stage"):
            yield line.strip().split("\t")[1]


def last(kind, said):
    return next((line.strip().split("\t")[1] for line in said[::-1] if line.startswith(kind)), None)


def stage_lengths(scene, path):
    """Let the work run to its end, and time each stage."""
    starts = {}
    with start_victim(scene, path) as victim:
        for stage in stages(victim, []):
            starts.setdefault(stage, time.monotonic())
            if stage == "done":
                victim.kill()
                break
    assert "done" in starts
    return {stage: end - start for (stage, start), (_, end) in pairwise(starts.items())}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A labelled library, whose folder has since had files added, moved, edited and deleted."""
    home = tmp_path_factory.mktemp("kills")
    photos = tinted_folder(home / "photos", each=4)
    kept, moved, edited, deleted = sorted((photos / "red").iterdir())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(home))
        with AppLibrary(home / "before.db") as library:
            library.index(photos)
            for path in (kept, moved, edited):
                label(library, path, path.stem)
            busy_image = library.examples.read(photos / "blue" / "blue-0.jpg").image_id
        deleted.unlink()
        edit_photo(edited)
        labelled = [kept, moved.rename(photos / "green" / moved.name), edited]
        for number in range(48):
            save_photo(photos / f"new-{number % 3}" / f"{number}.jpg")
        scene = SimpleNamespace(library=library.path, busy_image=busy_image, labelled=labelled)
        scene.photos, scene.fingerprint = photos, faults.fingerprint(photos)
        scene.lengths = stage_lengths(scene, home / "whole.db")
    scene.descriptors = faults.descriptors(home / "whole.db")
    return scene


def moment(scene, number):
    """Long stages are favoured, but short ones are not left out."""
    rng = random.Random(number)
    part = (STORING, "train", "index")[number % 3]
    lengths = {stage: length for stage, length in scene.lengths.items() if stage.startswith(part)}
    [stage] = rng.choices(list(lengths), [length**0.5 for length in lengths.values()])
    return stage, rng.uniform(0, lengths[stage])


def living_in_session(session):
    """Only Linux has a /proc to list them by. ``test_workers`` looks for orphans on Windows."""

    def belongs(pid):
        try:
            return os.getsid(pid) == session
        except ProcessLookupError:
            return False

    if sys.platform != "linux":
        return []
    pids = (int(entry.name) for entry in Path("/proc").glob("[0-9]*"))
    return [pid for pid in pids if belongs(pid) and not has_ended(pid)]


def kill_at(victim, stage, delay):
    """Returns all that it said, and how many workers it had."""
    said = []
    with victim:
        next(each for each in stages(victim, said) if each in (stage, "done"))
        time.sleep(delay)
        if not WINDOWS:
            victim.send_signal(signal.SIGSTOP)
        workers = len(set(living_in_session(victim.pid)) - {victim.pid})
        assert victim.poll() is None
        victim.kill()
        said += victim.stdout
    return said, workers


@pytest.mark.parametrize("number", range(KILLS))
def test_a_kill_loses_nothing(scene, tmp_path, decoded, number):
    path = tmp_path / "library.db"
    victim = start_victim(scene, path)
    said, workers = kill_at(victim, *moment(scene, number))
    wait_until(lambda: not living_in_session(victim.pid))

    with AppLibrary(path) as library:
        assert faults.is_sound(path)
        images = library.status().images
        print(f"\nkilled in {last('stage', said)}; {workers} workers; {images} images")
        assert library.search(scene.labelled[0])[0].path == scene.labelled[0]
        if confirmed := last("label", said):
            [stored] = library.images.one(scene.busy_image).labels
            assert int(stored) - int(confirmed) in (0, 1)

        library.index()
        library.train("stph", descriptor=OTHER_DESCRIPTOR)
        for photo in scene.labelled:
            arrived = {"green"} if photo == scene.labelled[1] else set()  # It was moved there.
            assert set(labels_at(library, photo)) == {photo.stem, *arrived}
        assert len(library.search(scene.labelled[0], top=99)) == 59
    assert faults.descriptors(path) == scene.descriptors
    assert faults.fingerprint(scene.photos) == scene.fingerprint
