"""Pictures of text, with their lines."""

import random

from PIL import Image, ImageDraw, ImageFont

WORDS = """the parcel arrives on Thursday with your invoice and booking number please keep this
    message for later train leaves platform seven after midnight garden hardware kitchen window
    insurance contract between both parties signed in March total amount due within days""".split()


def page_of(lines, size, letters, step, font=None):
    """``letters`` is the font's size, and ``step`` the distance between lines, in pixels."""
    picture = Image.new("RGB", size, "white")
    font = ImageFont.truetype(font, letters) if font else ImageFont.load_default(letters)
    for number, line in enumerate(lines, 1):
        ImageDraw.Draw(picture).text((size[0] // 16, step * number), line, "black", font)
    return picture


def _prose(lines, words, seed):
    chance = random.Random(seed)
    return [
        " ".join([*chance.choices(WORDS, k=words), str(chance.randrange(10**6))])
        for _ in range(lines)
    ]


def long_screenshot():
    lines = _prose(120, 6, seed=1)
    return page_of(lines, (1080, 10_000), 30, 82), lines


def a4_page():
    """At 300 dpi, in type of 8 points."""
    lines = _prose(70, 16, seed=2)
    return page_of(lines, (2480, 3508), 33, 48), lines
