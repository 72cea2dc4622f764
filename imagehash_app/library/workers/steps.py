"""The worker task of the passes: a content is decoded once, and each pass computes its step."""

import io
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from PIL import Image

from imagehash_app.descriptors import DESCRIPTORS, descriptor_named
from imagehash_app.descriptors.neural.pretrained import Pretrained
from imagehash_app.descriptors.neural.runtime import maths_threads
from imagehash_app.imaging import video
from imagehash_app.imaging.decode import WORKING_SIZE, LargeImage, decode, shrunk
from imagehash_app.library.workers import tasks
from imagehash_app.library.workers.pictures import digest_of, has_stamp, kept_alive, open_local
from imagehash_app.library.workers.tasks import CHANGED, Failed, Task, TooLarge, guarded
from imagehash_app.store.contents import ContentFile

THUMBNAIL, FILE = 0, -1
_SIDE_BY_SIDE = 2


@dataclass(frozen=True)
class Step:
    """What a worker computes for a pass. ``compute`` must be importable.

    ``needs`` is the longest side of the pixels that it takes, or ``THUMBNAIL``, or ``FILE`` for
    the open file and its ``ContentFile``. ``load`` is its cost, counted in pictures.
    """

    compute: Callable[..., Any]
    needs: int = WORKING_SIZE
    models: tuple[Pretrained, ...] = ()
    takes_thumbnail: bool = True
    """Whether the thumbnail can stand in for a file that is offline or has changed."""
    load: int = 1
    looks_closer: bool = False
    """Whether it also takes a function that decodes the picture with a longest side. Beside other
    steps, a call of that ends it with ``TooLarge``, and it is left to be done alone."""

    def on(self, pixels: Image.Image, decoded: Callable[[int], Image.Image]) -> Any:
        return self.compute(pixels, decoded) if self.looks_closer else self.compute(pixels)


@dataclass(frozen=True, kw_only=True)
class PassTask(Task):
    source: ContentFile
    steps: Mapping[str, Step]
    """By the name of the pass."""
    thumbnail: bytes = b""
    """To be used in place of the file."""
    is_last_try: bool = False

    @property
    def load(self) -> int:
        return max(step.load for step in self.steps.values())

    @property
    def side(self) -> int:
        return max(step.needs for step in self.steps.values())

    @property
    def bytes_read(self) -> int:
        return self.size if self.source.time is None and not self.thumbnail else 0


@dataclass(frozen=True)
class Describe:
    """A descriptor's function, which travels to the workers by name."""

    name: str

    def __call__(self, pixels: Image.Image) -> Any:
        return DESCRIPTORS[self.name].describe(pixels)


def describing(descriptor: str) -> Step:
    model = descriptor_named(descriptor).pretrained
    return Step(Describe(descriptor), models=(model,) if model else ())


def compute_steps(batch: list[PassTask]) -> list[dict[str, Any] | Failed | TooLarge]:
    """For each task, each pass's result or failure by name, unless there are no pixels."""
    if maths_threads() < 2 or not all(map(_leaves_cores_idle, batch)):
        return [guarded(_compute, task) for task in batch]
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as threads:
        return list(threads.map(partial(guarded, _compute), batch))


def _leaves_cores_idle(task: PassTask) -> bool:
    """A large decode takes one of the worker's cores, so a model may have the others meanwhile.
    A close look keeps all busy, and needs the memory."""
    return task.side > WORKING_SIZE and not all(step.looks_closer for step in task.steps.values())


def _compute(task: PassTask) -> dict[str, Any] | Failed:
    if task.thumbnail:
        return _on_pixels(task, lambda _: decode(io.BytesIO(task.thumbnail)).pixels)
    source = task.source
    with open_local(task.path) as file:
        if source.time is None:
            results = _on_pixels(task, lambda side: tasks.decode_file(file, task, side).pixels)
            return results if digest_of(file) == source.digest else CHANGED
        # A video is too large to digest for each frame, so its size and mtime vouch for it.
        if not has_stamp(file, source.stamp):
            return CHANGED
        results = _in_video(task, kept_alive(file))
        return results if has_stamp(file, source.stamp) else CHANGED


def _in_video(task: PassTask, file: BinaryIO) -> dict[str, Any]:
    if task.side == FILE:
        return {name: step.compute(file, task.source) for name, step in task.steps.items()}
    return _on_pixels(task, lambda side: video.frame_at(file, task.source.time or 0, side).pixels)


def _on_pixels(task: PassTask, decoded: Callable[[int], Image.Image]) -> dict[str, Any]:
    pixels = decoded(task.side or WORKING_SIZE)

    def result(step: Step) -> Any:
        if task.thumbnail and not step.takes_thumbnail:
            return CHANGED
        small = shrunk(pixels, step.needs or WORKING_SIZE)
        if len(task.steps) > 1:
            return guarded(step.on, small, _not_now)
        if isinstance(outcome := guarded(step.on, small, decoded), TooLarge):
            raise LargeImage
        return outcome

    return {name: result(step) for name, step in task.steps.items()}


def _not_now(side: int) -> Image.Image:
    raise LargeImage
