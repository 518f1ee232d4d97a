"""Inputs from a web server, and what is shown of any URL."""

import base64
import pickle
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import pdfs
import pytest

import spool

SIGNED = "?X-Amz-Credential=AKIA%2Fx&X-Amz-Signature=hunter2"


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
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.body = [], pdfs.numbered(1)
        server.host = f"127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def only_page(url, **keywords):
    (page,) = spool.pages(url, image=False, errors="yield", **keywords)
    return page


def test_secrets_reach_the_server_and_no_name(server):
    url = f"http://me:hunter2@{server.host}/200/a.pdf{SIGNED}"
    plain = f"http://{server.host}/200/a.pdf"
    assert only_page(url).file == plain
    ((path, login),) = server.seen
    assert path.endswith("X-Amz-Signature=hunter2")
    assert login == "Basic " + base64.b64encode(b"me:hunter2").decode()
    document = spool.open(url)
    assert document.file == plain and b"hunter2" not in pickle.dumps(document)
    assert spool.render(url, "out", dpi=9).done == 1
    assert [file.name for file in Path("out").glob("*.png")] == ["a-1.png"]


def test_files_that_only_a_query_tells_apart_keep_names_of_their_own(server):
    urls = [f"http://{server.host}/200/get.php?id={n}&key=hunter2" for n in (1, 2)]
    assert spool.render(urls, "out", dpi=9)[:3] == (2, 0, 0)
    assert "hunter2" not in str(list(Path("out").iterdir()))


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("https://token@host/a.pdf#page=2", "https://host/a.pdf"),
        ("HTTP://me:p@ss@[::1]:80/a@b.pdf?hunter2", "HTTP://[::1]:80/a@b.pdf"),
        ("ftp://me:hunter2@host/a.pdf", "ftp://me@host/a.pdf"),
        ("abfs://box@account/a.pdf?sv=1&sig=a/b", "abfs://box@account/a.pdf"),
        ("s3://bucket/why?.pdf", "s3://bucket/why?.pdf"),
        ("zip://a.pdf::cache::https://me:x@host/b.pdf?k=1", "zip://a.pdf::cache::https://host/b.pdf"),
    ],
)
def test_a_name_that_is_a_url_is_shown_without_its_secrets(name, wanted):
    assert only_page((name, pdfs.numbered(1))).file == wanted


@pytest.mark.parametrize(
    ("status", "cause", "requests"),
    [(401, "401", 1), (403, "403 Forbidden", 1), (404, "no such file", 1), (503, "503", 3)],
)
def test_a_failure_gives_its_true_cause(server, status, cause, requests):
    error = only_page(f"http://me:hunter2@{server.host}/{status}/a.pdf{SIGNED}").error
    assert cause in error.cause and "hunter2" not in str(error) + repr(error)
    assert isinstance(error, FileNotFoundError) == (status == 404)
    assert len(server.seen) == requests


def test_a_passing_fault_is_tried_again(server):
    assert only_page(f"http://{server.host}/429,503,200/a.pdf").text.strip() == "Page 1"


def test_no_message_has_a_secret_of_the_url_or_of_a_redirection(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = [
            f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/a.pdf{SIGNED}",
            f"http://me:hunter2@127.0.0.1:port/a.pdf{SIGNED}",
            f"http://{server.host}/302/a.pdf",
            f"zip://a.pdf::http://me:hunter2@{server.host}/403/a.zip{SIGNED}",
        ]
        for url in urls:
            with pytest.raises(spool.Error) as caught:
                spool.open(url)
            assert caught.value.code == "io", url
            assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_failed_upload_names_no_secret(write):
    class Full(fsspec.AbstractFileSystem):
        protocol = "full"

        def put_file(self, local, remote, **keywords):
            raise OSError(f"no room at full://{remote}")

    fsspec.register_implementation("full", Full, clobber=True)
    url = "full://me:hunter2@store/out/"
    with pytest.raises(spool.Error, match="no room") as caught:
        spool.render(write("a.pdf", pdfs.numbered(1)), url, dpi=9)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_large_file_needs_no_ranges_and_keeps_to_the_limit(server):
    server.body = pdfs.build([pdfs.say("Large") + " " * (30 << 20)])
    url = f"http://{server.host}/200/a.pdf"
    assert len(spool.open(url)) == 1
    assert "larger than max_memory" in only_page(url, max_memory=20 << 20).error.cause
