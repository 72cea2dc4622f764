import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.cli.conftest import indexed_once, library, photos, run  # noqa: F401
from tests.gui.conftest import launch  # noqa: F401
from tests.neural.tiny import published_folder, tiny_model


@pytest.fixture
def model():
    return tiny_model()


class Hub(BaseHTTPRequestHandler):
    """Serves ``server.folder`` after a redirect, as the Hub does.

    No file goes past ``server.limit`` bytes: there the connection is cut, or ``server.stalls``.
    """

    def do_GET(self):
        server, name = self.server, self.path.rpartition("/")[2]
        if server.refusals:
            self.send_error(server.refusals.pop())
        elif "/resolve/" in self.path:
            self.send_response(302)
            self.send_header("Location", f"/store/{name}")
            self.end_headers()
        elif (server.folder / name).is_file():
            start = int(self.headers["Range"][len("bytes=") : -1]) if server.ranges else 0
            server.requests.append((name, start))
            self._send((server.folder / name).read_bytes(), start)
        else:
            self.send_error(404)

    def _send(self, content, start):
        self.send_response(206 if self.server.ranges else 200)
        self.send_header("Content-Type", self.server.content_type)
        self.send_header("Content-Length", len(content) - start)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(content[start : self.server.limit])
        if self.server.stalls and len(content) > self.server.limit:
            self.server.ended.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A local stand-in for the Hub, to which the workers are pointed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.requests = published_folder(), []
        server.refusals = []
        server.limit, server.stalls, server.ranges = None, False, True
        server.content_type, server.ended = "application/octet-stream", threading.Event()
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
