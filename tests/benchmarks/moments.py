"""How often a frame, a screenshot or some words find the right video and the right shot.

    python -m tests.benchmarks.moments frames|screenshots|words DATA SCRATCH [--split tune|report]

DATA holds photos/ and video/. The two splits have different seeds and no photo in common. Words
need the model on this computer. SCRATCH keeps the films and the libraries for reuse.
"""

import argparse
import pickle
import shutil
import time
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app.library.app_library import AppLibrary
from tests.benchmarks import films
from tests.benchmarks.subjects import words_for

SPLITS = ("tune", "report")
FILMS, SHOTS, OTHER_PHOTOS = 10, 20, 500
WORDS_FILMS = 4


def kept(path, make):
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def indexed(scratch, subjects=None):
    library = AppLibrary(scratch / "library.db")
    library.passes.turn("videos", True)
    library.index(scratch / "files", subjects=subjects)
    times = [library.images.frame_times(image_id) for image_id in library.images.ids().tolist()]
    print(f"{len(times)} files, {sum(map(bool, times))} videos, {sum(map(len, times))} frames")
    return library


def make_films(data, scratch, half, rng):
    """The cut films, the real clips, and a film that is not indexed. The library also gets other
    photos, and those that the first film was cut from."""
    photos = rng.permutation(sorted(data.glob("photos/*/*/*.jpg"))[half::2]).tolist()
    sources = [photos[number * SHOTS :][:SHOTS] for number in range(FILMS + 2)]
    paths = [scratch / "files" / f"{number}.mp4" for number in range(FILMS)]
    cut = [
        films.cut_film(path, each, (2, 8), (0.55, 0.85), rng)
        for path, each in zip(paths, sources, strict=False)
    ]
    absent = films.cut_film(
        scratch / "absent.mp4", sources[-1] + sources[-2], (2, 3), (0.55, 0.85), rng
    )
    for number, photo in enumerate(sources[0] + photos[-OTHER_PHOTOS:]):
        shutil.copyfile(photo, scratch / "files" / f"{number}.jpg")
    clips = [
        shutil.copyfile(e, scratch / "files" / e.name) for e in sorted(data.glob("video/*.mp4"))
    ]
    return cut, [films.one_shot(clip) for clip in clips], absent


def seeded_frames(among, count, rng):
    for film in among:
        times = rng.uniform(0, film.duration, count // len(among))
        for at, frame in films.frames_at(film, times):
            yield film, at, frame


def measure(library, title, among, count, edit, rng):
    """Returns each right answer, with the frame that was asked for."""
    right, seconds = [], []
    for film, at, frame in seeded_frames(among, count, rng):
        query, started = edit(frame, rng), time.process_time()
        found = library.copies.search(query)
        seconds.append(time.process_time() - started)
        if found and found[0].path == film.path and film.shot_at(found[0].time) == film.shot_at(at):
            right.append((film, at, frame, found[0]))
        else:
            gave = [(copy.path.name, copy.time) for copy in found]
            print(f"    {film.path.name} at {at:.2f}, shot {film.shot_at(at)}, gave {gave}")
    off = np.median([abs(copy.time - at) for _, at, _, copy in right])
    print(
        f"{title}: {len(right)} of {len(seconds)}; median {off:.1f} s from the frame; "
        f"median {np.median(seconds):.2f} s of CPU, at most {max(seconds):.2f}",
        flush=True,
    )
    return right


def measure_closeness(library, right):
    """Against a plain comparison of the unedited frame with every stored one."""
    stored, closest = {}, 0
    for film, _, frame, copy in right:
        times = library.images.frame_times(copy.image_id)
        if film.path not in stored:
            stored[film.path] = [picture for _, picture in films.frames_at(film, times)]
        gaps = [films.difference(frame, each) for each in stored[film.path]]
        closest += gaps[times.index(copy.time)] <= 1.1 * min(gaps) + 1
    print(f"  The closest stored frame, or one within a tenth of its error: {closest}")


def measure_strangers(library, title, absent, count, edit, rng):
    rejected = 0
    for _, at, frame in seeded_frames([absent], count, rng):
        found = library.copies.search(edit(frame, rng))
        rejected += not found
        if found:
            print(f"    stranger at {at:.2f} gave {[(c.path.name, c.time) for c in found]}")
    print(f"{title}: no copy for {rejected} of {count}", flush=True)


def measure_photos(library, film, scratch, rng):
    firsts = both = 0
    for photo in (scratch / "files" / f"{number}.jpg" for number in range(SHOTS)):
        found = library.copies.search(films.shrunk(Image.open(photo).convert("RGB"), rng))
        firsts += bool(found) and found[0].path == photo
        both += film.path in [copy.path for copy in found]
    print(f"Of {SHOTS} photos that a film shows, {firsts} came first; {both} listed the film")


def copies(kind, data, scratch, half, count):
    rng = np.random.default_rng(half)
    cut, clips, absent = kept(scratch / "films", lambda: make_films(data, scratch, half, rng))
    rng = np.random.default_rng([half, 1])
    with indexed(scratch) as library:
        library.copies.prepare()
        if kind == "frames":
            measure(library, "Frames of pans", cut, 2 * count, films.shrunk, rng)
            right = measure(library, "Frames of real clips", clips, count, films.shrunk, rng)
            measure_closeness(library, right)
            measure_strangers(library, "Other frames", absent, count // 2, films.shrunk, rng)
            measure_photos(library, cut[0], scratch, rng)
            return
        for edit in (films.full_screen, films.in_a_window):
            measure(library, f"Pans, {edit.__name__}", cut, count // 2, edit, rng)
            measure(library, f"Real clips, {edit.__name__}", clips, count // 4, edit, rng)
        measure_strangers(library, "Other windows", absent, count // 4, films.in_a_window, rng)


def make_class_films(data, scratch, half):
    """For each class, its film and the number of its one shot. No name gives a class away."""
    rng, truth = np.random.default_rng(half), {}
    classes = rng.permutation(sorted((data / "photos" / "caltech101").iterdir()))
    for number, some in enumerate(np.array_split(classes, WORDS_FILMS)):
        photos = [rng.choice(sorted(each.glob("*.jpg"))[half::2]) for each in some]
        film = films.cut_film(scratch / "files" / f"{number}.mp4", photos, (1.5, 3), (0.85, 1), rng)
        truth |= {each.name: (film, shot) for shot, each in enumerate(some)}
    return truth


def words(data, scratch, half):
    truth, right = kept(scratch / "films", lambda: make_class_films(data, scratch, half)), 0
    names = {(film.path, shot): name for name, (film, shot) in truth.items()}
    by_path = {film.path: film for film, _ in truth.values()}
    with indexed(scratch, subjects=True) as library:
        for name in sorted(truth):
            (hit,) = library.search(text=words_for(name), top=1)
            found = names[hit.path, by_path[hit.path].shot_at(hit.time)]
            right += found == name
            if found != name:
                print(f"    {name} gave {found}")
    print(f"The right film and shot for {right} of {len(truth)} class names")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("frames", "screenshots", "words"))
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--count", type=int, default=40, help="scales the numbers of queries")
    options = parser.parse_args()
    scratch = (
        options.scratch.resolve()
        / f"{'words' if options.kind == 'words' else 'copies'}-{options.split}"
    )
    scratch.mkdir(parents=True, exist_ok=True)
    half = SPLITS.index(options.split)
    if options.kind == "words":
        words(options.data, scratch, half)
    else:
        copies(options.kind, options.data, scratch, half, options.count)


if __name__ == "__main__":
    main()
