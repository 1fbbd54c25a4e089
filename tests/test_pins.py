"""The downloader, against a server on loopback."""

import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from tokstudy.text import pins

CONTENT = b"some text\n" * 1000
PIN = pins.Pin("web", "th", "owner", "repo", "c0ffee", "ข่าว 1#?.txt", "10000", sha256(CONTENT).hexdigest(), "CC0")


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """What the server will send, in turn: a status and a body. It always promises the full length."""
    waiting = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = waiting.pop(0) if unquote(self.path) == f"/{PIN.name}" else (404, b"")
            self.send_response(status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(pins, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
        monkeypatch.setenv(pins.FOLDER_VARIABLE, str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield waiting
        server.shutdown()


def test_errors_cut_offs_and_wrong_bytes_are_tried_again(answers, tmp_path):
    answers += [(503, b""), (200, CONTENT[:500]), (200, CONTENT.upper()), (200, CONTENT), (500, b"")]
    for _ in range(2):
        assert pins.fetch([PIN]) == [tmp_path / PIN.name]
    assert (tmp_path / PIN.name).read_bytes() == CONTENT
    assert len(answers) == 1


def test_a_corrupt_file_is_fetched_again(answers, tmp_path):
    answers += [(200, CONTENT)] * 2
    pins.fetch([PIN])[0].write_bytes(CONTENT[:-1])
    assert pins.fetch([PIN])[0].read_bytes() == CONTENT


def test_giving_up_names_the_file_and_leaves_nothing(answers, tmp_path):
    answers += [(200, CONTENT.upper())] * 4
    with pytest.raises(OSError, match=r"(?s)could not get.*hash.*ข่าว"):
        pins.fetch([PIN])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_every_pin_is_complete():
    listed = pins.all_pins()
    assert len({pin.name for pin in listed}) == len(listed) > 0
    assert all(len(pin.commit) == 40 and len(pin.sha256) == 64 and pin.licence for pin in listed)
