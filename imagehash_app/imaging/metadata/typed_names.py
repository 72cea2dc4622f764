"""The words that a person typed into a file's name, as against those that programs put there."""

import re
import unicodedata

_COPY = """copy kopie kopi kopia kopio kópia copie copia cópia còpia kopya kopyası kopija koopia
másolata másolat salinan duplicate копия копія копие копија αντίγραφο نسخة עותק コピー のコピー
副本 的副本 复件 複本 拷贝 拷貝 的拷贝 복사본 사본 สำเนา"""
_DEVICES = """img image images imagen imagem immagine bild afbeelding изображение dsc pic picture
photo foto scan file screenshot bildschirmfoto whatsapp whats app telegram viber snapchat instagram
tumblr weixin fb wa 微信图片 图片 attachment unnamed untitled unknown download output tmp temp"""
_WEBSITES = "small medium large thumb thumbnail scaled resized compressed optimized optimised web"
_WORDS_FOR_COPY = set(_COPY.split())
_PROGRAMS_WORDS = {*f"{_COPY} {_DEVICES} {_WEBSITES} jpg jpeg png webp heic gif tif tiff".split()}

_YEAR, _TIME = (
    r"(?:18|19|20)\d\d",
    r"\d\d?[-_.h]?\d\d[-_.m]?\d\d(?:[-_.]?\d{3})?(?:\ ?[ap]m|\ utc)?",
)
_DATE = re.compile(
    rf"""(?<!\d) (?: {_YEAR} ([-_.]?) [01]\d \1 [0-3]\d
        (?: (?:[-_T]|\ (?:\w{{1,4}}\.?\ ){{0,2}})? {_TIME} )?
        | [0-3]?\d ([-.]) [0-3]?\d \2 {_YEAR} ) (?!\d)
    | ^{_YEAR} (?: s | [-_.\ ][01]\d )? $""",
    re.VERBOSE | re.IGNORECASE,
)
_PROGRAMS_PATTERNS = re.compile(
    r"""
    # Words that are a device's or a service's only in front of a number.
    (?<![a-z])(dsc[a-z] | imgp | cimg | pict | imag | hpim | mg_ | sam_ | sdc | pxl | mvimg | vid
        | dji | gopr | wp | pano | burst | signal | line | kakaotalk | received | mmexport | qq
        | wx_camera | screen\ ?shot | capture(\ d.écran)? | media | img_[eo])[-_\ ]?(?=\d{4})
    | (?<=\d)([._](mp|cover|night|portrait|hdr|[a-z]))+$ | [-.](min|orig|preview)$
    | messenger_creation | \ de\ whatsapp | telegram-cloud-photo-size[-\w]* | il_\w+x\w+\.\w+
    | image\ from\ ios | pasted\ image | fullsizerender | (another|\d+(st|nd|rd|th))\ copy
    | (?<=copy|opie|[oó]pia)\ (\(\d+\)\ )?(of|von|van|de|di|av|af)\  | bản\ sao(\ của)?
    | \([^()]*(conflict|konflikt|conflit)[^()]*\d{4}-\d\d-\d\d[^()]*\) | \.sync-conflict-[\w-]+
    | -(?-i:DESKTOP|LAPTOP)-[A-Z\d]{7,8} | [\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}
    | (?<![^\W_])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{10,}(?![^\W_])  # A digest.
    | \(\d{1,3}\) | ~\d+ | @\dx | \d+[x×]\d+ | \d+(px|w)(?![^\W_]) | (?<![^\W_])[qw]\d+(?![^\W_])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COUNTER = re.compile(r"[ _-]\d$|(?<=\d{4})[ _-]\d\d$")
_PIECE = re.compile(r"\d+|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|[☀-➿⭐\U0001f000-\U0001faff]")
_SPOKEN = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,}")
_SHORTEST_ID = 5


def typed_words(name: str) -> set[str]:
    """In one case, and without dates. Numbers count beside a word, or as in "A-17-203"."""
    stem = _COUNTER.sub("", _DATE.sub(" ", _PROGRAMS_PATTERNS.sub(" ", _stem(name))).rstrip(" ()"))
    tokens = (token for token in re.split(r"[\s_.,+-]+", stem) if not _is_random(token))
    pieces = [piece.casefold() for token in tokens for piece in _PIECE.findall(token)]
    pieces = [piece for piece in pieces if piece not in _PROGRAMS_WORDS]
    has_a_word = any(not (each.isdigit() or (each.isascii() and len(each) == 1)) for each in pieces)
    is_a_mark = sum(each.isdigit() and len(each) < _SHORTEST_ID for each in pieces) > 1
    return set(pieces) if has_a_word or is_a_mark else set()


def all_words(name: str) -> set[str]:
    """Whoever put them there."""
    return {piece.casefold() for piece in _PIECE.findall(_stem(name))}


def has_date(name: str) -> bool:
    """Of any age, and also a year or a month alone."""
    return _DATE.search(_stem(name)) is not None


def is_named_as_a_copy(name: str) -> bool:
    return bool(re.search(r"\(\d{1,3}\)$", _stem(name)) or all_words(name) & _WORDS_FOR_COPY)


def _stem(name: str) -> str:
    return unicodedata.normalize("NFKC", name.rpartition(".")[0] or name)


def _is_random(token: str) -> bool:
    """An id such as "GAbC12xXYAA3q9z" falls into many short pieces, of which few can be spoken.
    A catalogue's number has more digits than letters."""
    pieces = _PIECE.findall(token)
    spoken = sum(len(piece) for piece in pieces if _SPOKEN.fullmatch(piece.lower()))
    letters = sum(map(str.isalpha, token))
    is_fine = len(pieces) >= 4 and len(token) < min(3 * len(pieces), 2 * letters)
    return token.isascii() and is_fine and spoken < 0.6 * letters
