"""The edits that copies go through, each at a random strength."""

import io

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

WORDS = ("Summer sale", "when you see it", "(c) Studio North", "Holiday 2019", "SAMPLE")


def shrunk(image, rng):
    scale = rng.uniform(0.3, 0.7)
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.LANCZOS)


def recompressed(image, rng):
    return Image.open(io.BytesIO(as_jpeg(image, int(rng.integers(15, 50))))).convert("RGB")


def toned(image, rng):
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(rng.uniform(0.65, 1.35))
    gamma = rng.uniform(0.7, 1.4)
    return image.point(lambda level: round(255 * (level / 255) ** gamma))


def greyed(image, rng):
    return image.convert("L").convert("RGB")


def captioned(image, rng):
    """A bar of text, over the picture or added to it."""
    bar = round(image.height * rng.uniform(0.1, 0.22))
    on_top, added = rng.random(2) < 0.5
    paper, ink = rng.permutation(["black", "white"]).tolist()
    page = Image.new("RGB", (image.width, image.height + bar * int(added)))
    page.paste(image, (0, bar * int(added and on_top)))
    top = 0 if on_top else page.height - bar
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, top, page.width, top + bar), paper)
    font = ImageFont.load_default(max(6, bar * 0.6))
    draw.text((page.width / 2, top + bar / 2), rng.choice(WORDS), ink, font, "mm")
    return page


def watermarked(image, rng):
    layer = Image.new("RGBA", image.size)
    font = ImageFont.load_default(max(6, image.width * rng.uniform(0.08, 0.16)))
    place = tuple(rng.uniform(0.3, 0.7, 2) * image.size)
    ink = (255, 255, 255, int(rng.integers(90, 220)))
    ImageDraw.Draw(layer).text(place, rng.choice(WORDS), ink, font, "mm")
    return Image.alpha_composite(image.convert("RGBA"), layer).convert("RGB")


def cropped(image, rng):
    area = rng.uniform(0.5, 0.9)
    width = area ** rng.random()
    height = area / width
    left, top = rng.uniform(0, 1 - width), rng.uniform(0, 1 - height)
    box = left, top, left + width, top + height
    return image.crop([round(edge * side) for edge, side in zip(box, image.size * 2, strict=True)])


def tilted(image, rng):
    angle = rng.uniform(1, 6) * rng.choice([-1, 1])
    fill = str(rng.choice(["black", "white"]))
    return image.rotate(angle, Image.BICUBIC, expand=rng.random() < 0.5, fillcolor=fill)


def bordered(image, rng):
    colour = [(0, 0, 0), (255, 255, 255), tuple(rng.integers(0, 256, 3).tolist())][rng.integers(3)]
    return ImageOps.expand(image, round(min(image.size) * rng.uniform(0.03, 0.2)), colour)


def letterboxed(image, rng):
    axis = rng.integers(2)
    bar = round(image.size[axis] * rng.uniform(0.1, 0.4))
    return ImageOps.expand(image, (0, bar) if axis else (bar, 0), "black")


def mirrored(image, rng):
    return ImageOps.mirror(image)


def turned(image, rng):
    return image.rotate(90 * int(rng.integers(1, 4)), expand=True)


SINGLE = (
    *(cropped, tilted, toned, greyed, watermarked, captioned),
    *(bordered, letterboxed, mirrored, turned, shrunk, recompressed),
)


def combined(count):
    def edit(image, rng):
        for number in sorted(rng.choice(len(SINGLE), count, replace=False)):
            image = SINGLE[number](image, rng)
        return image

    return edit


EDITS = {edit.__name__: edit for edit in SINGLE} | {"two": combined(2), "three": combined(3)}


def as_jpeg(image, quality=90):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()
