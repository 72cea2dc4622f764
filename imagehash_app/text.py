"""The two ways in which text is compared: loosely for searching, and strictly for names."""

import re
import unicodedata

# Latin, Greek and Cyrillic accents, then Hebrew and Arabic vowel points, then emoji styles. The
# marks of other scripts make different words.
_ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u065f\ufe0e\ufe0f]")
# Unicode does not take these apart.
_PLAIN = dict(zip("øØłŁđĐı\u2018\u2019“”", "oOlLdDi''\"\"", strict=True))
_PLAIN |= {"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")


def folded(text: str) -> str:
    """For searching and sorting: without letter case, accents, or widths of characters."""
    return unaccented(text).casefold()


def unaccented(text: str) -> str:
    """The first half of ``folded``. ``casefold`` keeps the length of the result."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", _NOT_PLAIN.sub(lambda match: _PLAIN[match[0]], bare))


def tidied(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def identity(name: str) -> str:
    """Equal for two spellings of one name. Accents count, since "får" is not "far"."""
    return tidied(name).casefold()
