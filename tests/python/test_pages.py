"""spool.pages: inputs, order, errors and what a page holds."""

import gc
import io
import itertools
import json
import os
import pickle
import queue
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pdfs
import pytest
from PIL import Image
from support import (
    COMMAND,
    PATIENCE,
    SAMPLE,
    WINE,
    busy_worker,
    not_on_windows,
    run_python,
    state_of,
    wait_until,
    workers,
)

import spool


def texts(inputs, **options):
    return [page.text.strip() for page in spool.pages(inputs, image=False, **options)]


@pytest.mark.smoke
def test_a_messy_folder_gives_its_pages_in_order(inbox):
    pages = list(spool.pages(inbox, dpi=20, text=True, errors="yield"))
    assert [(p.file, p.number, p.page_count, p.text and p.text.strip()) for p in pages] == [
        *(("inbox/a.pdf", n, 3, f"A {n}") for n in (1, 2, 3)),
        ("inbox/b.pdf", None, None, None),
        *(("inbox/deep/c.PDF", n, 2, f"C {n}") for n in (1, 2)),
    ]
    assert [page.error and page.error.code for page in pages].count("not_pdf") == 1
    assert pages[0].to_numpy().shape == (220, 170, 3)


def test_every_kind_of_input(write):
    one = [pdfs.numbered(1, name) for name in "ABCDEFGH"]
    fsspec = pytest.importorskip("fsspec")
    fsspec.filesystem("memory").pipe("/kinds/h.pdf", one[7])
    with open(write("g.pdf", one[6]), "rb") as file:
        inputs = [write("a.pdf", one[0]), Path(write("b/b.pdf", one[1])).parent, one[2]]
        inputs += [bytearray(one[3]), memoryview(one[4]), io.BytesIO(one[5]), file]
        inputs += ["memory://kinds"]
        assert texts(inputs) == texts(iter(inputs)) == [f"{name} 1" for name in "ABCDEFGH"]
    assert texts([]) == []


def test_bytes_may_have_a_name(write):
    write("a.pdf", pdfs.numbered(1, "Disk"))
    named = ("a.pdf", pdfs.numbered(1, "Memory"))
    for inputs in named, [named], iter([named]), (named,):
        (page,) = spool.pages(inputs, image=False)
        assert (page.file, page.text.strip()) == ("a.pdf", "Memory 1")
    assert spool.open(named)[0].render(image=False).file == "a.pdf"
    assert texts(["a.pdf", named[1]]) == ["Disk 1", "Memory 1"]
    assert next(spool.pages(("bad.pdf", b"no"), errors="yield")).error.file == "bad.pdf"


def test_a_long_list_of_bytes_keeps_its_order_and_can_be_left():
    inputs = [pdfs.numbered(1, f"File {n}") for n in range(600)]
    assert texts(inputs) == [f"File {n} 1" for n in range(600)]
    with spool.pages(inputs, image=False) as pages:
        assert next(pages).text.strip() == "File 0 1"
    wait_until(lambda: all(t.name != "spool-inputs" for t in threading.enumerate()))


def test_odd_names_are_only_names(write):
    write("-", pdfs.numbered(1))
    dash, empty = spool.pages(["-", ""], image=False, errors="yield")
    assert (dash.file, dash.text.strip(), empty.error.code) == ("-", "Page 1", "not_found")


def test_a_limit_that_is_given_its_default_shares_the_workers():
    def started_by(**limits):
        before = workers().keys()
        spool.open(pdfs.numbered(1), jobs=1, nice=3, **limits)
        return len(workers().keys() - before)

    assert started_by() == 1
    assert started_by(timeout=120, max_memory=4 << 30, sandbox="auto", font_dir=[]) == 0
    assert started_by(timeout=119) == 1


def test_a_false_flag_does_not_undo_the_colours_of_a_format():
    for word, magic in ("pgm", b"P5"), ("pbm", b"P4"):
        page = next(spool.pages(pdfs.numbered(1), dpi=9, format=word, gray=False, mono=False))
        assert page.to_bytes().startswith(magic)


def test_a_number_reaches_the_library_exactly():
    for dpi in 100 / 3, np.float32(20.1), np.int64(20):
        assert next(spool.pages(pdfs.numbered(1), dpi=dpi)).dpi == float(dpi)


def test_a_pickled_document_needs_no_file_of_passwords(locked, write):
    data = pickle.dumps(spool.open(locked, password_file=write("words", b"user\n")))
    os.remove("words")
    assert pickle.loads(data)[0].text().strip() == "Page 1"


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: [one]], ids=["alone", "listed"])
def test_buffers_and_files_are_read_by_the_call(write, wrap):
    old, new = pdfs.numbered(1, "Old"), pdfs.numbered(1, "New")
    array, memory = bytearray(old), io.BytesIO(old)
    with open(write("a.pdf", old), "rb") as file:
        given = array, memoryview(array), memory, file
        streams = [spool.pages(wrap(one), image=False) for one in given]
    array[:] = memory.getbuffer()[:] = new
    assert [(page.file, page.text.strip()) for (page,) in streams] == [
        *[("input-1", "Old 1")] * 3,
        ("a.pdf", "Old 1"),
    ]


@pytest.mark.parametrize("kind", [list, iter])
def test_relative_paths_start_from_the_folder_of_the_call(write, kind):
    for name in "a.pdf", "in/b.pdf":
        write(name, pdfs.numbered(1, "Here"))
        write(f"other/{name}", pdfs.numbered(1, "There"))
    write("other/c.pdf", pdfs.numbered(1, "There"))
    whole = os.path.abspath("a.pdf")
    stream = spool.pages(kind(["a.pdf", "in", whole, "c.pdf"]), image=False, errors="yield")
    os.chdir("other")
    *found, missing = stream
    assert [(page.file, page.text.strip()) for page in found] == [
        (name, "Here 1") for name in ("a.pdf", "in/b.pdf", whole)
    ]
    assert (missing.file, missing.error.file, missing.error.code) == ("c.pdf", "c.pdf", "not_found")


@not_on_windows("Windows does not let the current folder be removed")
def test_the_current_folder_may_have_been_removed(write, tmp_path):
    write("a.pdf", pdfs.numbered(1))
    os.mkdir("gone")
    os.chdir("gone")
    os.rmdir(tmp_path / "gone")
    stream = spool.pages([tmp_path / "a.pdf", "a.pdf"], image=False, errors="yield")
    os.chdir(tmp_path)
    assert [page.error and page.error.code for page in stream] == [None, "not_found"]


@not_on_windows("There a name is UTF-16: see test_windows.py")
def test_a_name_that_is_not_utf8(write):
    name = write(os.fsdecode(b"caf\xe9\x1b.pdf"), b"no")
    (page,) = spool.pages(".", errors="yield")
    assert page.file == page.error.file == f"./{name}"
    assert str(page.error).isascii() and str(page.error).isprintable()


def test_the_keywords_are_the_flags_of_the_command():
    manual = subprocess.check_output([COMMAND, "render", "--help"], text=True)
    flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", manual, re.M))
    of_the_shell = {"output", "files-from", "null", "json", "json-file", "quiet", "help", "trace"}
    assert len(flags) > 25
    for flag in flags - of_the_shell:
        spool.render([], "out", **{flag.replace("-", "_"): None})


@pytest.mark.parametrize(
    "flags, keywords",
    [
        ("", {}),
        ("--dpi 40 --rotate 90 --gray", dict(dpi=40, rotate=90, gray=True)),
        ("--width 90 --height 50 --mono", dict(width=90, height=50, mono=True)),
        ("--max-side 99 --transparent", dict(max_side=99, transparent=True)),
        ("--region 300,200,90,50", dict(region=(300, 200, 90, 50))),
        ("--crop 70,60,200,90 --order content", dict(crop=(70, 60, 200, 90), order="content")),
    ],
)
def test_a_page_is_what_the_command_makes(flags, keywords):
    line = [COMMAND, "render", SAMPLE, "-p", "1", "-o", "out", "--json", "--words", *flags.split()]
    record = json.loads(subprocess.check_output(line))
    (page,) = spool.pages(SAMPLE, pages=1, words=True, **keywords)
    image = page.to_pil()
    assert image.tobytes() == Image.open(record["output"]).convert(image.mode).tobytes()
    assert np.array_equal(page.to_numpy(), image.convert("L") if image.mode == "1" else image)
    for name in "width height needs_ocr invisible_chars unmapped_chars hidden_chars".split():
        assert getattr(page, name) == record[name]
    assert [(w.text, list(w.box), w.line, w.block) for w in page.words] == [
        (w["text"], pytest.approx(w["box"], abs=0.06), w["line"], w["block"])
        for w in record["words"]
    ]


@pytest.mark.parametrize("format", ["png", "jpeg", "webp", "tiff"])
def test_encoded_bytes(format):
    (page,) = spool.pages(pdfs.colours(), dpi=20, format=format)
    assert Image.open(io.BytesIO(page.to_bytes())).format == format.upper()
    assert page.to_numpy()[20, 20].tolist() == pytest.approx([255, 0, 0], abs=3)


def test_only_the_pages_that_need_ocr_are_drawn():
    text, scan = spool.pages(pdfs.text_and_scan(), dpi=20, only="needs-ocr")
    assert (text.needs_ocr, text.width, text.text.strip()) == (False, None, "Page 1")
    assert (scan.needs_ocr, scan.width, scan.image_coverage, scan.image_dpi) == (True, 170, 1, 72)
    with pytest.raises(ValueError, match="no image"):
        text.to_numpy()


def test_warnings_are_on_the_page():
    whole = pdfs.numbered(1)
    (page,) = spool.pages(whole[: whole.rindex(b"startxref")], dpi=20)
    assert page.warnings == ("truncated_file",)


@pytest.mark.parametrize(
    "pages, expected",
    [("2-3,last", [2, 3, 5]), (4, [4]), ([1, 5], [1, 5]), (range(2, 4), [2, 3]), ("even", [2, 4])],
)
def test_choosing_pages(pages, expected):
    assert texts(pdfs.numbered(5), pages=pages) == [f"Page {n}" for n in expected]


def test_passwords(locked, write):
    assert texts(locked, password=["no", "owner"]) == ["Page 1"]
    assert texts(locked, password_file=write("words", b"no\nuser\n")) == ["Page 1"]
    for password, code in (None, "password_required"), ("no", "wrong_password"):
        with pytest.raises(spool.Error) as caught:
            texts(locked, password=password)
        assert caught.value.code == code


def test_unordered_pages_pass_a_slow_one():
    with spool.pages(pdfs.slow_middle(), ordered=False, jobs=2) as stream:
        assert {next(stream).number, next(stream).number} == {1, 3}


def test_inputs_are_read_a_bounded_distance_ahead():
    data, taken = pdfs.numbered(1), itertools.count()
    stream = spool.pages((data for _ in taken), dpi=5, jobs=2)
    assert repr(taken) == "count(0)"
    for _ in zip(range(1000), stream, strict=False):
        pass
    assert next(taken) < 1000 + 300


@pytest.mark.skipif(WINE, reason="Wine keeps the name of a removed file while that is open")
@pytest.mark.parametrize("yielded", ["work/a.pdf", "work"])
def test_a_generator_may_remove_what_it_has_yielded(write, yielded):
    def inputs():
        for n in range(100):
            write("work/a.pdf", pdfs.numbered(1, n))
            yield yielded
            os.remove("work/a.pdf")

    assert texts(inputs(), jobs=2) == [f"{n} 1" for n in range(100)]


def test_a_file_that_a_generator_overwrites_is_right_or_an_error(write):
    inputs = (write("a.pdf", pdfs.numbered(1, n)) for n in range(100))
    pages = list(spool.pages(inputs, image=False, errors="yield"))
    assert len(pages) == 100 and pages[-1].error is None
    for n, page in enumerate(pages):
        if page.error:
            assert (page.error.code, page.error.file) == ("io", "a.pdf")
            assert "changed" in page.error.cause
        else:
            assert page.text.strip() == f"{n} 1"


def test_an_iterable_that_blocks_holds_up_no_page():
    inputs = queue.SimpleQueue()
    stream = spool.pages(iter(inputs.get, None), image=False)
    for name in "AB":
        inputs.put(pdfs.numbered(1, name))
        assert next(stream).text.strip() == f"{name} 1"
    inputs.put(None)
    assert list(stream) == []


def test_an_exception_of_the_iterable_comes_after_the_earlier_pages():
    def inputs():
        yield pdfs.numbered(2)
        raise KeyError("lost")

    stream = spool.pages(inputs(), dpi=5, errors="yield")
    assert [next(stream).number, next(stream).number] == [1, 2]
    with pytest.raises(KeyError, match="lost"):
        next(stream)


def test_leaving_the_loop_cancels_the_rest():
    before = workers()
    for _ in spool.pages(pdfs.slow_middle(), timeout=0):
        worker = busy_worker(before=before)
        break
    wait_until(lambda: state_of(worker) != "R")


def test_closing_a_stream_lets_go_of_its_iterable():
    ended = threading.Event()

    def inputs():
        try:
            yield from itertools.repeat(pdfs.numbered(1))
        finally:
            ended.set()

    with spool.pages(inputs(), dpi=5) as stream:
        next(stream)
    assert ended.wait(PATIENCE)


def test_an_error_ends_the_loop_after_the_earlier_pages(inbox):
    stream = spool.pages(inbox, dpi=5)
    assert [next(stream).number for _ in range(3)] == [1, 2, 3]
    with pytest.raises(spool.Error, match="^inbox/b.pdf: ") as caught:
        next(stream)
    assert (caught.value.code, caught.value.file, caught.value.page) == (
        "not_pdf",
        "inbox/b.pdf",
        None,
    )
    assert list(stream) == []


def test_a_page_that_hangs_fails_alone(write):
    name = write("slow.pdf", pdfs.slow_middle())
    first, slow, last = spool.pages(name, timeout=2, errors="yield")
    assert (slow.error.code, slow.error.file, slow.error.page) == ("timeout", name, 2)
    assert "timeout=" in str(slow.error)
    assert first.error is last.error is None
    with pytest.raises(spool.Error):
        slow.to_numpy()


def test_errors_and_pages_can_be_pickled(inbox):
    for page in spool.pages(inbox, dpi=50, words=True, errors="yield"):
        copy = pickle.loads(pickle.dumps(page))
        assert (repr(copy), copy.text, copy.words) == (repr(page), page.text, page.words)
        if page.error:
            assert (type(copy.error), vars(copy.error)) == (spool.Error, vars(page.error))
        else:
            assert np.array_equal(copy.to_numpy(), page.to_numpy())


@pytest.mark.parametrize(
    "keywords, kind",
    [
        (dict(dpi="high"), TypeError),
        (dict(dpi=0), ValueError),
        (dict(dpi=float("nan")), ValueError),
        (dict(dpi=72, width=100), ValueError),
        (dict(width=1.5), TypeError),
        (dict(width=2**40), ValueError),
        (dict(gray="yes"), TypeError),
        (dict(rotate=45), ValueError),
        (dict(region=(1, 2, 3)), ValueError),
        (dict(box="media", image=False), ValueError),
        (dict(dpi=300, image=False), ValueError),
        (dict(format="png", image=False), ValueError),
        (dict(parts=["wrods"]), ValueError),
        (dict(parts=[1]), TypeError),
        (dict(pages=[]), ValueError),
        (dict(pages=[2, -1]), ValueError),
        (dict(timeout=10**400), ValueError),
        (dict(resume=True), TypeError),
        (dict(format="gif"), ValueError),
        (dict(transparent=True, format="jpeg"), ValueError),
        (dict(pages="3-1x"), ValueError),
        (dict(pages=0), ValueError),
        (dict(password=b"x"), TypeError),
        (dict(password_file="missing"), ValueError),
        (dict(font_dir="missing"), ValueError),
        (dict(shard=(2, 2)), ValueError),
        (dict(errors="ignore"), ValueError),
        (dict(jobs=-1), ValueError),
        (dict(grey=True), TypeError),
        (dict(inputs=7), TypeError),
        (dict(inputs=[None]), TypeError),
    ],
)
def test_a_wrong_argument_is_named_at_the_call(keywords, kind):
    with pytest.raises(kind, match=next(iter(keywords))):
        spool.pages(**{"inputs": SAMPLE} | keywords)


def test_pixels_are_rgb():
    (page,) = spool.pages(pdfs.colours())
    array = page.to_numpy()
    corners = array[[0, 0, -1, -1], [0, -1, 0, -1]].tolist()
    assert corners == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]


@pytest.mark.parametrize(
    "keywords",
    [{}, {"gray": True}, {"mono": True}, {"transparent": True}, {"format": "ppm"}, {"format": "png"}],
)
def test_an_array_is_the_callers_own(keywords):
    (made,) = spool.pages(pdfs.colours(), width=77, **keywords)
    for page in made, pickle.loads(pickle.dumps(made)):
        file, image, before = page.to_bytes(), page.to_pil(), page.to_numpy()
        for array in page.to_numpy(), np.asarray(page):
            assert array.flags.c_contiguous and not memoryview(array).readonly
            array[...] = 9
        assert (page.to_bytes(), page.to_pil()) == (file, image)
        assert np.array_equal(page.to_numpy(), before) and before.max() == 255


def test_memory_is_used_again_only_once_the_last_view_has_gone():
    document = spool.open(pdfs.build(["0 0 612 792 re f", ""]))
    black, white = (page.render() for page in document)
    array = black.to_numpy()
    address, row, lent = array.ctypes.data, array[5], memoryview(black.to_numpy())
    del array
    assert all(white.to_numpy().min() == 255 for _ in range(4))
    assert row.max() == np.asarray(lent).max() == 0
    del row
    again = white.to_numpy()
    assert again.ctypes.data == address and again.min() == 255 and again.flags.writeable
    assert np.array_equal(pickle.loads(pickle.dumps(again)), again)


def test_a_large_array_can_be_locked_and_unlocked():
    array = spool.open(pdfs.colours())[0].render().to_numpy()
    for write in True, False, True:
        array.setflags(write=write)
    array[0, 0] = 9
    assert array[0, 0].tolist() == [9, 9, 9]


def test_freeing_an_array_runs_no_python_code():
    """A Ctrl-C that comes due in a finalizer is lost, as after `page.to_numpy() / 255`."""
    array = spool.open(pdfs.colours())[0].render().to_numpy()
    events, before = [], sys.getprofile()
    sys.setprofile(lambda _frame, event, _: events.append(event))
    del array
    sys.setprofile(before)
    assert events and "call" not in events


@pytest.mark.parametrize("gray", [False, True])
def test_pixels_give_the_file_that_a_worker_would(gray):
    page = spool.open(SAMPLE)[0]
    file = page.render(width=333, gray=gray, format="ppm").to_bytes()
    assert page.render(width=333, gray=gray).to_bytes() == file


def test_ten_thousand_pages_outlive_all_else():
    # At this size each comes in a memory file. Descriptors and mappings are both limited.
    code = """
        import gc, sys, spool
        if sys.platform != "win32":
            import resource
            resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))
        held = list(spool.pages([sys.argv[1]] * 100, width=100, format="ppm"))
        for jobs in range(1, 6):  # Other renderers push the first one out.
            spool.open(sys.argv[1], jobs=jobs).close()
        gc.collect()
        arrays = (page.to_numpy() for page in held)
        assert all(array[0, 0, 0] == array[-1, -1, 2] == i % 100 for i, array in enumerate(arrays))
        mappings = 0 if sys.platform == "win32" else len(open("/proc/self/maps").readlines())
        print(len(held), len(held[0].to_bytes()) > 32 * 1024 and mappings < 3000)
    """
    Path("a.pdf").write_bytes(pdfs.build([f"{n / 255:f} g -9 -9 700 900 re f" for n in range(100)]))
    assert run_python(code, "a.pdf") == "10000 True\n"


@not_on_windows("Windows has no limit on handles to lower")
def test_paths_from_an_iterator_leave_descriptors_for_the_workers(write):
    code = """
        import resource, sys, spool
        resource.setrlimit(resource.RLIMIT_NOFILE, (60, 60))
        pages = spool.pages(iter([sys.argv[1]] * 300), jobs=10, dpi=20, errors="yield")
        print([page.error for page in pages] == [None] * 300)
    """
    assert run_python(code, write("a.pdf", pdfs.numbered(1))) == "True\n"


@not_on_windows("It counts the mapped pages through /proc, and Windows copies them")
def test_a_slow_consumer_holds_the_workers_back():
    def pages_in_memory():
        return Path("/proc/self/maps").read_text().count("memfd:spool-payload")

    gc.collect()
    before = pages_in_memory()
    all_ink = pdfs.build(["1 0 0 rg 0 0 612 792 re f"] * 3000)
    with spool.pages(all_ink, dpi=150, jobs=2) as stream:
        for _ in range(5):
            next(stream)
            wait_until(lambda: all(state_of(pid) != "R" for pid in workers()))
            # The pages that were under way, and 64 MiB that may wait behind a slow one.
            assert pages_in_memory() - before <= 8 + 11 + 1
    wait_until(lambda: pages_in_memory() <= before)


def test_jupyter_gets_a_picture():
    (page,) = spool.pages(pdfs.colours(), dpi=20)
    for shown in page, spool.open(pdfs.colours())[0]:
        assert Image.open(io.BytesIO(shown._repr_png_())).getpixel((5, 5)) == (255, 0, 0)


def test_progress_shows_a_bar(capsys):
    texts(pdfs.numbered(3), progress=True)
    assert re.search(r"\[#+\] 3/3 pages.*\n$", capsys.readouterr().err)
