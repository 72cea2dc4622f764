"""Pictures that are nearly the same, and are no duplicates."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def line_of_text(seed, words=9):
    random = np.random.default_rng(seed)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    return " ".join("".join(random.choice(letters, random.integers(2, 8))) for _ in range(words))


def screenshot(lines, size=(1280, 720)):
    picture = Image.new("RGB", size, "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    draw.rectangle((0, 0, size[0], 40), (40, 60, 110))
    draw.rectangle((0, 40, 200, size[1]), (225, 228, 235))
    for number, line in enumerate(lines):
        draw.text((220, 60 + 22 * number), line, "black", font)
    return picture


def page(seed):
    picture = Image.new("RGB", (620, 877), (245, 242, 232))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(11)
    for number in range(45):
        draw.text((60, 70 + 16 * number), line_of_text((seed, number), 24)[:95], "black", font)
    return picture


def shaken(picture, share):
    """The next frame of a burst: the camera has moved by this share of the width."""
    shift = share * picture.width
    frame = picture.copy()
    moved = picture.transform(
        picture.size, Image.Transform.AFFINE, (1, 0, shift, 0, 1, 0), Image.Resampling.BICUBIC
    )
    frame.paste(moved.crop((0, 0, picture.width - int(shift) - 1, picture.height)))
    return frame


def stirred(picture, share=0.15):
    """The next frame from a tripod: only a patch in the middle has moved."""
    frame, side = picture.copy(), round(share * picture.width)
    left, top = (picture.width - side) // 2, (picture.height - side) // 2
    frame.paste(picture.crop((left, top, left + side, top + side)), (left + side // 5, top))
    return frame
