"""Inputs from web and FTP servers and other stores, and what is shown of any URL."""

import base64
import pickle
import socket
import threading
import traceback
import zipfile
from pathlib import Path

import aiohttp
import fsspec
import pdfs
import pytest
from fsspec.implementations.local import LocalFileSystem

import spool

SIGNED = "?X-Amz-Credential=AKIA%2Fx&X-Amz-Signature=hunter2"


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
        ("s3://key:ab/cd+e@bucket/a.pdf", "s3://key@bucket/a.pdf"),
        ("https://me:a?b#c@host/a.pdf", "https://host/a.pdf"),
        ("https://host:8/a@b.pdf", "https://host:8/a@b.pdf"),
        ("https://host/a.pdf?from=x::https://b/hunter2", "https://host/a.pdf"),
        ("abfs://box@account/a.pdf?sv=1&sig=a/b", "abfs://box@account/a.pdf"),
        ("s3://bucket/why?.pdf", "s3://bucket/why?.pdf"),
        (
            "zip://a.pdf::cache::https://me:x@host/b.pdf?k=1",
            "zip://a.pdf::cache::https://host/b.pdf",
        ),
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


def test_a_refused_output_names_no_secret():
    with pytest.raises(ValueError, match="does not match") as caught:
        spool.render(b"", "memory://me:hunter2@store/all.tiff", format="png")
    assert "hunter2" not in str(caught.value)


def test_a_large_file_needs_no_ranges_and_keeps_to_the_limit(server):
    server.body = pdfs.build([pdfs.say("Large") + " " * (30 << 20)])
    url = f"http://{server.host}/200/a.pdf"
    assert len(spool.open(url)) == 1
    assert "larger than max_memory" in only_page(url, max_memory=20 << 20).error.cause


def test_a_short_password_leaves_the_rest_of_a_message_alone(server):
    error = only_page(f"http://me:e@{server.host}/403/a.pdf").error
    assert error.cause == "cannot read it: the server answered 403 Forbidden"
    error = only_page(f"zip://a.pdf::http://me:3@{server.host}/403/a.zip").error
    assert error.cause == "cannot read it: the server answered 403 Forbidden"


def test_a_url_that_cannot_be_parsed_is_not_quoted():
    with pytest.raises(ValueError) as caught:
        spool.open("ftp://me:" + "hunter" + "2/x@127.0.0.1/a.pdf")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("chain", ["simplecache::", "zip://a.pdf::simplecache::"])
def test_a_failure_in_a_chain_gives_its_true_cause(server, chain):
    for status, cause in (403, "403"), (503, "503"), (404, "no such file"):
        error = only_page(f"{chain}http://{server.host}/{status}/a.pdf{SIGNED}").error
        assert cause in error.cause and "hunter2" not in repr(error)


def test_a_passing_fault_in_a_chain_is_tried_again(server):
    assert only_page(f"simplecache::http://{server.host}/503,503,200/a.pdf").error is None


def test_only_silence_ends_a_download_unless_a_limit_is_given(server, monkeypatch):
    limits, get = [], aiohttp.ClientSession.get

    def spy(session, url, **keywords):
        limits.append(keywords.get("timeout", session.timeout))
        return get(session, url, **keywords)

    monkeypatch.setattr(aiohttp.ClientSession, "get", spy)
    own = {"timeout": aiohttp.ClientTimeout(total=999)}
    for options in {}, own, {"client_kwargs": own}:
        spool.open(f"http://{server.host}/200/a.pdf", storage_options=options)
    assert [limit.total for limit in limits] == [None, 999, 999] and limits[0].sock_read


def files_at(url):
    pages = spool.pages(url, image=False, errors="yield")
    return [(page.file, page.error and page.error.code) for page in pages]


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("*.pdf", ["a.pdf", "b[1].pdf", "x::y.pdf"]),
        ("?.*", ["a.pdf"]),
        ("**/c.pdf", ["s::t/deep/c.pdf", "sub/c.pdf"]),
        ("s*/c*", ["sub/c.pdf"]),
        ("b[1].pdf", ["b[1].pdf"]),
        ("x::y.pdf", ["x::y.pdf"]),
        ("s::t", ["s::t/deep/c.pdf"]),
        ("", ["a.pdf", "b[1].pdf", "s::t/deep/c.pdf", "sub/c.pdf", "x::y.pdf"]),
    ],
)
def test_globs_and_odd_keys(pattern, wanted):
    for name in "a.pdf .h.pdf b[1].pdf x::y.pdf sub/c.pdf s::t/deep/c.pdf".split():
        fsspec.filesystem("memory").pipe_file(f"/globs/{name}", pdfs.numbered(1))
    assert files_at(f"memory://globs/{pattern}") == [(f"memory://globs/{n}", None) for n in wanted]
    assert files_at("memory://globs/*.txt") == [("memory://globs/*.txt", "not_found")]


def test_a_glob_or_a_folder_in_an_archive():
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("a.pdf", pdfs.numbered(1))
        archive.writestr("sub/b.pdf", pdfs.numbered(1))
    rest = "::" + Path("in.zip").absolute().as_uri()
    assert files_at("zip://*.pdf" + rest) == [("zip://a.pdf" + rest, None)]
    assert files_at("zip://" + rest) == [(f"zip://{n}.pdf{rest}", None) for n in ("a", "sub/b")]
    assert files_at("zip://a.pdf::in.zip") == [("zip://a.pdf::in.zip", None)]


def test_a_glob_on_the_web_follows_the_index(server):
    server.index = b'<a href="b.pdf">b</a> <a href="a.pdf">a</a> <a href="c.txt">c</a>'
    folder = f"http://{server.host}/200/"
    assert files_at(folder + "*.pdf") == [(folder + "a.pdf", None), (folder + "b.pdf", None)]


def test_a_subfolder_that_cannot_be_listed_is_an_error(write):
    class Patchy(LocalFileSystem):
        def ls(self, path, detail=False, **keywords):
            if path.endswith("closed"):
                raise PermissionError("no entry")
            return super().ls(path, detail, **keywords)

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(path.removeprefix("patchy://"))

    fsspec.register_implementation("patchy", Patchy, clobber=True)
    for name in "a.pdf", "b/closed/c.pdf", "d.pdf":
        write(f"in/{name}", pdfs.numbered(1))
    top = f"patchy://{Path('in').absolute().as_posix()}/"
    wanted = [(top + "a.pdf", None), (top + "b/closed", "io"), (top + "d.pdf", None)]
    assert files_at(top) == files_at(top + "**/*.pdf") == wanted
    assert files_at(top + "*.pdf") == [wanted[0], wanted[2]]


@pytest.fixture
def ftp(tmp_path):
    """The URL of a server for the folder "ftp". It refuses to list "in/closed"."""
    from pyftpdlib import authorizers, handlers, ioloop, servers

    class Handler(handlers.FTPHandler):
        authorizer = authorizers.DummyAuthorizer()
        auth_failed_timeout = 0

    Path("ftp/in/closed").mkdir(parents=True)
    Handler.authorizer.add_user("me", "hunter2", str(Path("ftp").absolute()), perm="elradfmw")
    Handler.authorizer.override_perm("me", str(Path("ftp/in/closed").absolute()), "", True)
    server = servers.FTPServer(("127.0.0.1", 0), Handler, ioloop.IOLoop())
    done = threading.Event()

    def serve():
        while not done.is_set():
            server.ioloop.loop(0.01, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    yield f"ftp://me:hunter2@127.0.0.1:{server.address[1]}"
    done.set()
    thread.join()


def test_from_ftp_to_ftp(ftp, write):
    write("ftp/in/a#1.pdf", pdfs.numbered(12))
    write("ftp/in/sub/b.pdf", pdfs.build([pdfs.say("Large") + " " * (17 << 20)]))
    summary = spool.render(ftp + "/in", ftp + "/new/out/", dpi=9, text=True)
    shown = ftp.replace(":hunter2", "")
    assert summary.done == 13
    assert [(error.file, error.code) for error in summary.errors] == [(shown + "/in/closed", "io")]
    assert len(list(Path("ftp/new/out").glob("a#1-*"))) == 24
    assert Path("ftp/new/out/sub/b-1.txt").read_text().strip() == "Large"
    assert files_at(ftp.replace("hunter2", "wrong") + "/in") == [(shown + "/in", "io")]
