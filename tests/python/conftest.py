import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pdfs
import pytest
from support import QPDF, WINDOWS

collect_ignore = [] if WINDOWS else ["test_windows.py"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write(name, data):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
        return name

    return write


@pytest.fixture
def inbox(write):
    """A messy folder: five good pages, and a file that is no PDF."""
    write("inbox/a.pdf", pdfs.numbered(3, "A"))
    write("inbox/b.pdf", b"<html>Not found</html>")
    write("inbox/deep/c.PDF", pdfs.numbered(2, "C"))
    write("inbox/notes.txt", b"no PDF")
    write("inbox/.hidden.pdf", b"no PDF")
    return "inbox"


@pytest.fixture
def slow(write):
    return write("slow.pdf", pdfs.slow_middle())


@pytest.fixture
def locked(write):
    """One page, which "user" and "owner" open."""
    plain = write("plain.pdf", pdfs.numbered(1))
    encrypt = [*QPDF, "--encrypt", "user", "owner", "256", "--", plain, "locked.pdf"]
    subprocess.run(encrypt, check=True)
    return "locked.pdf"


class Handler(BaseHTTPRequestHandler):
    """Answers /STATUS,STATUS,.../NAME with each status in turn. It ignores ranges."""

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        statuses = self.path.split("/")[1].split(",")
        tries = sum(path == self.path for path, _ in self.server.seen)
        status = int(statuses[min(tries, len(statuses)) - 1])
        self.send_response(status)
        if status == 302:
            self.send_header("Location", self.path.partition("?")[0] + "?token=hunter2")
        body = self.server.body
        if self.path.endswith("/") or self.path.count("/") == 1:
            body = self.server.index
            self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.body, server.index = [], pdfs.numbered(1), b""
        server.host = f"127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
