"""A pretrained model: where it comes from, and the converted form that is kept of it."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from imagehash_app.errors import AppError
from imagehash_app.user_folders import user_folder

MANIFEST = "converted.json"


class ModelUnavailable(AppError):
    """A descriptor cannot run on this machine, which is no fault of any image."""


@dataclass(frozen=True)
class PublishedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Pretrained:
    """A model on the Hugging Face Hub. Nothing here touches the network.

    ``convert(source, target)`` writes ``parts`` from the publisher's ``files``, and returns a
    digest of what it read. Stored vectors must stay comparable, so it has to be ``fingerprint``.
    """

    title: str
    repository: str
    revision: str
    files: tuple[PublishedFile, ...]
    fingerprint: str
    convert: Callable[[Path, Path], str]
    parts: tuple[str, ...]
    kept_size: int
    how_to_get: str

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def megabytes(self) -> int:
        return max(round(self.size / 1e6), 1)

    @property
    def offer(self) -> str:
        """What the user is told before a download."""
        smaller = f" A smaller form of {self.kept_size / 1e6:.0f} MB stays on disk."
        return (
            f"{self.title} needs a download of {self.megabytes:,} MB from Hugging Face "
            f"({self.repository}).{smaller * (self.kept_size != self.size)}"
        )

    @property
    def folder(self) -> Path:
        """Where the converted form is kept."""
        return user_folder("data") / "models" / self.repository.partition("/")[2]

    @property
    def hub_name(self) -> str:
        return self.repository.replace("/", "--")

    def find(self) -> Path | None:
        """The model's folder, if it looks whole. Contents are checked as they are loaded."""
        if not self.folder.exists():
            self._convert_former()
        return None if self.fault_in(self.folder) else self.folder

    def require(self) -> Path:
        if folder := self.find():
            return folder
        is_damaged = self.folder.exists()
        raise self._unavailable(
            f"in {self.folder} is damaged" if is_damaged else "is not on this computer"
        )

    def fault_in(self, folder: Path, thorough: bool = False) -> str | None:
        """Why this is not a whole converted form, by its sizes or also by its digests."""
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["fingerprint"] != self.fingerprint:
                return "It holds another model."
            for name in self.parts:
                size, digest = manifest["parts"][name]
                if not (folder / name).is_file():
                    return f"It has no {name}."
                if (folder / name).stat().st_size != size or (
                    thorough and sha256_of(folder / name) != digest
                ):
                    return f"Its {name} is damaged."
        except OSError as error:
            return f"It cannot be read: {error.strerror}."
        except (ValueError, LookupError, TypeError):
            return f"Its {MANIFEST} is damaged."
        return None

    def seal(self, folder: Path) -> None:
        """Record what a conversion wrote."""
        parts = {
            name: ((folder / name).stat().st_size, sha256_of(folder / name)) for name in self.parts
        }
        for name in self.parts:  # Or a power cut could leave files of the right size, but empty.
            with (folder / name).open("r+b") as file:
                os.fsync(file)
        manifest = {"repository": self.repository, "fingerprint": self.fingerprint, "parts": parts}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))

    def check(self, *parts: str) -> None:
        """Read these parts of the converted form, before they are trusted."""
        recorded = json.loads((self.folder / MANIFEST).read_bytes())["parts"]
        if any(sha256_of(self.folder / name) != recorded[name][1] for name in parts):
            with suppress(OSError):  # So that the model is offered again.
                (self.folder / MANIFEST).unlink()
            raise self._unavailable(f"in {self.folder} is damaged")

    def _unavailable(self, cause: str) -> ModelUnavailable:
        return ModelUnavailable(
            f"The model {self.title} {cause}. To download it ({self.megabytes:,} MB) or name its "
            f"folder, {self.how_to_get}"
        )

    def _convert_former(self) -> None:
        """Version 0.1 kept a download as it came, or a note of the user's own folder."""
        note = user_folder("config") / "model-folders" / self.hub_name
        ours = self.folder.with_name(self.hub_name)
        with suppress(Exception):  # The model is then offered like any that is missing.
            source = (
                Path(os.fsdecode(note.read_bytes())) if note.exists() else ours.resolve(strict=True)
            )
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.folder.parent) as scratch:
                (draft := Path(scratch, "model")).mkdir()
                if self.convert(source, draft) == self.fingerprint:
                    self.seal(draft)
                    draft.rename(self.folder)
                    note.unlink(missing_ok=True)
                    shutil.rmtree(ours)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
