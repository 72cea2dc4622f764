import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from imagehash_app.descriptors import DESCRIPTORS
from tests.cli.conftest import indexed_once, library, photos, run  # noqa: F401
from tests.gui.conftest import launch  # noqa: F401
from tests.neural.model import real_folder


@pytest.fixture
def model():
    return DESCRIPTORS["dinov2"].pretrained


@pytest.fixture
def folder(model):
    return real_folder(model)


class Hub(BaseHTTPRequestHandler):
    """Serves ``server.folder`` as the Hub would. With ``server.stalls``, the weights stop short."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        file = self.server.folder / self.path.rpartition("/")[2]
        if not file.is_file():
            self.send_error(404)
            return None
        self.send_response(200)
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", hashlib.sha1(file.name.encode()).hexdigest())
        self.send_header("Content-Length", file.stat().st_size)
        self.end_headers()
        return file

    def do_GET(self):
        if file := self.do_HEAD():
            if self.server.stalls and file.suffix == ".safetensors":
                self.wfile.write(bytes(25_000_000))
                self.server.ended.wait()
            else:
                self.wfile.write(file.read_bytes())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(folder, monkeypatch, tmp_path):
    """A local stand-in for the Hub, to which the workers are pointed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.requests = folder, []
        server.stalls, server.ended = False, threading.Event()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub-home"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub-home" / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.ended.set()
        server.shutdown()
        thread.join()
