"""Opens a label file, and tells its kind by its content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.files.delimited import read_text
from imagehash_app.library.labels.files.finder import ImageFinder
from imagehash_app.library.labels.files.json_labels import read_json
from imagehash_app.library.labels.files.rows import Contents, Options
from imagehash_app.library.output import ENCODING, ERRORS

MAX_BYTES = 1 << 30

# A bracket alone may start a title or a file's name.
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[]["{])')


@contextmanager
def opened(file: Path, options: Options, finder: ImageFinder) -> Iterator[Contents]:
    """The rows are read as they are asked for, so a fault may come with any of them."""
    try:
        if file.exists() and not file.is_file():
            raise InvalidRequest(f"{file} is not a file.")
        if file.stat().st_size > MAX_BYTES:
            raise InvalidRequest(f"{file} is larger than a label file may be, which is 1 GB.")
        with open(file, encoding=ENCODING, errors=ERRORS, newline="") as text:
            read = read_json if _JSON.match(text.read(4096)) else read_text
            text.seek(0)
            yield read(text, file, options, finder)
    except OSError as error:
        raise InvalidRequest(f"{file} cannot be read: {error.strerror}.") from error
