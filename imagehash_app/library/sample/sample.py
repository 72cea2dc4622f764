"""The sample library: labelled scenes that the app paints itself, to be tried offline."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from imagehash_app.library import locations
from imagehash_app.library.drafts import draft_in
from imagehash_app.library.sample.scenes import SCENES, paint_scene
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress

PICTURES_PER_LABEL = 30

_STAGE = "Painting the sample"
# Pillow's larger steps release the interpreter lock; more threads would only queue for it.
_THREADS = 2


def sample_library() -> Path:
    """The sample's own library file, which keeps it apart from the user's photos."""
    return locations.data_folder() / "sample.db"


def paint_sample(progress: ProgressCallback = ignore_progress) -> Path:
    """Paint the pictures that the sample lacks, one sub-folder a label, and return its folder."""
    folder = locations.data_folder() / "Sample"
    pictures = [
        (folder / label / f"{label.lower()}-{seed:02}.jpg", label, seed)
        for label in SCENES
        for seed in range(1, PICTURES_PER_LABEL + 1)
    ]
    missing = [(path, label, seed) for path, label, seed in pictures if not path.exists()]
    done = len(pictures) - len(missing)
    progress(Progress(_STAGE, done, len(pictures)))
    painters = ThreadPoolExecutor(_THREADS)
    try:
        for job in [painters.submit(_save_scene, *picture) for picture in missing]:
            job.result()
            done += 1
            progress(Progress(_STAGE, done, len(pictures)))
    finally:
        painters.shutdown(cancel_futures=True)
    return folder


def _save_scene(path: Path, label: str, seed: int) -> None:
    # The draft lies outside the sample, so that a killed run leaves nothing there to be indexed.
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_in(locations.data_folder()) as draft:
        paint_scene(label, seed).save(draft, "JPEG", quality=92, subsampling="4:4:4")
        draft.replace(path)
