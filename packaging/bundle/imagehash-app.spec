"""PyInstaller's recipe for Linux, Windows and macOS. build_bundle.py runs it."""

import re
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import scipy
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from imagehash_app.gui.resources import resource

sys.path.append(SPECPATH)
import notices

NAME = "imagehash-app"
HERE, WORK = Path(SPECPATH), Path(workpath)
CODECS = "shared shared_cython imcd deflate zlib lzma zstd jpeg8 jpegxl png qoi"

# Commands, methods, worker tasks and SciPy's sub-modules are imported by name, which the analysis
# cannot follow. PyInstaller's own hook does the same for Pillow's plugins.
IMPORTED_BY_NAME = [
    *collect_submodules("imagehash_app"),
    *collect_submodules("rich"),
    *(f"scipy.{name}" for name in scipy.submodules),
    # Only the codecs that the app and deep TIFFs use: the rest would add tens of megabytes.
    *(f"imagecodecs._{name}" for name in CODECS.split()),
    *collect_submodules("av"),  # Its compiled modules import one another.
    *collect_submodules("filelock"),
    *collect_submodules("huggingface_hub.utils"),
    "huggingface_hub.file_download",
]
# These, and the HTTP client that the last depends on, read their own versions as they load.
METADATA = [
    *copy_metadata(NAME),
    *copy_metadata("onnx"),
    *copy_metadata("huggingface_hub", recursive=True),
]
EXTRAS = "dask distributed faiss imagehash"
UNUSED_MODULES = "tkinter readline pytest setuptools PySide6.QtNetwork hf_xet"
# Plugins for other kinds of screen, or that would bring GTK, QML or networking with them.
UNUSED_FILES = re.compile(
    r"egldeviceintegrations|plugins.generic|translations|direct_url\.json"
    r"|q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|gtk3|pdf|tvirtualkeyboard)"
    r"|Qt6(EglFS|EglFs|Network|Qml|Quick)"
)
# The wheels' own libraries are in sub-folders.
SYSTEM_LIBRARY = re.compile(r"lib(?!python)[^/]*$")
# It makes a temporary folder in every process, which a stopped worker would leave behind.
UNWANTED_HOOK = "pyi_rth_mplconfig"


def render_icon():
    """PyInstaller turns a PNG into the icon format of Windows or macOS."""
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(resource("icons/app.svg"))).render(painter)
    image.save(str(WORK / "icon.png"))
    return str(WORK / "icon.png")


def used(files):
    return [entry for entry in files if not UNUSED_FILES.search(entry[0])]


def without_orphans(binaries):
    """Drop the Linux system libraries, such as GTK's, that only the unused plugins link to."""
    if sys.platform != "linux":
        return binaries
    system = {name for name, _, kind in binaries if kind == "BINARY" and SYSTEM_LIBRARY.match(name)}
    linked = {
        library
        for name, source, kind in binaries
        if name not in system and kind != "SYMLINK"
        for library, _ in get_imports(source)  # Indirect ones included.
    }
    return [entry for entry in binaries if entry[0] not in system - linked]


found = Analysis(
    [str(HERE / "start.py")],
    hiddenimports=IMPORTED_BY_NAME,
    # The package's data files are its resources and the manual.
    datas=collect_data_files("imagehash_app") + METADATA,
    excludes=EXTRAS.split() + UNUSED_MODULES.split(),
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
scripts = [entry for entry in found.scripts if entry[0] != UNWANTED_HOOK]
binaries, datas = without_orphans(used(found.binaries)), used(found.datas)

notice = WORK / "THIRD-PARTY-NOTICES.txt"
notice.write_text(notices.compose([*scripts, *found.pure, *binaries, *datas]), "utf-8")
datas.append((notice.name, str(notice), "DATA"))

icon = render_icon()
modules = PYZ(found.pure)
common = {"exclude_binaries": True, "upx": False, "icon": None if sys.platform == "linux" else icon}
programs = [EXE(modules, scripts, name=NAME, console=True, **common)]
if sys.platform != "linux":
    # On macOS, argv_emulation turns the file of "Open With" into an argument.
    windowed = {"console": False, "argv_emulation": sys.platform == "darwin"}
    programs.insert(0, EXE(modules, scripts, name=f"{NAME}-gui", **windowed, **common))
folder = COLLECT(*programs, binaries, datas, name=NAME, upx=False)

shutil.copy(notice, folder.name)
if sys.platform == "linux":
    shutil.copy(HERE / "install.sh", folder.name)
    shutil.copy(HERE / f"{NAME}.desktop", folder.name)
    shutil.copy(resource("icons/app.svg"), Path(folder.name, f"{NAME}.svg"))
if sys.platform == "darwin":
    images = {
        "CFBundleTypeName": "Image",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
        "LSItemContentTypes": ["public.image"],
    }
    BUNDLE(
        folder,
        name="ImageHash.app",
        icon=icon,
        version=version(NAME),
        info_plist={
            "CFBundleExecutable": f"{NAME}-gui",
            "CFBundleDocumentTypes": [images],
            "LSBackgroundOnly": False,
            "NSAppleEventsUsageDescription": "Finder trashes duplicates, so Put Back works.",
            "NSHighResolutionCapable": True,
        },
    )
