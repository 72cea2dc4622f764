"""The pass that fills the subject index, by which words and subjects are searched."""

from imagehash_app.library.indexes import SUBJECT_DESCRIPTOR, WORDS
from imagehash_app.library.passes.base import Switch
from imagehash_app.library.passes.vectors import Learning
from imagehash_app.library.workers.steps import describing
from imagehash_app.records import SUBJECT


class Subjects(Learning):
    name = "subjects"
    stage = "Describing subjects"
    step = describing(SUBJECT_DESCRIPTOR)
    indexes = (SUBJECT, WORDS)
    switch = Switch("subjects", "Search by Subject", "Search by words and by subject too")
