"""The words that a person typed into a file's name, as against those that programs put there."""

import re
import unicodedata

_COPY = """copy kopie kopi kopia kopio kópia copie copia cópia còpia kopya kopyası kopija koopia
másolata másolat salinan duplicate копия копія копие копија αντίγραφο نسخة עותק コピー のコピー
副本 的副本 复件 複本 拷贝 拷貝 的拷贝 복사본 사본 สำเนา"""
_FILLERS = "of von van de di av af another at am pm um à às alle om kl bản sao nd rd th"
_DEVICES = """img image images imagen imagem immagine bild afbeelding dsc pic picture photo foto
scan file screenshot bildschirmfoto whatsapp whats app telegram viber snapchat instagram tumblr
fb wa 微信图片 图片 attachment unnamed untitled unknown download output tmp temp"""
_WEBSITES = """small medium large thumb thumbnail scaled resized compressed optimized optimised min
orig web preview"""
_WORDS_FOR_COPY = set(_COPY.split())
_PROGRAMS_WORDS = {
    *f"{_COPY} {_FILLERS} {_DEVICES} {_WEBSITES}".split(),
    *("jpg", "jpeg", "png", "webp", "heic", "gif", "tif", "tiff", "avif"),
}
_PROGRAMS_PATTERNS = re.compile(
    r"""
    # Words that are a device's or a service's only in front of a number.
    (?<![a-z])(dsc[a-z] | imgp | cimg | pict | imag | hpim | mg | sam | sdc | pxl | mvimg | vid
        | dji | gopr | wp | pano | burst | signal | line | kakaotalk | received | mmexport
        | wx_camera | qq | screen\ ?shot | capture(\ d.écran)? | media | img_[eo])[-_\ ]?(?=\d{4})
    | (?<=\d)([._](mp|cover|night|portrait|hdr)|_[a-z])+$
    | \([^()]*(conflict|konflikt|conflit)[^()]*\) | \.sync-conflict-[\w-]+
    | -(?-i:DESKTOP|LAPTOP)-[A-Z\d]{7,8} | [\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}
    | (?<![^\W_])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{6,}(?![^\W_])  # A digest.
    | \(\d+\) | ~\d+ | @\dx | \d+[x×]\d+ | \d+(px|w)(?![^\W_]) | (?<![^\W_])[qw]\d+(?![^\W_])
    | (?<!\d)(19|20)\d\d[-_.]?\d\d[-_.]?\d\d([-_ T]?\d\d[-_.]?\d\d[-_.]?\d\d\d{0,3})?(?!\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COUNTER = re.compile(r"[ _-]\d\d?$")
_PIECE = re.compile(
    r"\d+|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|[^\0-\u2bff\w\s\u3000-\u303f]|[☀-➿⭐]"
)
_YEAR = re.compile(r"(18|19|20)\d\d")
_SPOKEN = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,}")


def typed_words(name: str) -> set[str]:
    """In one case. A number counts only beside a word, and a date never does."""
    stem = _PROGRAMS_PATTERNS.sub(
        " ", unicodedata.normalize("NFKC", name.rpartition(".")[0] or name)
    )
    tokens = re.split(r"[\s_.,+-]+", _COUNTER.sub("", stem.rstrip()))
    pieces = [
        piece.casefold()
        for token in tokens
        if not _is_random(token)
        for piece in _PIECE.findall(token)
    ]
    words = {piece for piece in pieces if _is_word(piece)}
    return words | {piece for piece in pieces if words and (piece.isdigit() or len(piece) == 1)}


def all_words(name: str) -> set[str]:
    """Whoever put them there."""
    return {piece.casefold() for piece in _PIECE.findall(unicodedata.normalize("NFKC", name))}


def has_year(name: str) -> bool:
    """Whether it is a year or a month and little else, as in "1974-08.jpg"."""
    return bool(re.fullmatch(rf"{_YEAR.pattern}([-_. ]\d\d)?\.\w+", name))


def is_named_as_a_copy(name: str) -> bool:
    return bool(re.search(r"\(\d+\)\.\w+$", name) or all_words(name) & _WORDS_FOR_COPY)


def _is_word(piece: str) -> bool:
    is_letter = piece.isascii() and len(piece) == 1
    return not (piece.isdigit() or is_letter or piece in _PROGRAMS_WORDS)


def _is_random(token: str) -> bool:
    """An id such as "GAbC12xXYAA3q9z" falls into many short pieces, of which few can be spoken."""
    pieces = _PIECE.findall(token)
    spoken = sum(len(piece) for piece in pieces if _SPOKEN.fullmatch(piece.lower()))
    letters = sum(map(str.isalpha, token))
    is_fine = len(pieces) >= 4 and len(token) < 3 * len(pieces)
    return token.isascii() and is_fine and spoken < 0.6 * letters
