"""Models that their makers publish as ONNX files, which are kept as they came."""

import hashlib
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from imagehash_app.descriptors.neural import runtime
from imagehash_app.descriptors.neural.pretrained import Pretrained, PublishedFile, sha256_of


def published_model(
    title: str, repository: str, revision: str, option: str, *files: PublishedFile
) -> Pretrained:
    """``option`` is the one of ``index`` that gets it."""
    names = tuple(file.name for file in files)
    return Pretrained(
        title,
        repository,
        revision,
        files,
        fingerprint=_joined(*(file.sha256 for file in files)),
        convert=partial(_copy, names),
        parts=names,
        kept_size=sum(file.size for file in files),
        how_to_get=f"use the window's File menu, or run “imagehash-app index {option}”.",
    )


def _copy(names: tuple[str, ...], source: Path, target: Path) -> str:
    return _joined(*(sha256_of(Path(shutil.copyfile(source / n, target / n))) for n in names))


def _joined(*digests: str) -> str:
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def graph_of(model: Pretrained) -> Any:
    """Its first file, once the digests have been checked."""
    import onnx

    model.check(*model.parts)
    return onnx.load_from_string((model.folder / model.parts[0]).read_bytes())


def session_for(graph: Any, has_arena: bool = True) -> Any:
    """On the CPU. An arena would keep memory for every size of input."""
    options = runtime.session_options()
    options.enable_cpu_mem_arena = has_arena
    options.add_session_config_entry("session.disable_quant_qdq", "1")  # Dequantises once.
    start = runtime.onnx_runtime().InferenceSession
    return start(graph.SerializeToString(), options, [runtime.CPU])
