import runpy
from importlib.util import find_spec
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "packaging" / "bundle" / "notices.py"


def test_notices_cover_what_is_bundled_and_own_up_to_what_is_unknown(capsys):
    names = ("pillow_heif", "PySide6", "onnxruntime")
    modules = [(name, find_spec(name).origin, "PYMODULE") for name in names]
    stray = ("libstray.so.1", "/opt/libstray.so.1", "BINARY")
    text = runpy.run_path(str(SCRIPT))["compose"]([*modules, stray])
    assert "Licence: GPL-2.0 as a wheel" in text
    assert "Name: libde265" in text
    assert "Licence: LGPL-3.0, chosen" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text
    assert "THIRD PARTY SOFTWARE NOTICES AND INFORMATION" in text
    assert "\nscikit-learn " not in text
    assert "libstray.so.1" in text
    assert "libstray.so.1" in capsys.readouterr().err
