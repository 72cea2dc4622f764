"""Words to token numbers, without holding the vocabulary in memory.

The whole tokenizer takes 300 MB and seconds to load. A text can only ever merge into pieces that
occur in it, so one made from just those gives the same tokens.
"""

import hashlib
import io
import json
import re
from pathlib import Path

import numpy as np

TOKENIZER = "tokenizer.json"
FILES = _PIECES, _MERGES = "pieces.npy", "merges.npy"
LENGTH = 64

_PAD, _END = 0, 1
_SPACE = "▁"
_LONGEST_PIECE = 16  # In characters. Only runs of white space are longer.
# What spells out a character that is no piece. The tab stands for its own byte.
_FALLBACKS = ["\t", *(f"<0x{byte:02X}>" for byte in range(256))]
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff▁]+")


def convert(source: Path, target: Path) -> str:
    """Store the pieces sorted, and the merges as rows of them. Returns a digest of both."""
    model = json.loads((source / TOKENIZER).read_bytes())["model"]
    texts = sorted(piece for piece in model["vocab"] if len(piece) <= _LONGEST_PIECE)
    rows = {text: row for row, text in enumerate(texts)}
    encoded = np.array([text.encode() for text in texts])
    pieces = np.empty(len(texts), [("text", encoded.dtype), ("id", "<i4")])
    pieces["text"], pieces["id"] = encoded, [model["vocab"][text] for text in texts]
    merges = np.array(
        [(rows[a], rows[b], rows[a + b]) for a, b in model["merges"] if a + b in rows], "<i4"
    )
    for name, array in ((_PIECES, pieces), (_MERGES, merges)):
        content = io.BytesIO()  # Writing to a file itself, numpy hides that the disk is full.
        np.save(content, array)
        (target / name).write_bytes(content.getbuffer())
    return hashlib.sha256(pieces.tobytes() + merges.tobytes()).hexdigest()


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        pieces = np.load(folder / _PIECES)
        self._texts, self._ids = pieces["text"].copy(), pieces["id"].copy()
        self._merges = np.load(folder / _MERGES)

    def encode(self, words: str) -> list[int]:
        """Exactly ``LENGTH`` tokens: the words in lower case, an end mark, and padding."""
        text = _BLANKS.sub(" ", words).strip()[: LENGTH * _LONGEST_PIECE].lower()
        tokens = self._tokens(text.replace(" ", _SPACE))[: LENGTH - 1]
        return [*tokens, _END] + [_PAD] * (LENGTH - 1 - len(tokens))

    def _tokens(self, text: str) -> list[int]:
        from tokenizers import Tokenizer
        from tokenizers.models import BPE

        rows = self._rows_within(text)
        pieces = {row: self._texts[row].decode() for row in rows.tolist()}
        merges = self._merges[np.isin(self._merges[:, 2], rows)].tolist()
        model = BPE(
            {piece: number for number, piece in enumerate(pieces.values())},
            [(pieces[left], pieces[right]) for left, right, _ in merges],
            byte_fallback=True,
        )
        return self._ids[rows[Tokenizer(model).compile().encode(text).ids]].tolist()

    def _rows_within(self, text: str) -> np.ndarray:
        lengths = range(1, _LONGEST_PIECE + 1)
        parts = {text[start : start + length] for start in range(len(text)) for length in lengths}
        wanted = np.array([part.encode() for part in (*parts, *_FALLBACKS)])
        rows = np.searchsorted(self._texts, wanted.astype(self._texts.dtype))
        rows = rows.clip(max=len(self._texts) - 1)
        return np.unique(rows[self._texts[rows] == wanted])
