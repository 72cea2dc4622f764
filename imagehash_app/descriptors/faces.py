"""Finds faces with YuNet (Wu et al., 2023), and describes each with SFace (Zhong et al., 2021)."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from imagehash_app.descriptors.neural.pretrained import PublishedFile
from imagehash_app.descriptors.neural.published import graph_of, published_model, session_for
from imagehash_app.descriptors.neural.runtime import Lazy

YUNET = published_model(
    "YuNet",
    "opencv/face_detection_yunet",
    "main",
    "--people",
    PublishedFile(
        "face_detection_yunet_2023mar.onnx",
        232_589,
        "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    ),
)
SFACE = published_model(
    "SFace",
    "opencv/face_recognition_sface",
    "main",
    "--people",
    PublishedFile(
        "face_recognition_sface_2021dec_int8bq.onnx",
        10_667_852,
        "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    ),
)
VERSION = "yunet-sface/1"
DIMENSIONS = 128
PICTURE_SIDE = 2048
"""Faces are described at this size, and looked for in a smaller copy."""
_SEARCH_SIDE, _CLOSE_SIDE, _ALIGNED_SIDE = 1280, 160, 112
_POSSIBLE, _SURE = 0.6, 0.9
_MOST_FACES = 100
_STRIDES = (8, 16, 32)
_LANDMARKS = np.array(
    [
        38.2946 + 51.6963j,
        73.5318 + 51.5014j,
        56.0252 + 71.7366j,
        41.5493 + 92.3655j,
        70.7299 + 92.2041j,
    ]
)
"""Where SFace expects the eyes, the nose and the mouth's corners. Points are complex numbers."""


class Face(NamedTuple):
    box: tuple[float, float, float, float]
    """Its centre and size, in fractions of the picture."""
    quality: float
    """From 0 to 1: how large it is, and how far from the front."""
    vector: np.ndarray
    """Of int8, with a length of about 400."""


class _Sighting(NamedTuple):
    """In pixels, as complex numbers."""

    score: float
    centre: complex
    size: complex
    landmarks: np.ndarray

    def moved(self, scale: float, origin: complex = 0) -> "_Sighting":
        centre, landmarks = origin + scale * self.centre, origin + scale * self.landmarks
        return _Sighting(self.score, centre, scale * self.size, landmarks)

    @property
    def side(self) -> float:
        return max(self.size.real, self.size.imag)


def find_faces(picture: Image.Image) -> list[Face]:
    """The largest first. One look takes dogs and roses for faces, so each is looked at again."""
    scale = max(max(picture.size) / _SEARCH_SIDE, 1)
    size = max(round(picture.width / scale), 1), max(round(picture.height / scale), 1)
    glimpsed = _sightings(picture.resize(size, Image.Resampling.BOX))
    seen = (_second_look(picture, each.moved(scale)) for each in glimpsed)
    faces = sorted(_apart([each for each in seen if each]), key=lambda each: -each.side)
    return [_described(picture, each) for each in faces]


def _sightings(picture: Image.Image) -> list[_Sighting]:
    width, height = (-(-side // 32) * 32 for side in picture.size)
    padded = np.asarray(picture.crop((0, 0, width, height)))
    rows = _detect(padded[..., ::-1].transpose(2, 0, 1).astype(np.float32, order="C")[None])
    points = rows[:, 1::2] + 1j * rows[:, 2::2]
    return _apart(
        [
            _Sighting(row[0], each[0], each[1], each[2:])
            for row, each in zip(rows, points, strict=True)
        ]
    )


def _apart(sightings: list[_Sighting]) -> list[_Sighting]:
    """Of those that show one face, the surest."""
    kept: list[_Sighting] = []
    for each in sorted(sightings, key=lambda each: -each.score):
        is_new = all(abs(each.centre - k.centre) > 0.4 * max(each.side, k.side) for k in kept)
        if is_new and len(kept) < _MOST_FACES:
            kept.append(each)
    return kept


def _second_look(picture: Image.Image, first: _Sighting) -> _Sighting | None:
    scale, origin = 2 * first.side / _CLOSE_SIDE, first.centre - first.side * (1 + 1j)
    for each in _sightings(_cut_out(picture, scale, origin, _CLOSE_SIDE)):
        moved = each.moved(scale, origin)
        if each.score >= _SURE and abs(moved.centre - first.centre) < first.side / 2:
            return moved
    return None


def _described(picture: Image.Image, seen: _Sighting) -> Face:
    wanted, found = _LANDMARKS - _LANDMARKS.mean(), seen.landmarks - seen.landmarks.mean()
    turn = np.vdot(wanted, found) / np.vdot(wanted, wanted)  # The least-squares similarity.
    aligned = _cut_out(
        picture, turn, seen.landmarks.mean() - turn * _LANDMARKS.mean(), _ALIGNED_SIDE
    )
    vector = _describe(np.asarray(aligned, np.float32).transpose(2, 0, 1)[None])
    steps = (400 * vector / np.linalg.norm(vector)).round().clip(-127, 127).astype(np.int8)
    strain = np.linalg.norm(found / turn - wanted) / np.linalg.norm(wanted)
    quality = seen.score * min(seen.side / _CLOSE_SIDE, 1) ** 0.5 * max(1 - strain, 0.1)
    corner = [
        (each.real / picture.width, each.imag / picture.height) for each in (seen.centre, seen.size)
    ]
    x, y, width, height = map(float, np.ravel(corner))
    return Face((x, y, width, height), float(quality), steps)


def _cut_out(picture: Image.Image, turn: complex, origin: complex, side: int) -> Image.Image:
    """The square whose point z lies at ``origin + turn * z`` of the picture."""
    if (factor := int(abs(turn))) > 1:  # Pillow's transform does not anti-alias.
        middle, reach = origin + turn * side * (1 + 1j) / 2, round(0.75 * side * abs(turn))
        left, top = round(middle.real) - reach, round(middle.imag) - reach
        box = np.clip([left, top, left + 2 * reach, top + 2 * reach], 0, picture.size * 2).tolist()
        if box[2] > box[0] and box[3] > box[1]:
            picture = picture.reduce(factor, tuple(box))
            turn, origin = turn / factor, (origin - complex(*box[:2])) / factor
    matrix = turn.real, -turn.imag, origin.real, turn.imag, turn.real, origin.imag
    return picture.transform(
        (side, side), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
    )


def _load_detector(folder: Path) -> Callable[[np.ndarray], np.ndarray]:
    """It gives a row for each sighting: the score, and x and y of centre, size and landmarks."""
    graph = graph_of(YUNET)
    for side, name in zip(graph.graph.input[0].type.tensor_type.shape.dim[2:], "hw", strict=True):
        side.dim_param = name  # It is published for one size only.
    del graph.graph.value_info[:]
    for output in graph.graph.output:
        output.type.tensor_type.ClearField("shape")
    session = session_for(graph)
    names = [f"{kind}_{stride}" for stride in _STRIDES for kind in ("cls", "obj", "bbox", "kps")]

    def detect(pixels: np.ndarray) -> np.ndarray:
        outputs, rows = session.run(names, {"input": pixels}), []
        for number, stride in enumerate(_STRIDES):
            kinds, objects, boxes, marks = (
                each[0] for each in outputs[4 * number : 4 * number + 4]
            )
            scores = np.sqrt((kinds * objects).clip(0, 1))
            at = np.flatnonzero(scores >= _POSSIBLE)
            cells = np.column_stack(np.divmod(at, pixels.shape[3] // stride)[::-1])
            places = cells + boxes[at, :2], np.exp(boxes[at, 2:]), np.tile(cells, 5) + marks[at]
            rows.append(np.hstack([scores[at], stride * np.hstack(places)]))
        return np.vstack(rows)

    return detect


def _load_describer(folder: Path) -> Callable[[np.ndarray], np.ndarray]:
    graph = graph_of(SFACE)
    del graph.graph.input[1:]  # Its weights are listed as inputs, which prevents optimising.
    session, name = session_for(graph), graph.graph.input[0].name
    return lambda pixels: session.run(None, {name: pixels})[0][0]


_detect = Lazy(YUNET, _load_detector)
_describe = Lazy(SFACE, _load_describer)
