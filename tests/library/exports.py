"""Seeded files that are made from a photo: plain copies, edited exports, re-saves, enlargements.

Each maker takes a file's bytes and a random generator, and gives a (kind, suffix, bytes).
"""

from io import BytesIO

import numpy as np
import scipy
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from tests.library.hard_pairs import encoded, grainy, somewhere

Filter = Image.Resampling
FILTERS = [Filter.LANCZOS, Filter.BICUBIC, Filter.BILINEAR, Filter.HAMMING, Filter.BOX]
SIDES = [640, 800, 1024, 1080, 1200, 1280, 1600, 2048, 2560]


def upright(data):
    return Image.fromarray(np.asarray(ImageOps.exif_transpose(Image.open(BytesIO(data)))))


def smaller_size(size, random):
    sides = [side for side in SIDES if side < 0.9 * max(size)]
    scale = random.choice(sides) / max(size) if sides else random.uniform(0.5, 0.9)
    return round(size[0] * scale), round(size[1] * scale)


def plain_copy(data, random):
    """As a messenger or a website makes it: upright and stripped, mostly smaller."""
    way = random.choice(["shrunk", "shrunk", "shrunk", "thumbnail", "recompressed"])
    if way == "thumbnail":  # Decoded at a fraction of its size first.
        picture = Image.open(BytesIO(data))
        picture.thumbnail(smaller_size(picture.size, random))
        picture = Image.fromarray(np.asarray(ImageOps.exif_transpose(picture)))
    else:
        picture = upright(data)
    if way == "shrunk":
        picture = picture.resize(smaller_size(picture.size, random), random.choice(FILTERS))
    suffix = random.choice([".jpg"] * 5 + [".webp"])
    quality = int(random.integers(50, 86 if way == "recompressed" else 93))
    options = {"quality": quality, "progressive": random.random() < 0.3}
    return f"{way} {suffix}", *encoded(picture, str(suffix), **options)


def either_way(random, least, most):
    return 1 + random.choice([-1, 1]) * random.uniform(least, most)


def levels(picture, change):
    pixels = change(np.asarray(picture, np.float32))
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def sharpened(picture, random):
    radius, percent = random.uniform(0.7, 2), int(random.integers(30, 120))
    return picture.filter(ImageFilter.UnsharpMask(radius, percent, int(random.integers(4))))


def softened(picture, random):
    return picture.filter(ImageFilter.GaussianBlur(random.uniform(0.7, 1.3)))


def denoised(picture, random):
    return picture.filter(ImageFilter.MedianFilter(3))


def grain(picture, random):
    return grainy(picture, random.uniform(2.5, 7), random)


def exposed(picture, random):
    factor = either_way(random, 0.015, 0.06)
    return levels(picture, lambda pixels: pixels * factor)


def contrasted(picture, random):
    return ImageEnhance.Contrast(picture).enhance(either_way(random, 0.025, 0.08))


def curved(picture, random):
    power = either_way(random, 0.02, 0.08)
    return levels(picture, lambda pixels: 255 * (pixels / 255) ** power)


def saturated(picture, random):
    return ImageEnhance.Color(picture).enhance(either_way(random, 0.05, 0.2))


def warmed(picture, random):
    factor = either_way(random, 0.01, 0.04)
    return levels(picture, lambda pixels: pixels * np.float32([factor, 1, 1 / factor]))


def vignetted(picture, random):
    down, across = (np.linspace(-1, 1, side, dtype="f4") ** 2 for side in picture.size[::-1])
    shade = 1 - random.uniform(0.02, 0.06) * np.add.outer(down, across)
    return levels(picture, lambda pixels: pixels * shade[..., None])


def spotted(picture, random):
    box = somewhere(picture, (side := int(random.integers(4, 10)), side), random)
    level = np.asarray(picture.crop(box).convert("L")).mean()
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).ellipse(box, int(random.integers(90, 200)))
    ink = Image.new("RGB", picture.size, "black" if level > 128 else "white")
    return Image.composite(ink, picture, mask)


EDITS = [sharpened, softened, denoised, grain, exposed, contrasted, curved, saturated, warmed]
EDITS += [vignetted, spotted]


def edited_export(data, random, edit=None):
    """Faint, since a strong edit is never grouped. A fifth keep their full size."""
    picture, edit = upright(data).convert("RGB"), edit or random.choice(EDITS)
    if random.random() < 0.8:
        picture = picture.resize(smaller_size(picture.size, random), random.choice(FILTERS[:2]))
    options = {"quality": int(random.integers(80, 99)), "subsampling": int(random.choice([0, 2]))}
    return edit.__name__, *encoded(edit(picture, random), ".jpg", **options)


def resave(data, random):
    """At a high quality, with all the tags that could speak for the camera's file."""
    picture = Image.open(BytesIO(data))
    tags = {key: picture.info[key] for key in ("exif", "icc_profile", "xmp") if key in picture.info}
    quality, subsampling = int(random.integers(88, 101)), int(random.integers(3))
    return "re-save", *encoded(picture, ".jpg", quality=quality, subsampling=subsampling, **tags)


def enlargement(data, random):
    picture, scale = upright(data).convert("RGB"), random.choice([1.1, 1.25, 1.5, 2, 3])
    if random.random() < 0.5:
        size = round(picture.width * scale), round(picture.height * scale)
        picture = picture.resize(size, random.choice([*FILTERS[:4], Filter.NEAREST]))
    else:
        spline = {"order": int(random.choice([1, 3])), "grid_mode": True, "mode": "nearest"}
        picture = levels(picture, lambda p: scipy.ndimage.zoom(p, (scale, scale, 1), **spline))
    if random.random() < 0.4:
        picture = random.choice([sharpened, grain])(picture, random)
    suffix = random.choice([".jpg", ".jpg", ".png", ".webp"])
    return "enlargement", *encoded(picture, str(suffix), quality=int(random.integers(75, 99)))
