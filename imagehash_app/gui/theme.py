"""Light and dark. One table of colours feeds both the palette and the style sheet."""

from string import Template
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from imagehash_app.user_folders import resource

# Neutral greys, so that the window does not tint the photos.
_COLOURS = {
    # name: (light, dark)
    "canvas": ("#ffffff", "#161618"),
    "panel": ("#f6f6f8", "#1e1e21"),
    "raised": ("#ffffff", "#2b2b30"),
    "well": ("#ececf0", "#28282c"),
    "line": ("#dfdfe5", "#333338"),
    "hover": ("#e6e8fc", "#3b3f63"),
    "tint": ("#f0f1fe", "#24263a"),
    "strong_line": ("#c3c3cc", "#505058"),
    "text": ("#1c1c21", "#ececf0"),
    "muted": ("#666672", "#a0a0ab"),
    "faint": ("#a9a9b3", "#62626b"),
    "accent": ("#4a5ae8", "#5d6cf0"),
    "accent_hover": ("#3d4cd4", "#707ef5"),
    "link": ("#4a5ae8", "#9aa4ff"),
    "on_accent": ("#ffffff", "#ffffff"),
    "contrast": ("#ea7a1a", "#f7a545"),
    "warning": ("#fff3e0", "#3a2c18"),
}
_NIGHT = {name: dark for name, (_, dark) in _COLOURS.items()}
"""For the viewer, which is dark in either theme."""
_Role = QPalette.ColorRole
CONTRAST = _Role.BrightText
"""The palette's second colour, for what differs or needs attention."""
_ROLES = {
    "canvas": [_Role.Base],
    "panel": [_Role.Window],
    "raised": [_Role.Button, _Role.ToolTipBase, _Role.Light],
    "well": [_Role.AlternateBase],
    "line": [_Role.Midlight],
    "strong_line": [_Role.Mid, _Role.Dark],
    "text": [_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText],
    "muted": [_Role.PlaceholderText],
    "accent": [_Role.Highlight, _Role.Accent, _Role.Link],
    "on_accent": [_Role.HighlightedText],
    "contrast": [CONTRAST],
}
APPEARANCES = {"system": "Match the system", "light": "Light", "dark": "Dark"}


def prepare_style(app: QApplication) -> None:
    """Call it before making any widget: headings are sized from the application's font."""
    app.setStyle("Fusion")
    _replace_fallback_font(app)


def apply_theme(appearance: str) -> None:
    app = cast(QApplication, QApplication.instance())
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance != "light" and system_is_dark)
    colours = {name: pair[dark] for name, pair in _COLOURS.items()}
    night = {f"night_{name}": colour for name, colour in _NIGHT.items()}
    sheet = Template(resource("style.qss").read_text("utf-8")).substitute(
        colours | night, icons=resource("icons").as_posix()
    )
    if sheet == app.styleSheet():
        return
    app.setPalette(_palette(colours))
    app.setStyleSheet(sheet)


def night_palette() -> QPalette:
    return _palette(_NIGHT)


def _palette(colours: dict[str, str]) -> QPalette:
    palette = QPalette(QColor(colours["raised"]), QColor(colours["panel"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    for role in _ROLES["text"] + _ROLES["muted"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    return palette


def _replace_fallback_font(app: QApplication) -> None:
    """A desktop that names no font gets Qt's small, wide one. A chosen font is left alone."""
    font = app.font()
    if font.family() in ("Sans Serif", "DejaVu Sans"):
        font.setFamilies(["Inter", "Noto Sans", "Cantarell", font.family()])
        font.setPointSizeF(max(font.pointSizeF(), 9.75))
        app.setFont(font)
