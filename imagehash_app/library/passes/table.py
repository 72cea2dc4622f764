"""The table of passes, and a library's switches for them."""

from collections.abc import Callable, Mapping

from imagehash_app.descriptors.neural.pretrained import Pretrained
from imagehash_app.errors import InvalidRequest
from imagehash_app.library import indexes
from imagehash_app.library.locations import PathLike, absolute
from imagehash_app.library.models.download import provide
from imagehash_app.library.passes.base import Pass
from imagehash_app.library.passes.colours import Colours
from imagehash_app.library.passes.fingerprints import Fingerprints
from imagehash_app.library.passes.flaws import Flaws
from imagehash_app.library.passes.people import FindFaces
from imagehash_app.library.passes.redraw import Redraw
from imagehash_app.library.passes.runner import Runner
from imagehash_app.library.passes.subjects import Subjects
from imagehash_app.library.passes.text import ReadText
from imagehash_app.library.passes.vectors import Learning
from imagehash_app.library.passes.videos import Videos
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import LOOK, PassStatus
from imagehash_app.store import settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.job_lock import RUNNER_LOCK, lock_if_free

PASSES: dict[str, type[Pass]] = {
    each.name: each
    for each in (
        Redraw,
        Learning,
        Colours,
        Fingerprints,
        Flaws,
        Videos,
        Subjects,
        FindFaces,
        ReadText,
    )
}
"""In the order in which they run."""
SWITCHES = {name: each.switch for name, each in PASSES.items() if each.switch}

PAUSED = "paused"


def models_of(name: str) -> tuple[Pretrained, ...]:
    """Those that must be on this computer before the pass is turned on."""
    step = getattr(PASSES[name], "step", None)
    return step.models if step else ()


class Passes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def get_model(
        self, name: str, folder: PathLike | None = None, *, progress: ProgressCallback | None = None
    ) -> None:
        """Take a pass's models from a folder, or download those that are not on this computer."""
        provide(
            models_of(name),
            None if folder is None else absolute(folder),
            progress or ignore_progress,
        )

    def turn(self, name: str, is_on: bool) -> None:
        """Turning on one with a model ends a pause. Turning one off keeps its results."""
        for model in models_of(name) if is_on else ():
            model.require()
        with self._store.write() as db:
            PASSES[name].turn(db, is_on)
            if is_on and models_of(name):
                settings.turn(db, PAUSED, False)

    def turn_options(self, options: Mapping[str, bool | None]) -> None:
        """As ``turn``, by the names of keywords. None leaves a pass as it is."""
        names = {switch.option: name for name, switch in SWITCHES.items()}
        for unknown in options.keys() - names.keys():
            raise TypeError(f"index() got an unexpected keyword argument {unknown!r}")
        for option, is_on in options.items():
            if is_on not in (None, True, False):
                raise InvalidRequest(f"“{option}” takes True, False or None, not {is_on!r:.80}.")
            if is_on is not None:
                self.turn(names[option], is_on)

    def pause(self, is_paused: bool = True) -> None:
        with self._store.write() as db:
            settings.turn(db, PAUSED, is_paused)

    def status(self, db: Connection) -> dict[str, PassStatus]:
        return {name: each(self._workspace).status(db) for name, each in PASSES.items()}

    def run(self, progress: ProgressCallback = ignore_progress, only: str | None = None) -> int:
        """Do what the passes that are on still lack, unless another window or command is doing
        it. A pause holds back those with a model. Returns how many items were done."""
        done = 0
        plan: tuple[list[str], str] = [], ""
        with lock_if_free(self._store.path, RUNNER_LOCK) as is_ours:
            while is_ours and plan != (plan := self._plan()):
                passes = [PASSES[name](self._workspace) for name in plan[0] if only in (None, name)]
                done += Runner(self._workspace, passes, progress, self._differs_from(plan)).run()
        return done

    def _plan(self) -> tuple[list[str], str]:
        """The passes to run, and the look index's descriptor, which some of them compute."""
        with self._store.read() as db:
            on = [name for name, each in PASSES.items() if each.is_on(db)]
            is_paused = settings.is_on(db, PAUSED)
            return [
                name for name in on if not (is_paused and models_of(name))
            ], indexes.descriptor_for(db, LOOK)

    def _differs_from(self, plan: object) -> Callable[[], bool]:
        return lambda: self._plan() != plan
