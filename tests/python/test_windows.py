"""What only Windows has: its paths, code pages, consoles and two C runtimes in one process."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pdfs
import pytest
from support import (
    COMMAND,
    PATIENCE,
    ROOT,
    WINE,
    busy_worker,
    press_ctrl_c,
    python,
    run_python,
    start,
    state_of,
    wait_until,
)

import spool

# No code page has all of it, and the last character takes two units of UTF-16.
NAME = "Zażółć 請求書 Ωμέγα 📄"


def texts(inputs, **options):
    return [page.text.strip() for page in spool.pages(inputs, image=False, **options)]


@pytest.mark.smoke
def test_every_spelling_of_a_path(write):
    whole = os.path.abspath(write(f"{NAME}/{NAME}.pdf", pdfs.numbered(1)))
    drive, from_root = os.path.splitdrive(whole)
    relative = os.path.relpath(whole)
    for path in (
        *(whole, Path(whole), whole.replace("\\", "/"), "\\\\?\\" + whole, from_root),
        *(relative, drive + relative, f"{NAME}\\..\\{relative}", relative[:-3] + "PDF"),
    ):
        (page,) = spool.pages(path, image=False)
        assert (page.file, page.text.strip()) == (str(path), "Page 1")
        assert len(spool.open(path)) == 1
    for folder in NAME + "\\", Path(whole).parent, "\\\\?\\" + os.path.dirname(whole):
        (page,) = spool.pages(folder, image=False)
        assert os.path.samefile(page.file, whole)


@pytest.mark.smoke
def test_unicode_in_outputs_and_options(write):
    write(f"{NAME}/deep/{NAME}.pdf", pdfs.numbered(1))
    options = dict(dpi=9, root=NAME, font_dir=NAME, password_file=write(f"{NAME}.txt", b"a\r\n"))
    for counts in (1, 0, 0), (0, 1, 0):
        assert spool.render(f"{NAME}\\deep", f"out\\{NAME}\\", resume=True, **options)[:3] == counts
    assert os.listdir(f"out/{NAME}/deep") == [f"{NAME}-1.png"]
    with pytest.raises(FileNotFoundError) as caught:
        spool.open(f"{NAME}\\missing.pdf")
    assert caught.value.filename == f"{NAME}\\missing.pdf"


def test_a_path_may_be_longer_than_260_characters():
    folder = os.path.abspath("\\".join(["long" * 20] * 4))
    os.makedirs("\\\\?\\" + folder)
    Path(f"\\\\?\\{folder}\\a.pdf").write_bytes(pdfs.numbered(1))
    assert spool.render(folder, folder, dpi=9)[:3] == (1, 0, 0)
    assert sorted(os.listdir("\\\\?\\" + folder))[-2:] == ["a-1.png", "a.pdf"]


@pytest.mark.parametrize("name", ["*.pdf", "a?.pdf", "a<b.pdf", "half\ud83d.pdf"], ids=ascii)
def test_an_impossible_name_fails_alone(write, name):
    good = write("ab.pdf", pdfs.numbered(1))
    for kind in list, iter:
        bad, page = spool.pages(kind([name, good]), image=False, errors="yield")
        assert (bad.error.file, page.error) == (ascii(name)[1:-1], None)
    with pytest.raises(spool.Error):
        spool.open(name)


def test_a_closed_document_leaves_its_file_free(write):
    with spool.open(write("a.pdf", pdfs.numbered(1))) as document:
        document[0].text()
    os.replace(write("b.pdf", pdfs.numbered(2)), "a.pdf")
    assert texts("a.pdf") == ["Page 1", "Page 2"]
    os.replace(write("b.pdf", pdfs.numbered(1)), "a.pdf")


@pytest.mark.parametrize("kind", ["ProactorEventLoop", "SelectorEventLoop"])
def test_both_event_loops(kind):
    loop = getattr(asyncio, kind)()
    try:
        text = loop.run_until_complete(spool.open(pdfs.numbered(1))[0].text_async())
    finally:
        loop.close()
    assert text.strip() == "Page 1"


def test_a_notice_follows_standard_error_when_python_redirects_it():
    # Python's C runtime closes the old handle, whose value the next file may get.
    code = """
        import os, sys, spool
        os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT), 2)
        with open("mine", "wb"):
            spool.open(open(sys.argv[1], "rb"))
    """
    run_python(code, ROOT / "examples" / "sample.pdf")
    assert Path("mine").read_bytes() == b""
    assert (b"sandbox" in Path("log").read_bytes()) == WINE


@pytest.mark.smoke
def test_the_command_expands_wildcards_and_writes_utf8(write):
    for name in f"{NAME}.pdf", "b.PDF", "c.txt":
        write(f"in/{name}", pdfs.numbered(1))
    line = [COMMAND, "render", "in\\*.pdf", "-o", f"{NAME}\\", "--dpi", "9", "--json"]
    with start(line, stdout=subprocess.PIPE) as child:
        records = [json.loads(record.decode("utf-8")) for record in child.stdout]
    assert child.returncode == 0
    assert sorted(record["file"] for record in records) == [f"in\\{NAME}.pdf", "in\\b.PDF"]
    assert sorted(file.name for file in Path(NAME).glob("*.png")) == [f"{NAME}-1.png", "b-1.png"]


@pytest.mark.smoke
def test_the_commands_streams_are_binary():
    data = pdfs.build(["% \r\n\x1a\n" + pdfs.say("After Ctrl-Z")])
    line = [COMMAND, "render", "-", "-o", "-", "-f", "png", "--dpi", "30"]
    done = subprocess.run(line, input=data, stdout=subprocess.PIPE, check=True)
    assert done.stdout == next(spool.pages(data, format="png", dpi=30)).to_bytes()


def test_the_command_writes_unicode_to_a_console_of_another_code_page(write):
    write("a.pdf", pdfs.build([pdfs.say("\\341sop")]))
    code = """
        import ctypes, msvcrt, os, subprocess, sys
        kernel = ctypes.WinDLL("kernel32")
        assert kernel.SetConsoleOutputCP(866)
        console = os.open("CONOUT$", os.O_RDWR)
        command = [sys.argv[1], "text", "a.pdf"]
        subprocess.run(command, stdout=console, stderr=subprocess.DEVNULL, check=True)
        line, count = ctypes.create_unicode_buffer(5), ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(console))
        assert kernel.ReadConsoleOutputCharacterW(handle, line, 4, 0, ctypes.byref(count))
        print(ascii(line.value))
    """
    with start(python(code, COMMAND), stdout=subprocess.PIPE, text=True) as child:
        assert child.communicate(timeout=PATIENCE)[0].strip() == ascii("Æsop")


def test_ctrl_c_stops_the_command_cleanly(slow):
    with start([COMMAND, "render", slow, "-o", "out"], stderr=subprocess.PIPE) as child:
        busy_worker(child.pid)
        press_ctrl_c(child)
        assert b"Traceback" not in child.communicate(timeout=PATIENCE)[1]
    assert child.returncode == 130


def test_killing_the_command_ends_its_work(slow):
    with start([COMMAND, "render", slow, "-o", "out", "--timeout", "0"]) as child:
        worker = busy_worker(child.pid)
        child.kill()
    wait_until(lambda: state_of(worker) == "Z")


def test_building_from_source_says_what_to_do_instead():
    code = "import os, scikit_build_core.build as backend; backend.build_wheel(os.devnull)"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode != 0
    assert "build-wheels --platform win_amd64" in done.stdout + done.stderr
