"""Try the sample library in the window. check_wheel.py runs this with the Python that it set up."""

import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QIcon

from imagehash_app.gui.app import open_window, start_application
from imagehash_app.gui.main_window import MainWindow
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.resources import app_icon, icon, resource
from imagehash_app.gui.shell import manual
from imagehash_app.library.sample.sample import PICTURES_PER_LABEL, paint_sample
from imagehash_app.library.sample.scenes import SCENES

problems: list[object] = []


def expect(claim: str, holds: Callable[[], object], seconds: float = 0) -> None:
    deadline = time.monotonic() + seconds
    while not (holds() or problems) and time.monotonic() < deadline:
        QCoreApplication.processEvents()
        time.sleep(0.02)
    if problems or not holds():
        sys.exit(f"FAILED: {claim} {problems or ''}")
    print(f"ok: {claim}")


def is_drawn(picture: QIcon) -> bool:
    image = picture.pixmap(32).toImage()
    return not image.isNull() and any(bytes(image.constBits()))


def check_icons() -> None:
    folder = resource("icons")
    expect("the resources are the installed ones", lambda: folder.is_relative_to(sys.prefix))
    icons = [app_icon(), *(icon(path.stem) for path in folder.glob("*.svg"))]
    expect("every icon is drawn", lambda: all(map(is_drawn, icons)))


def check_manual(window: MainWindow) -> None:
    expect("the manual is the installed one", lambda: manual.FOLDER.is_relative_to(sys.prefix))
    dialog = manual.ManualDialog(window)
    expect("it opens on its first page", lambda: "Add your photos" in dialog.text.toPlainText())
    expect("its pictures came with it", lambda: any(manual.FOLDER.glob("guide/images/*.webp")))
    dialog.close()


def check_sample(window: MainWindow) -> None:
    state, count = window.state, len(SCENES) * PICTURES_PER_LABEL
    window.welcome.sample_button.click()
    expect(
        f"the window paints and indexes the sample's {count} pictures",
        lambda: state.model and state.overview.status.images == count,
        seconds=600,
    )
    query = sorted(paint_sample().rglob("*.jpg"))[count // 2]
    window.querying.search_for(OfferedPicture(query, query.name))
    expect("the window ranks them", lambda: state.results.ranking is not None, seconds=60)
    best = [info.path for info in state.library.images.info(state.results.ids[:3].tolist())]
    expect("the best are of its kind", lambda: {path.parent for path in best} == {query.parent})


def main() -> None:
    start_application()
    window = open_window()
    sys.excepthook = lambda _kind, error, _trace: problems.append(error)  # Those raised in slots.
    window.state.warned.connect(problems.append)
    try:
        check_icons()
        check_manual(window)
        check_sample(window)
    finally:
        sys.excepthook = sys.__excepthook__
        window.close()


if __name__ == "__main__":
    main()
