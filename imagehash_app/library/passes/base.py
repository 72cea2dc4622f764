"""What a pass states about itself, and how its outcomes are kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from imagehash_app.library.workers.steps import Step
from imagehash_app.library.workers.tasks import Failed
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback
from imagehash_app.records import PassStatus
from imagehash_app.store import images, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile
from imagehash_app.store.ledger import Ledger, item_of


@dataclass(frozen=True)
class Switch:
    """How a pass that the user turns on is offered, as an option and in the window."""

    option: str
    title: str
    purpose: str
    changes_the_scan: bool = False
    asks_first: bool = False
    """Whether the menu's command says the purpose before it starts."""


class Pass:
    """Fills in something for every content: a worker computes ``step``, and ``store`` keeps the
    result. Raising ``version`` redoes it all. An instance serves one run."""

    name: ClassVar[str]
    stage: str
    step: Step
    version = "1"
    switch: ClassVar[Switch | None] = None
    records_done = True
    """Otherwise the results themselves show what is done, which spares a row for each."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.ledger = Ledger(self.name, self.version)

    def store(self, db: Connection, source: ContentFile, result: Any) -> None:
        raise NotImplementedError

    def finish(self, progress: ProgressCallback, is_complete: bool) -> None:
        """Work on the whole library, such as training. It is also called now and then part-way."""

    @classmethod
    def is_on(cls, db: Connection) -> bool:
        return cls.switch is None or settings.is_on(db, cls.name)

    @classmethod
    def turn(cls, db: Connection, is_on: bool) -> None:
        settings.turn(db, cls.name, is_on)

    def missing(self, db: Connection) -> np.ndarray:
        """The ledger's items that are still to be done, the most wanted first."""
        return np.concatenate([self.ledger.untried(db), self.ledger.items(db, "again")])

    def status(self, db: Connection) -> PassStatus:
        done, failed = self.ledger.count(db, "done"), self.ledger.count(db, "failed")
        return PassStatus(self.is_on(db), done, images.count(db), failed)

    def needs(self, source: ContentFile) -> bool:
        """A last chance to spare a worker the item."""
        return True

    def keep(self, db: Connection, outcomes: Mapping[ContentFile, Any]) -> None:
        """Store a batch of results and failures, each with its row of the ledger."""
        for source, outcome in outcomes.items():
            item = item_of(source.content_id, source.part)
            if isinstance(outcome, Failed):
                self.ledger.put(
                    db, item, "again" if outcome.try_again else "failed", outcome.reason
                )
                continue
            if self.records_done:
                self.ledger.put(db, item, "done")
            else:
                self.ledger.remove(db, item)
            self.store(db, source, outcome)

    def announce(self, db: Connection) -> None:
        """Let searches and windows know that there are new results."""
        settings.note_new_results(db)


class QueuedPass(Pass):
    """A pass that most contents do not need. Indexing or a migration enters those that do."""

    records_done = False

    def missing(self, db: Connection) -> np.ndarray:
        return self.ledger.items(db, "again", online_only=not self.step.takes_thumbnail)

    def total(self, db: Connection) -> int:
        return images.count(db)

    def status(self, db: Connection) -> PassStatus:
        total, unfinished = self.total(db), self.ledger.count(db, "again", "failed")
        failed = unfinished - self.ledger.count(db, "again")
        return PassStatus(self.is_on(db), total - unfinished, total, failed)
