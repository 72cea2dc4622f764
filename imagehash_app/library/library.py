"""``Library``, which holds all that scripts may use, and nothing else."""

import builtins
import concurrent.futures.thread  # noqa: F401  It cannot load once the main thread has ended.
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import DEFAULT_METHOD
from imagehash_app.library import indexes, locations
from imagehash_app.library.backup import Backups
from imagehash_app.library.locations import PathLike
from imagehash_app.library.workers.pools import chosen_workers
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import LOOK, Hits, ImageInfo, IndexReport, ModelInfo, Origin, Status
from imagehash_app.store import trashed
from imagehash_app.store.job_lock import job_lock

if TYPE_CHECKING:
    from imagehash_app.library.collections import Collections
    from imagehash_app.library.copies import Copies
    from imagehash_app.library.duplicates import Duplicates
    from imagehash_app.library.duplicates.trash import Trash
    from imagehash_app.library.export.exports import Exports
    from imagehash_app.library.folders.roots import Roots
    from imagehash_app.library.images.batches import Batches
    from imagehash_app.library.images.examples import Examples, PictureSource
    from imagehash_app.library.images.images import Images
    from imagehash_app.library.labels import Labels
    from imagehash_app.library.passes.table import Passes
    from imagehash_app.library.people.people import People
    from imagehash_app.library.search.searcher import Searcher


IMPORTING = threading.RLock()
"""Two threads that enter one package by different modules would otherwise deadlock."""


def feature(name: str, further: Callable[[Any], tuple[Any, ...]] = lambda _: ()) -> Any:
    """A part of a library that is imported and made at its first use, since a command needs few
    of them. The class is given the workspace, and any ``further`` arguments from the library."""

    def make(library: "Library") -> Any:
        with IMPORTING:
            kind = resolve_name(f"{__package__}.{name}")
        made = kind(library._workspace, *further(library))
        return vars(library).setdefault(name, made)  # Threads that ask at once get the same one.

    return cached_property(make)


class Library:
    """A searchable set of folders, kept in one SQLite file, which is created if need be.

    Calls block, and may come from any thread. ``index`` and ``train`` run one at a time; searches
    go on meanwhile. Whatever a ``progress`` callback raises stops the call and keeps the work
    done so far.
    """

    collections: "Collections" = feature("collections:Collections")
    copies: "Copies" = feature("copies:Copies")
    duplicates: "Duplicates" = feature("duplicates:Duplicates")
    exports: "Exports" = feature(
        "export.exports:Exports",
        lambda it: (it._matching, lambda **options: it.duplicates.find(**options)),
    )
    labels: "Labels" = feature("labels:Labels")
    people: "People" = feature("people.people:People", lambda it: (it._model_getter("people"),))
    _batches: "Batches" = feature("images.batches:Batches", lambda it: (it._examples,))
    _examples: "Examples" = feature("images.examples:Examples")
    _images: "Images" = feature("images.images:Images")
    _passes: "Passes" = feature("passes.table:Passes")
    _roots: "Roots" = feature("folders.roots:Roots", lambda it: (it._is_edit, it._backups.forget))
    _searcher: "Searcher" = feature(
        "search.searcher:Searcher", lambda it: (it._examples.in_detail,)
    )
    _trash: "Trash" = feature("duplicates.trash:Trash")

    def __init__(self, path: PathLike | None = None) -> None:
        self.path = locations.absolute(locations.default_library() if path is None else path)
        self._workspace = Workspace(self.path)
        self._store, self._is_closed = self._workspace.store, False
        self._backups = Backups(self._store)
        self.subjects = SimpleNamespace(get_model=self._model_getter("subjects"))
        self.text = SimpleNamespace(get_model=self._model_getter("text"))
        with self._store.read() as db:
            was_cut_off = bool(trashed.moving(db))
        if was_cut_off:
            self._trash.recover()

    def _model_getter(self, name: str) -> Callable[..., None]:
        return lambda *arguments, **options: self._passes.get_model(name, *arguments, **options)

    def _is_edit(self, *arguments: Any) -> bool:
        with IMPORTING:
            from imagehash_app.library.copies.edits import is_edit

        return is_edit(self._workspace, *arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._backups.keep_up()
            self._workspace.close()

    def backup(self, file: PathLike) -> dict[str, int]:
        """Write the user's work to a file. Returns how many rows there are of each kind."""
        return self._backups.write(file)

    def restore(self, file: PathLike) -> dict[str, int]:
        """Add the work in a backup, and remove nothing. Returns how many rows were new."""
        with IMPORTING:
            from imagehash_app.library.people.grouping import regroup

        added = self._backups.restore(file)
        regroup(self._store)
        return added

    def index(
        self,
        *folders: PathLike,
        workers: int | None = None,
        cluster: str | None = None,
        progress: ProgressCallback | None = None,
        **switches: bool | None,
    ) -> IndexReport:
        """Add or rescan these folders or, with none, rescan all, and keep the model in step. Then
        run the passes that are on. ``switches``, such as ``subjects``, turn one on or off."""
        progress = progress or ignore_progress
        paths = [locations.absolute(each) for each in folders]
        with chosen_workers(workers, cluster, progress) as chosen, self._workspace.using(chosen):
            self._passes.turn_options(switches)
            report = self._roots.index(paths, progress)
            try:
                self._passes.run(progress)
            except ModelUnavailable as error:
                if any(switches.values()):
                    raise
                logging.getLogger(__name__).warning("%s", error)  # The rescan has succeeded.
        return report

    def train(
        self,
        method: str = DEFAULT_METHOD,
        bits: int | None = None,
        descriptor: str | None = None,
        seed: int = 0,
        *,
        by: str = LOOK,
        retrain: bool = False,
        progress: ProgressCallback | None = None,
    ) -> ModelInfo:
        """Make this method active in one index. ``bits`` defaults to the method's own length, and
        ``descriptor`` to the current one. A stored model is reused, unless most images are
        new to it, the labels that it learned from have changed, or ``retrain`` is set."""
        with IMPORTING:
            from imagehash_app.library.models.trainer import Trainer, recipe_for
            from imagehash_app.library.passes.runner import Runner
            from imagehash_app.library.passes.vectors import Vectors

        indexes.check_name(by)
        with job_lock(self.path, progress := progress or ignore_progress):
            with self._store.read() as db:
                descriptor = indexes.descriptor_for(db, by, descriptor or None)
            recipe = recipe_for(method, bits, descriptor, seed, by)
            lacking = [Vectors(self._workspace, descriptor)] if by == LOOK else []
            describe = Runner(self._workspace, lacking, progress).run
            model = Trainer(self._workspace, progress, index=by).activate(recipe, retrain, describe)
        return ModelInfo(recipe.method, model.bits, descriptor)

    def search(
        self,
        query: "PictureSource | None" = None,
        top: int = 20,
        *,
        text: str | None = None,
        by: str = LOOK,
        like: "PictureSource | Iterable[PictureSource]" = (),
        unlike: "PictureSource | Iterable[PictureSource]" = (),
        **filters: Any,
    ) -> Hits:
        """The best images for a picture, for words, or for both. A picture is a path, a file's
        bytes or a Pillow image. Further good and bad examples reorder the results, with no
        retraining. ``filters`` are those of the ``search`` command."""
        with IMPORTING:
            from imagehash_app.library.search.fields import condition_from
            from imagehash_app.library.search.search import Mark, Query, Search

        picture = (
            None if query is None else Query(self._examples.read(query), source=_origin(query))
        )
        marks = tuple(
            Mark(Query(example), is_good)
            for pictures, is_good in ((like, True), (unlike, False))
            for example in self._examples.read_all(pictures)
        )
        search = Search(_words(text), picture, marks, condition_from(filters), by)
        return self._searcher.hits(search, top)

    def search_many(
        self,
        queries: "Iterable[PictureSource]",
        top: int = 20,
        *,
        by: str = LOOK,
        like: "PictureSource | Iterable[PictureSource]" = (),
        unlike: "PictureSource | Iterable[PictureSource]" = (),
        **options: Any,
    ) -> builtins.list[Hits]:
        """What ``search`` gives for each picture, in a fraction of the time."""
        if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
            raise InvalidRequest("Give a list of pictures. For one picture, use “search”.")
        options["like"], options["unlike"] = map(self._examples.read_all, (like, unlike))
        with threadpool_limits(1, "blas"):  # Threads only slow the small products of one query.
            prepared = self._batches.prepared(queries, by)
            return [self.search(query, top, by=by, **options) for query in prepared]

    def list(self, text: str | None = None, **filters: Any) -> Iterator[ImageInfo]:
        """Every image that matches, newest first or, within a collection, in its order."""
        return self._images.each(self._matching(text, filters))

    def _matching(self, text: str | None, filters: Mapping[str, Any]) -> np.ndarray:
        with IMPORTING:
            from imagehash_app.library.search.fields import condition_from
            from imagehash_app.library.search.search import Search

        search = Search(_words(text), condition=condition_from(filters), by_date=True)
        return self._searcher.answer(search).good_ids

    def status(self) -> Status:
        with IMPORTING:
            from imagehash_app.library.folders.status import read_status

        with self._store.read() as db:
            return read_status(db, self._passes)


def _origin(query: "PictureSource") -> Origin | None:
    """Where a picture that is no file can be read in detail."""
    return query if isinstance(query, bytes | Image.Image) else None


def _words(text: str | None) -> str:
    if not isinstance(text, str | None):
        raise InvalidRequest(f"The words must be text, not {text!r:.80}.")
    return (text or "").strip()
