import ntpath
import os

from imagehash_app.imaging.walk import Walk


def test_a_root_is_listed_with_the_mount_check_of_windows(tmp_path, monkeypatch):
    def volume_of(path):
        """Windows answers in text, even when it is asked in bytes."""
        return "C:\\"

    monkeypatch.setattr(ntpath, "_getvolumepathname", volume_of)
    monkeypatch.setattr(os.path, "ismount", ntpath.ismount)
    (tmp_path / "a.jpg").touch()
    root = os.fsencode(tmp_path)
    (listing,) = Walk([root]).listings(root)
    assert (list(listing.files), listing.is_mount) == ([b"a.jpg"], False)
