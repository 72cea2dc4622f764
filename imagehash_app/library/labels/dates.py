"""Tells labels that say when a picture was taken from those that say what it shows."""

import os
import re
from collections import Counter
from collections.abc import Collection

from imagehash_app.store import folders, labels
from imagehash_app.store.connections import Connection
from imagehash_app.text import identity

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_YEARS_OF_MONTHS = """
    january february march april may june july august september october november december
    januar februar märz april mai juni juli august september oktober november dezember
    janvier février mars avril mai juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
    janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
    januari februari maart april mei juni juli augustus september oktober november december
"""
MONTH_NUMBERS = {name: at % 12 + 1 for at, name in enumerate(_YEARS_OF_MONTHS.split())}
MONTH_ABBREVIATIONS = {name[:3]: n for name, n in list(MONTH_NUMBERS.items())[:12]}
MONTH_ABBREVIATIONS |= {"sept": 9, "okt": 10, "dez": 12}
_MONTHS = frozenset(MONTH_NUMBERS | MONTH_ABBREVIATIONS)
_FILLERS = {"photos", "fotos", "from", "to", "de", "week", "q", "w", "s", "t"}
_FILLERS |= {"st", "nd", "rd", "th", *"年月日년월일"}
_FEWEST_MONTHS = 5  # Fewer may be April, May and June, who are people.

_YEAR, _MONTH, _DAY = r"(?:18[5-9]|19\d|20\d)\d", r"(?:0[1-9]|1[0-2])", r"(?:[0-2]\d|3[01])"
_WITH_YEAR = re.compile(rf"{_YEAR}({_MONTH}({_DAY}(\d{{6}})?)?)?|\d\d{_MONTH}{_DAY}")
_SHORT_DATE = re.compile(r"[0-3]?\d([-._])[0-3]?\d\1\d\d|\d\d([-._])[01]\d\2[0-3]\d")
_MONTH_OR_DAY = re.compile(rf"[1-9]|{_DAY}([-._ ]{_DAY})?|{_MONTH}{_DAY}|\d\d?[月日월일]")
# The DCF standard's folders, such as 100CANON, and those of phones.
_CAMERA_FOLDER = re.compile(r"[1-9]\d\d(?!\d{5})[A-Z\d_]{5}|(?i:dcim|camera (roll|uploads))")
# A year alone is left, since it may tell two models of a car apart.
_DATE = rf"(?:{_YEAR}(?:[-._]{_MONTH}(?:[-._]{_DAY})?|{_MONTH}{_DAY})|{_DAY}[-.]{_DAY}[-.]{_YEAR})"
_DATES_AT_THE_ENDS = re.compile(rf"^(?:{_DATE}(?!\d)[-_.,\s]*)+|[-_.,\s]*(?<!\d){_DATE}$")


def dated(db: Connection, names: Collection[str]) -> dict[str, str]:
    """Those of a library's labels that hold a date, each with what else it says: "Lake" for
    "2023-07-14 Lake", and "" for a label that is only a date."""
    found = dict.fromkeys(_only_dates(db, names), "")
    spelled = {identity(name): name for name in names}
    for name in names:
        if name not in found and (rest := _DATES_AT_THE_ENDS.sub("", name)) not in (name, ""):
            found[name] = spelled.setdefault(identity(rest), rest)
    return found


def is_only_a_date(name: str) -> bool:
    """Or a camera's numbered folder. It judges the name alone."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    is_dated = any(map(str.isdigit, name)) and all(w in _MONTHS or w in _FILLERS for w in words)
    return is_dated or bool(_CAMERA_FOLDER.fullmatch(name))


def without_dates(name: str) -> str:
    """What a folder's name says besides a date."""
    return "" if is_only_a_date(name) else _DATES_AT_THE_ENDS.sub("", name)


def _only_dates(db: Connection, names: Collection[str]) -> set[str]:
    dates = {name for name in names if _is_date(name)}
    # Among numbered classes, a few look like dates by chance.
    votes: Counter[int] = Counter()
    for number in filter(str.isdigit, names):
        votes[len(number)] += 1 if number in dates else -1
    dates = {name for name in dates if not name.isdigit() or votes[len(name)] > 0}
    months = {name for name in names if identity(name) in _MONTHS}
    if len(months) >= _FEWEST_MONTHS:
        dates |= months
    dates |= {name for name in months if _lies_in_dates(db, name)}
    dates |= {name for name in names if name == "Camera" and _lies_in_dates(db, name)}
    parts = {name for name in names if _MONTH_OR_DAY.fullmatch(name)}
    if "0" not in names and "00" not in names:  # Classes count from 0, and months do not.
        dates |= {name for name in parts if _lies_in_dates(db, name)}
    return dates


def _is_date(name: str) -> bool:
    if _CAMERA_FOLDER.fullmatch(name) or _SHORT_DATE.fullmatch(name):
        return True
    words = re.findall(r"\d+|[^\W\d_]+", identity(name))
    numbers = [word for word in words if word.isdigit()]
    if not numbers or set(words).difference(numbers, _MONTHS, _FILLERS):
        return False
    return not _MONTHS.isdisjoint(words) or any(map(_WITH_YEAR.fullmatch, numbers))


def _lies_in_dates(db: Connection, label: str) -> bool:
    """As "07" does in "2023/07", in every folder that gives this label."""
    paths = [os.fsdecode(path).split(os.sep) for path in folders.labelled(db, label)]
    return bool(paths) and all(_follows_date(path, label) for path in paths)


def _follows_date(path: list[str], label: str) -> bool:
    above = path[: max((at for at, name in enumerate(path) if name == label), default=-1)]
    while above and (_MONTH_OR_DAY.fullmatch(above[-1]) or identity(above[-1]) in _MONTHS):
        above.pop()
    return bool(above) and _is_date(above[-1])


def can_teach(db: Connection) -> bool:
    """Whether two of a ``LabelMatrix``'s names would each have two images, without reading every
    image's labels. One image alone does not show what its kind has in common."""
    counts = {name: labels.count_up_to(db, name, 2) for name in set(labels.stored_names(db))}
    names = sorted(name for name, count in counts.items() if count)
    rest_of = dated(db, names)
    images: Counter[str] = Counter()
    for name in names:
        images[rest_of.get(name, name)] += counts[name]
    subjects = {name for name, count in images.items() if name and count >= 2}
    if len(subjects) < 2:
        subjects |= {name for name, ids in labels.chosen(db, rest_of).items() if len(ids) >= 2}
    return len(subjects) >= 2
