"""Turns the subject index on and off, and fills it behind every other job.

Others use ``Subjects``. Searching it is in ``similar``, and training it in ``models``.
"""

from imagehash_app.library.subjects.subjects import Subjects

__all__ = ["Subjects"]
