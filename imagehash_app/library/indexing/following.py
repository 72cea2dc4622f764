"""Hands the user's work on to an edited or retagged picture, and never to a stranger."""

from collections.abc import Callable

from imagehash_app.library.indexing.retagged import retagged
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import collections, contents, settings, vacated, videos

EditTest = Callable[[int, int], bool]
"""Whether the second of two contents, given by id, is a version of the first."""

SAME_LENGTH_SECONDS = 0.25


def hand_on_to_edits(
    workspace: Workspace, is_edit: EditTest, key: str, progress: ProgressCallback
) -> None:
    """Call it once every queued file has been read: only then is it known that an old content has
    gone, rather than moved. ``key`` is the descriptor's."""
    with workspace.store.write() as db:
        successions = vacated.successions(db)
    for done, succession in enumerate(successions):
        progress(Progress("Following edited images", done, len(successions)))
        pair = succession.former_id, succession.heir_id
        is_heir = _may_be_edit(workspace, *pair) and is_edit(*pair)
        with workspace.store.write() as db:
            (vacated.hand_on if is_heir else vacated.turn_down)(db, succession)
    renamed = list(retagged(workspace, key))
    with workspace.store.write() as db:
        for former_id, heir_id in renamed:
            vacated.hand_on_to_new_name(db, former_id, heir_id)
        vacated.note_followed(db)
        vacated.expire(db)
        if collections.settle(db):
            settings.note_change(db, to_index=False)


def _may_be_edit(workspace: Workspace, *pair: int) -> bool:
    """Two videos may share a poster, such as a title. They must also have been recorded at the
    same moment or, if that is not known of both, be of one length."""
    with workspace.store.read() as db:
        former, new = (videos.duration_of(db, each) for each in pair)
        if former is None or new is None:
            return former is new
        moments = {contents.exposure(db, each).taken for each in pair}
    return abs(former - new) <= SAME_LENGTH_SECONDS if None in moments else len(moments) == 1
