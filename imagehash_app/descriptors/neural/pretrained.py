"""What a descriptor may need before it can run: an extra, and a pretrained model's files."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from imagehash_app.errors import AppError, InvalidRequest
from imagehash_app.user_folders import user_folder

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
FILES = (CONFIG, WEIGHTS)

_EXTRA_MODULES = ("torch", "transformers", "huggingface_hub", "safetensors")
_WAY_BACK = "To search without it, choose another descriptor."


class ModelUnavailable(AppError):
    """A descriptor cannot run on this machine, which is no fault of any image."""


@dataclass(frozen=True)
class Pretrained:
    """A model on the Hugging Face Hub. Nothing here touches the network or imports torch.

    Stored vectors must stay comparable, so only weights with this ``fingerprint`` are accepted.
    """

    title: str
    repository: str
    revision: str
    size: int
    fingerprint: str

    @property
    def megabytes(self) -> int:
        return round(self.size / 1e6)

    @property
    def offer(self) -> str:
        """What the user is told before a download."""
        return (
            f"{self.title} needs a download of {self.megabytes} MB "
            f"from Hugging Face ({self.repository})."
        )

    @property
    def download_folder(self) -> Path:
        return user_folder("data") / "models" / self._name

    def require_extra(self) -> None:
        if not all(map(find_spec, _EXTRA_MODULES)):
            raise ModelUnavailable(
                f"{self.title} needs the extra “neural”, which is not installed. In the app's "
                "folder, run “python3 packaging/bootstrap.py --with neural run”, or in your own "
                f"environment, “pip install '.[neural]'”. {_WAY_BACK}"
            )

    def find(self) -> Path | None:
        """The folder that the user named or, failing that, the download, if it is sound."""
        self.require_extra()
        for folder in filter(None, (self._named_folder(), self.download_folder)):
            if self.fault_in(folder) is None:
                return folder
        return None

    def require(self) -> Path:
        if folder := self.find():
            return folder
        named = self._named_folder()
        cause = f"can no longer be read from {named}" if named else "is not on this computer"
        raise ModelUnavailable(
            f"The model {self.title} {cause}. To download it ({self.megabytes} MB) or name its "
            "folder, choose it under Method > Descriptor, or run “imagehash-app train” with "
            f"--yes or --model-folder. {_WAY_BACK}"
        )

    def use_folder(self, folder: Path) -> None:
        """Read the model from this folder from now on, in every library."""
        self.require_extra()
        # The Hub's own cache keeps the files two levels down.
        for candidate in (folder, folder / "snapshots" / self.revision):
            if self.fault_in(candidate) is None:
                self._note.parent.mkdir(parents=True, exist_ok=True)
                self._note.write_bytes(os.fsencode(candidate))
                return
        raise InvalidRequest(
            f"{folder} does not hold {self.title}. {self.fault_in(folder)} "
            f"Choose a folder with {CONFIG} and {WEIGHTS} from {self.repository}."
        )

    def fault_in(self, folder: Path) -> str | None:
        """Why the model cannot be read from this folder, if it cannot."""
        try:
            if not folder.is_dir():
                return "It is not a folder." if folder.exists() else "It does not exist."
            if missing := [name for name in FILES if not (folder / name).is_file()]:
                return f"It has no {' and no '.join(missing)}."
            json.loads((folder / CONFIG).read_bytes())
            stat = (folder / WEIGHTS).stat()
            # The size spares reading the gigabytes of some other model.
            if stat.st_size > 2 * self.size or self.fingerprint != _fingerprint(
                folder / WEIGHTS, (stat.st_size, stat.st_mtime_ns)
            ):
                return f"Its {WEIGHTS} is damaged, or belongs to another model."
        except OSError as error:
            return f"It cannot be read: {error.strerror}."
        except ValueError:
            return f"Its {CONFIG} is damaged."
        return None

    @property
    def _name(self) -> str:
        return self.repository.replace("/", "--")

    @property
    def _note(self) -> Path:
        return user_folder("config") / "model-folders" / self._name

    def _named_folder(self) -> Path | None:
        with suppress(FileNotFoundError):
            return Path(os.fsdecode(self._note.read_bytes()))
        return None


@lru_cache
def _fingerprint(weights: Path, stamp: tuple[int, int]) -> str | None:
    """A digest of the tensors alone, which is the same for a copy saved by ``save_pretrained``."""
    from safetensors import SafetensorError, deserialize

    try:
        tensors = deserialize(weights.read_bytes())
    except SafetensorError:
        return None
    digests = sorted(hashlib.sha256(tensor["data"]).digest() for _, tensor in tensors)
    return hashlib.sha256(b"".join(digests)).hexdigest()
