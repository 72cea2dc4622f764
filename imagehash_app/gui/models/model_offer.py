"""Getting the pretrained model that a descriptor needs: by download, or from a folder."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from imagehash_app.descriptors.neural.pretrained import Pretrained
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import ask_for_folder, confirm
from imagehash_app.library.models.download import provide
from imagehash_app.progress import ProgressCallback

Preparation = Callable[[ProgressCallback], None]


def when_available(
    window: QWidget,
    state: AppState,
    models: Sequence[Pretrained],
    go_ahead: Callable[[Preparation], None],
    purpose: str = "",
) -> None:
    """Call ``go_ahead``, unless the user declines, with what its job must do first."""

    def decide(lacking: list[Pretrained]) -> None:
        if lacking:
            _offer(window, lacking, go_ahead, purpose)
        else:
            go_ahead(lambda progress: None)

    if models:  # Finding them reads the disk.
        state.reader.ask("pretrained", lambda: [each for each in models if not each.find()], decide)
    else:
        state.reader.drop("pretrained")
        decide([])


def _offer(
    window: QWidget, models: list[Pretrained], go_ahead: Callable[[Preparation], None], purpose: str
) -> None:
    def choose_folder() -> None:
        if folder := ask_for_folder(window, f"Folder with {titles}", Path.home()):
            go_ahead(partial(provide, models, folder))

    titles, offers = " and ".join(m.title for m in models), " ".join(m.offer for m in models)
    details = f"{offers} After that it works offline. Your photos never leave this computer."
    details = f"{purpose}\n\n{details}".strip()
    fetch = partial(go_ahead, partial(provide, models, None))
    box = confirm(
        window, f"Download the model that this needs ({titles})?", details, "Download", fetch
    )
    box.setWindowTitle("Download Model")
    browse = box.addButton("Use a Folder…", QMessageBox.ButtonRole.ActionRole)
    browse.clicked.connect(lambda: choose_folder())
