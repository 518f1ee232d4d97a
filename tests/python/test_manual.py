"""Runs the manual's Python examples. Those for clusters are in cluster/."""

import asyncio
import importlib
import io
import multiprocessing
import os
import re
import shutil
from pathlib import Path

import pdfs
import pytest
from aiohttp.test_utils import TestClient, TestServer
from PIL import Image
from support import ROOT, SAMPLE, WINDOWS, examples, needs_tesseract

import spool

EXAMPLES = examples("docs/start/python.md") | examples("docs/pdf/python.md")


@pytest.fixture(autouse=True)
def files(inbox):
    shutil.copy(SAMPLE, "report.pdf")


def run(heading, **names):
    exec(EXAMPLES[heading], names)
    return names


def test_no_example_is_left_out():
    tests = "".join(file.read_text("utf-8") for file in Path(__file__).parent.rglob("test_*.py"))
    assert [heading for heading in EXAMPLES if f'"{heading}"' not in tests] == []


@pytest.mark.smoke
def test_the_readme(capsys):
    (code,) = examples("README.md").values()
    exec(code, {})
    assert "inbox/deep/c.PDF 2 (1650, 1275, 3) C 2" in capsys.readouterr().out


def test_the_readme_lists_every_page():
    listed = re.findall(
        r"\(docs/(\S+\.md)\)", (ROOT / "README.md").read_text("utf-8").split("## Manual")[1]
    )
    pages = {file.relative_to(ROOT / "docs").as_posix() for file in (ROOT / "docs").rglob("*.md")}
    assert pages - set(listed) == set()


def test_the_first_example(capsys):
    run("Every page of a folder")
    lines = capsys.readouterr().out
    assert "inbox/a.pdf 1 (1650, 1275, 3) A 1" in lines and "inbox/b.pdf: " in lines


def test_one_document():
    assert run("One document")["image"].size == (612, 792)


def test_files():
    assert run("To files")["summary"][:3] == (5, 0, 1)


def test_pdf2image():
    assert [image.mode for image in run("In place of pdf2image")["images"]] == ["RGB", "RGB"]


def test_batches(write):
    write("inbox/wide.pdf", pdfs.build([("", "/MediaBox[0 0 900 300]")] * 4))
    shapes = []
    run("To a vision model", model=lambda batch: shapes.append(batch.shape))
    assert shapes == [(8, 448, 448, 3), (1, 448, 448, 3)]


@needs_tesseract
def test_tesseract(write, capsys):
    picture = next(spool.pages(pdfs.numbered(1, "Old letter"), gray=True)).to_pil()
    picture.save("inbox/scan.pdf", resolution=150)
    run("To Tesseract")
    lines = capsys.readouterr().out
    assert "inbox/scan.pdf 1 Old letter 1" in lines and "inbox/a.pdf 3 A 3" in lines


def load(dataset, share, results):
    for index in range(share, len(dataset), 2):
        results.put((index, dataset[index].tobytes()))


def test_a_loader(write, monkeypatch):
    write("loader.py", EXAMPLES["In a PyTorch-style loader"].encode())
    monkeypatch.syspath_prepend(Path.cwd())
    dataset = importlib.import_module("loader").dataset
    expected = [dataset[index].tobytes() for index in range(len(dataset))]
    # As a DataLoader does: start children after use, and index the dataset in them.
    context = multiprocessing.get_context("spawn" if WINDOWS else "fork")
    results = context.SimpleQueue()
    children = [context.Process(target=load, args=[dataset, n, results]) for n in range(2)]
    for child in children:
        child.start()
    assert sorted(results.get() for _ in expected) == list(enumerate(expected))
    assert len(set(expected)) == 4
    for child in children:
        child.join()


def test_a_web_handler():
    async def main():
        async with TestClient(TestServer(run("In an async web handler")["app"])) as client:
            good = await client.post("/thumbnail", data=pdfs.colours())
            assert Image.open(io.BytesIO(await good.read())).size == (198, 256)
            bad = await client.post("/thumbnail", data=b"no PDF")
            assert (bad.status, await bad.text()) == (422, "not_pdf")

    asyncio.run(main())


def test_a_web_handler_gives_up_on_a_page_that_waits_in_the_queue():
    names = run("In an async web handler")
    names["DEADLINE"] = 0.2
    slow = spool.open(pdfs.slow_middle(), timeout=10)[1]  # It shares the handler's workers.

    async def main():
        ahead = [asyncio.ensure_future(slow.render_async()) for _ in range(4 * os.cpu_count())]
        async with TestClient(TestServer(names["app"])) as client:
            assert (await client.post("/thumbnail", data=pdfs.colours())).status == 503
        assert not any(task.done() for task in ahead)

    asyncio.run(main())
