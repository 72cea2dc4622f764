"""Makes ``everyday.npz`` with the installed SigLIP 2.

    python -m tests.neural.everyday PHOTO_FOLDER:WEIGHT...

The pictures' mean is a weighted one, of each folder's own mean.
"""

import re
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.descriptors.neural.siglip2 import EVERYDAY, Everyday
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.workers.pictures import read_picture
from tests.neural.proper_names import BROAD, FAMILY_NAMES, PEOPLE, PLACES, THINGS

_PHRASES = """
dog, cat, horse, cow, sheep, squirrel, duck, owl, deer, fox, rabbit, goat, seagull, spider, frog,
puppy asleep on a sofa, cat in a box, dog catching a ball, birds on a wire, horses in a field,
bee on a flower, fish in an aquarium, monkey at the zoo, swans on a lake, kitten playing,
baby, grandmother, selfie, portrait, crowd, family, friends, bride, toddler, team photo,
man with a beard, woman in a red dress, children in a playground, couple holding hands,
people dancing, old man reading, girl on a swing, boy with a kite, baby in the bath,
people laughing,
wedding, birthday, christmas, graduation, picnic, concert, parade, halloween, barbecue, fireworks,
blowing out candles, opening presents, first day of school, new year party, dinner with friends,
beach, mountains, forest, desert, waterfall, river, lake, island, cave, meadow, glacier, cliff,
sunset over the sea, foggy morning, snowy peaks, autumn leaves, storm clouds, rainbow, starry sky,
path through the woods, waves on rocks, frozen pond, full moon, rain on a window, field of wheat,
city, bridge, church, castle, harbour, market, museum, stadium, tower, ruins, village, fountain,
skyline at night, narrow street, train station, graffiti on a wall, lighthouse, old wooden door,
hotel room, swimming pool, view from a balcony, building site, shop window, neon sign,
kitchen, bedroom, garden, office, bathroom, garage, staircase, fireplace, bookshelf, curtains,
messy desk, living room with plants, laundry on a line, table set for dinner, broken tile,
coffee, cake, salad, bread, sushi, wine, soup, cheese, apples, ice cream, pasta, beer,
breakfast in bed, burger and fries, bowl of noodles, vegetables on a board, cocktail with lime,
bicycle, bus, tractor, tram, truck, sailing boat, van, scooter, hot air balloon, canoe,
red sports car, traffic jam, steam train, parked bikes, flat tyre, road through the hills,
football, skiing, hiking, surfing, tennis, yoga, camping, fishing, climbing, running, chess,
jumping into water, riding a bike, tent by a fire, playing the violin, building a snowman,
receipt, screenshot, passport, map, invoice, whiteboard, menu, ticket, logo, chart, poster, meme,
handwritten note, business card, page of a book, qr code, slide from a talk, floor plan,
shoes, hat, keys, ring, backpack, glasses, toy, candle, clock, mirror, bottle, hammer, jacket,
tulips, roses in a vase, oak tree, cactus, mushrooms, palm trees, moss, cherry blossom,
painting, sketch, cartoon, statue, pattern, texture, icon, watercolour landscape, mosaic,
black and white, blurry, close-up, at night, from above, silhouette, reflection, blue, in winter,
product on a white background, old family photograph, brick wall, long exposure, golden light,
Paris, New York, Venice, Japan, holiday in Greece, safari,
Hund im Schnee, Geburtstag, Berge, playa al atardecer, niños jugando, flores, vieille maison,
repas de famille, chien, tramonto sul mare, praia, fiets, зимний лес, свадьба, 猫, 城市夜景,
富士山, 바다, غروب الشمس, शादी
"""
PHRASES = re.split(r",\s+", _PHRASES.strip())
_PLACES_AMONG_THEM = ("Paris", "New York", "Venice", "Japan")


def vectors_of(phrases):
    return np.array([SIGLIP2.describe_words(each) for each in phrases])


def telling_apart(these, those, **settings):
    is_these = np.arange(len(these) + len(those)) < len(these)
    model = LogisticRegression(max_iter=1000, **settings).fit(vectors_of(these + those), is_these)
    return np.append(model.coef_, model.intercept_)


def save(pictures):
    full_names = (f"{PEOPLE[7 * at]} {family}" for at, family in enumerate(FAMILY_NAMES))
    names = [*PEOPLE, *full_names, *FAMILY_NAMES, *PLACES]
    things = [each for each in dict.fromkeys(THINGS + PHRASES) if each not in _PLACES_AMONG_THEM]
    narrow = [each for each in things if each not in BROAD]
    arrays = Everyday(
        vectors_of(PHRASES).mean(axis=0),
        pictures,
        telling_apart(names, things, C=100),
        telling_apart(BROAD, narrow, C=30, class_weight="balanced"),
    )
    np.savez(EVERYDAY, **{name: np.float32(each) for name, each in arrays._asdict().items()})


def mean_picture(folder):
    paths = (path for path in Path(folder).rglob("*") if path.suffix in (".jpg", ".png"))
    return np.mean(
        [SIGLIP2.describe(read_picture(path, WORKING_SIZE)[0]) for path in paths], axis=0
    )


if __name__ == "__main__":
    folders, weights = zip(*(each.rsplit(":", 1) for each in sys.argv[1:]), strict=True)
    save(np.average([*map(mean_picture, folders)], axis=0, weights=[*map(float, weights)]))
