"""Seeded pairs of pictures that are nearly the same and are no duplicates, and true copies.

A kind of hard pair takes a photo and a random generator, and gives two pictures.
"""

from io import BytesIO

import numpy as np
from PIL import Image, ImageCms, ImageDraw, ImageEnhance, ImageFilter

from tests.library.look_alikes import line_of_text, shaken, stirred

FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR]


def grainy(picture, sigma, random):
    shape = (*picture.size[::-1], 3)
    pixels = np.asarray(picture) + sigma * random.standard_normal(shape, np.float32)
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def somewhere(picture, size, random):
    left, top = (
        int(random.integers(4, side - part - 4))
        for side, part in zip(picture.size, size, strict=True)
    )
    return left, top, left + size[0], top + size[1]


def two_numbers(random):
    """They differ in one digit."""
    digits = random.integers(0, 10, 6)
    other = digits.copy()
    at = random.integers(6)
    other[at] = (other[at] + random.integers(1, 10)) % 10
    return ["".join(map(str, each)) for each in (digits, other)]


def white_logos(photo, random):
    width, corners = int(random.integers(6, 30)), int(random.integers(5, 12))
    circle, turn = (150, 150, random.uniform(80, 140)), random.uniform(0, 360)
    logos = [Image.new("RGBA", (300, 300), (255, 255, 255, 0)) for _ in range(2)]
    for logo, count in zip(logos, (corners, corners + 1), strict=True):
        ImageDraw.Draw(logo).regular_polygon(circle, count, turn, outline="white", width=width)
    return logos


def screenshots(photo, random):
    place, size = somewhere(photo, (110, 20), random)[:2], int(random.integers(12, 17))
    screens = photo.copy(), photo.copy()
    for screen, code in zip(screens, two_numbers(random), strict=True):
        outline = {"stroke_width": 1, "stroke_fill": "black"}
        ImageDraw.Draw(screen).text(place, f"Code {code}", "white", font_size=size, **outline)
    return screens


def stronger_colour(photo, random):
    """A tint keeps a grey photo from making two equal pictures."""
    wash = Image.linear_gradient("L").resize(photo.size)
    wash = Image.merge("RGB", (wash, *Image.new("RGB", photo.size, "teal").split()[1:]))
    tinted = Image.blend(photo, wash, 0.25)
    return tinted, ImageEnhance.Color(tinted).enhance(random.uniform(1.15, 1.4))


def other_tone(photo, random):
    change = random.choice([ImageEnhance.Brightness, ImageEnhance.Contrast])
    return photo, change(photo).enhance(1 + random.choice([-1, 1]) * random.uniform(0.06, 0.15))


def blurred_plate(photo, random):
    plain, box = photo.copy(), somewhere(photo, (64, 16), random)
    ImageDraw.Draw(plain).rectangle(box, "white")
    ImageDraw.Draw(plain).text(box[:2], f"K {two_numbers(random)[0]}", "black", font_size=13)
    blurred = plain.copy()
    blurred.paste(plain.crop(box).filter(ImageFilter.GaussianBlur(random.uniform(2, 5))), box)
    return plain, blurred


def retouched_spot(photo, random):
    side = int(random.integers(5, 12))
    box = somewhere(photo, (side, side), random)
    level = np.asarray(photo.crop(box).convert("L")).mean()
    mask = Image.new("L", photo.size)
    ImageDraw.Draw(mask).ellipse(box, int(random.integers(70, 140)))
    blemish = Image.new("RGB", photo.size, "black" if level > 128 else "white")
    return Image.composite(blemish, photo, mask), photo


def star_fields(photo, random):
    skies = np.full((2, *photo.size[::-1], 3), 12, np.uint8)
    for sky in skies:
        for y, x in random.integers(0, np.array(sky.shape[:2]) - 2, (12, 2)):
            sky[y : y + 2, x : x + 2] = random.integers(90, 255)
    return [Image.fromarray(sky) for sky in skies]


def scanned_pages(photo, random):
    paper = random.choice(["white", "#f5f2e8"])
    sheet, size = Image.new("RGB", (480, 400), str(paper)), int(random.integers(13, 20))
    for line in range(10):
        text = line_of_text(int(random.integers(1 << 30)))
        ImageDraw.Draw(sheet).text((20, 20 + 30 * line), text, "black", font_size=size)
    pages = sheet.copy(), sheet.copy()
    for page, total in zip(pages, two_numbers(random), strict=True):
        ImageDraw.Draw(page).text((300, 350), f"Total {total}", "black", font_size=size)
    return pages


def burst(photo, random):
    moved = stirred(photo) if random.random() < 0.5 else shaken(photo, 1.5 / photo.width)
    return grainy(photo, 2, random), grainy(moved, 2, random)


def time_lapse(photo, random):
    """Nothing has moved: only the sensor's noise differs."""
    sigma = random.uniform(2, 5)
    return grainy(photo, sigma, random), grainy(photo, sigma, random)


KINDS = (white_logos, screenshots, stronger_colour, other_tone, blurred_plate, retouched_spot)
KINDS += (star_fields, scanned_pages, burst, time_lapse)


def hard_pair(kind, photo, random):
    """Two (suffix, bytes). Half are saved alike; in the rest the second is saved another way.
    Frames of a camera always have one size and format, and no times."""
    first, second = kind(photo, random)
    is_from_a_camera = kind in (burst, time_lapse)
    suffix = ".png" if first.mode == "RGBA" or random.random() < 0.2 else ".jpg"
    quality = int(random.integers(80, 96))
    one = encoded(first, suffix, quality=quality)
    if is_from_a_camera or random.random() < 0.5:
        return one, encoded(second, suffix, quality=quality)
    if random.random() < 0.5:
        second = shrunk(second, random.uniform(0.6, 0.95), random)
    suffix = random.choice([".png", ".webp", suffix, ".jpg" if first.mode == "RGB" else ".png"])
    return one, encoded(second, str(suffix), quality=int(random.integers(70, 96)))


def planted_copy(source, number, random, scales=(0.3, 0.95)):
    """A (suffix, bytes), stripped. A third are resized, a third recompressed, a third both."""
    picture = Image.fromarray(np.asarray(source.convert("RGB")))
    resized, recompressed = number % 3 != 0, number % 3 != 1
    if resized:
        picture = shrunk(picture, random.uniform(*scales), random)
    suffix = random.choice([".jpg", ".jpg", ".webp" if recompressed else ".png"])
    return encoded(
        picture, str(suffix), quality=int(random.integers(30, 91)) if recompressed else 92
    )


def shrunk(picture, scale, random):
    size = round(picture.width * scale), round(picture.height * scale)
    return picture.resize(size, FILTERS[random.integers(len(FILTERS))])


def encoded(picture, suffix, **options):
    file = BytesIO()
    picture.save(file, Image.registered_extensions()[suffix], compress_level=1, **options)
    return suffix, file.getvalue()


def wide_gamut_profile():
    """The primaries of Adobe RGB, with the tone curve of sRGB."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {b"rXYZ": (0.6097, 0.3111, 0.0195), b"gXYZ": (0.2053, 0.6257, 0.0609)}
    for tag, xyz in (*primaries.items(), (b"bXYZ", (0.1492, 0.0632, 0.7446))):
        start = int.from_bytes(profile[profile.index(tag) + 4 :][:4]) + 8
        profile[start : start + 12] = np.multiply(xyz, 1 << 16).astype(">i4").tobytes()
    return bytes(profile)
