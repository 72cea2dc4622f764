"""Tells what ``--data`` holds, and loads it."""

from collections.abc import Sequence
from pathlib import Path

from imagehash_app.benchmark import class_folders
from imagehash_app.benchmark.dataset import Dataset, Warn
from imagehash_app.benchmark.official import SOURCES, instructions
from imagehash_app.benchmark.protocols import Protocol
from imagehash_app.errors import InvalidRequest
from imagehash_app.progress import ProgressCallback


def load_folder(
    folder: Path, protocol: Protocol, names: Sequence[str], progress: ProgressCallback, warn: Warn
) -> list[Dataset]:
    """The papers' data sets, or those of them in ``names``; failing that, class folders."""
    wanted = names or protocol.datasets
    if not folder.is_dir():
        raise InvalidRequest(f"There is no folder at {folder}. {instructions(wanted)}")
    present = {name: path for name, source in SOURCES.items() if (path := source.locate(folder))}
    if not present and not names:
        return [_load_classes(folder, protocol, progress, warn)]
    if missing := [name for name in wanted if name not in present]:
        titles = " or ".join(SOURCES[name].title for name in missing)
        message = f"There is no {titles} in {folder}. {instructions(missing)}"
        if names or len(missing) == len(wanted):
            raise InvalidRequest(message)
        warn(message)
    return [
        SOURCES[name].load(present[name], protocol.name, progress, warn)
        for name in wanted
        if name in present
    ]


def _load_classes(
    folder: Path, protocol: Protocol, progress: ProgressCallback, warn: Warn
) -> Dataset:
    files = class_folders.find_files(folder, progress, warn)
    if len({file.label for file in files}) < 2:
        raise InvalidRequest(
            f"{folder} holds neither the paper's data nor two or more sub-folders of images, "
            f"one for each class. {instructions(protocol.datasets)}"
        )
    return class_folders.load(folder.name, files, progress, warn)
