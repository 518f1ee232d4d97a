import subprocess
from pathlib import Path

import pdfs
import pytest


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
def locked(write):
    """One page, which "user" and "owner" open."""
    plain = write("plain.pdf", pdfs.numbered(1))
    encrypt = ["qpdf", "--encrypt", "user", "owner", "256", "--", plain, "locked.pdf"]
    subprocess.run(encrypt, check=True)
    return "locked.pdf"
