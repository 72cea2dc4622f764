"""How often a position is given the town and the country of its postal address.

    python -m tests.benchmarks.places ADDRESSES.csv

The file has the columns latitude, longitude, town and country (ISO 3166-1).
"""

import csv
import sys
from time import perf_counter

from imagehash_app.imaging.metadata.gazetteer import place_of
from imagehash_app.records import Place
from imagehash_app.text import folded

CHECKS = {
    "The town shown is the postal town, letter for letter": lambda row, place: (
        folded(row["town"]) == folded(place.town)
    ),
    "The town shown is the postal town, under any of its names": lambda row, place: (
        folded(row["town"]) in map(folded, own_names(place))
    ),
    "The postal town is among the names that find it": lambda row, place: (
        folded(row["town"]) in map(folded, place.names)
    ),
    "The country is right": lambda row, place: row["country"] == place.country,
}


def own_names(place):
    """Munich is also München. The names of the districts around the position are left out."""
    named = place_of(None, Place(place.town, place.region, place.country))
    return named.names if named.town == place.town else [place.town]


def main(path):
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    positions = [(float(row["latitude"]), float(row["longitude"])) for row in rows]
    start = perf_counter()
    places = [place_of(position, None) or Place() for position in positions]
    print(f"{len(rows)} addresses in {perf_counter() - start:.2f} s, with loading the table\n")
    print("| | All | Odd rows | Even rows |\n|---|---|---|---|")
    for name, check in CHECKS.items():
        right = list(map(check, rows, places))
        shares = (f"{sum(some) / len(some):.1%}" for some in (right, right[::2], right[1::2]))
        print("|", " | ".join((name, *shares)), "|")


if __name__ == "__main__":
    main(sys.argv[1])
