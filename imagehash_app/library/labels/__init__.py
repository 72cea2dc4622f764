"""Labels from folders, keywords, label files and the user, and suggestions for more.

Others use the names below and ``suggestions``. Indexing uses ``keywords`` and ``sources``, and
training uses ``matrix``.
"""

from imagehash_app.library.labels.files.rows import AmbiguousLabelFile
from imagehash_app.library.labels.labels import ImportReport, Labels, Undo
from imagehash_app.library.labels.names import MAX_LABEL_LENGTH
from imagehash_app.library.labels.sources import LabelSources

__all__ = [
    "MAX_LABEL_LENGTH",
    "AmbiguousLabelFile",
    "ImportReport",
    "LabelSources",
    "Labels",
    "Undo",
]
