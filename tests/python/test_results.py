"""What a page, a word and an error give to the code around them."""

import errno
import json
import logging
import pickle
import sys
from pathlib import Path

import pdfs
import pyarrow
import pytest
from PIL import Image

import spool


def truncated(count):
    whole = pdfs.numbered(count)
    return whole[: whole.rindex(b"startxref")]


@pytest.mark.parametrize("keywords", [dict(image=False), dict(dpi=10, rotate=90)])
def test_every_page_has_its_size_label_and_rotation(keywords):
    data = pdfs.navigable()
    for pages in spool.pages(data, **keywords), (p.render(**keywords) for p in spool.open(data)):
        assert [(page.size, page.label, page.rotation) for page in pages] == [
            ((612, 792), "i", 0),
            ((792, 612), "ii", 90),
        ]
    assert next(spool.pages(pdfs.numbered(1), **keywords)).label is None


def test_parts_come_with_a_picture_in_its_pixels():
    page = next(spool.pages(pdfs.navigable(), dpi=144, parts=["words", "links"]))
    assert [word.text for word in page.words] == page.text.split() == ["Page", "1"]
    assert [(link.box, link.page, link.uri) for link in page.links] == [
        ((144, 100, 344, 200), 2, None),
        ((144, 1300, 344, 1400), None, "https://example.org/"),
    ]


def test_an_empty_page_has_empty_text_and_parts():
    (page,) = spool.pages(pdfs.build([""]), image=False, parts=["words", "links"])
    assert (page.text, page.words, page.links) == ("", [], [])


def test_words_are_rows():
    words = spool.open(pdfs.numbered(1))[0].words()
    rows = [dict(word.items(), box=list(word.box)) for word in words]
    assert [row["text"] for row in rows] == ["Page", "1"]
    assert pyarrow.array(words).to_pylist() == rows
    assert pyarrow.Table.from_pylist(words).to_pylist() == rows
    assert pyarrow.Table.from_pylist([{"words": words}]).to_pylist() == [{"words": rows}]
    assert json.loads(json.dumps(words)) == rows
    word = words[0]
    text, box, _line, _block = word
    assert (text, box) == (word[0], word["box"]) == ("Page", word.box)
    assert word == spool.Word(*word) == spool.Word(**word) == dict(word) != words[1]
    assert pickle.loads(pickle.dumps(word)).font == word.font == "Helvetica"
    assert len({word, *pickle.loads(pickle.dumps(words))}) == 2
    with pytest.raises(TypeError, match="text, box"):
        spool.Word("Page")


@pytest.mark.parametrize(
    "measured",
    [
        dict(image=False),
        dict(image=False, crop=(50, 40, 400, 300)),
        dict(dpi=31),
        dict(width=1000, rotate=90),
        dict(width=900, height=300, stretch=True, rotate=90),
        dict(dpi=100, rotate=180),
        dict(max_side=500, rotate=-90, crop=(10.3, 200.7, 400, 400)),
        dict(dpi=144, region=(100, 90, 900, 300)),
    ],
    ids=str,
)
def test_a_words_box_as_a_crop_gives_that_word(measured):
    page = spool.open(pdfs.build([pdfs.say("one two three")]))[0]
    x0, y0, x1, y1 = next(word.box for word in page.words() if word.text == "two")
    words = page.render(words=True, **measured).words
    box = pickle.loads(pickle.dumps(next(word.box for word in words if word.text == "two")))
    assert isinstance(box, spool.Box)
    assert page.text(crop=box).split() == ["two"]
    assert page.words(crop=box)[0].box == pytest.approx((x0, y0, x1, y1), abs=0.01)
    for rotate, sides in (0, (x1 - x0, y1 - y0)), (90, (y1 - y0, x1 - x0)):
        cut = page.render(crop=box, dpi=72, rotate=rotate, text=True)
        assert (cut.width, cut.height) == pytest.approx(sides, abs=2)
        assert cut.text.split() == ["two"]


def test_other_boxes():
    page = spool.open(pdfs.colours())[0]
    cut = page.render(crop=spool.Box(310, 10, 330, 40), dpi=72).to_numpy()
    assert cut.shape == (30, 20, 3) and (cut == (0, 255, 0)).all()
    with pytest.raises(TypeError, match="^region: "):
        page.render(region=spool.Box(310, 10, 330, 40))
    page = spool.open(pdfs.build([(pdfs.say("one"), "/CropBox[50 50 600 780]")]))[0]
    (word,) = page.render(box="media", words=True).words
    assert page.render(crop=word.box, box="media", text=True).text.split() == ["one"]
    with pytest.raises(ValueError, match="^crop: .*media"):
        page.render(crop=word.box)


@pytest.mark.parametrize("format", [None, "png"])
@pytest.mark.parametrize(
    "name, kind, mode",
    [
        ("a.png", "PNG", "RGB"),
        ("a.JPG", "JPEG", "RGB"),
        ("a.webp", "WEBP", "RGB"),
        ("a.tif", "TIFF", "RGB"),
        ("a.ppm", "PPM", "RGB"),
        ("a.pgm", "PPM", "L"),
    ],
)
def test_save_takes_the_format_from_the_extension(format, name, kind, mode):
    (page,) = spool.pages(pdfs.colours(), dpi=20, format=format)
    page.save(Path(name))
    image = Image.open(name)
    assert (image.format, image.mode, image.size) == (kind, mode, (170, 220))
    expected = (255, 0, 0) if mode == "RGB" else 76
    assert image.getpixel((20, 20)) == pytest.approx(expected, abs=3)
    assert (Path(name).read_bytes() == page.to_bytes()) == (name == f"a.{format or 'ppm'}")


@pytest.mark.parametrize(
    "name, keywords",
    [("a.gif", {}), ("a", {}), ("a.jpg", dict(transparent=True)), ("a.png", dict(image=False))],
)
def test_a_refused_save_leaves_the_file(write, name, keywords):
    (page,) = spool.pages(pdfs.colours(), **keywords)
    with pytest.raises(ValueError):
        page.save(write(name, b"old"))
    assert Path(name).read_bytes() == b"old"


def test_hidden_text_is_counted_and_kept_only_on_request():
    data = pdfs.build([pdfs.say("Secret") + " 0 680 612 80 re f"])
    for keep, wanted in (False, ""), (True, "Secret"):
        (page,) = spool.pages(data, image=False, hidden_text=keep)
        assert (page.text.strip(), page.hidden_chars) == (wanted, 6)
        assert spool.open(data)[0].text(hidden_text=keep) == page.text


def test_words_that_are_not_asked_for_leave_the_parts_alone():
    (page,) = spool.pages(pdfs.numbered(1), image=False, parts=["words"], words=False)
    assert [word.text for word in page.words] == ["Page", "1"]


@pytest.mark.parametrize("name", ["missing.pdf", "memory://missing.pdf"])
def test_a_missing_file_is_a_file_not_found_error(name):
    errors = spool.render(name, "out").errors
    for call in spool.open, lambda name: list(spool.pages(name)):
        with pytest.raises(FileNotFoundError) as caught:
            call(name)
        errors += [caught.value, pickle.loads(pickle.dumps(caught.value))]
    assert len(errors) == 5
    for error in errors:
        assert isinstance(error, spool.Error) and isinstance(error, FileNotFoundError)
        assert (error.code, error.file) == ("not_found", name)
        assert (error.errno, error.filename) == (errno.ENOENT, name)
        assert str(error).startswith(f"{name}: ")
    assert not isinstance(next(spool.pages(b"no PDF", errors="yield")).error, OSError)


@pytest.mark.parametrize(
    "call",
    [
        lambda inputs: list(spool.pages(inputs, dpi=5)),
        lambda inputs: spool.render(inputs, "out", dpi=5),
        lambda inputs: [page.text() for one in inputs for page in spool.open(one)],
    ],
    ids=["pages", "render", "open"],
)
def test_a_warning_is_logged_once_for_each_file(call, caplog):
    # A name on Windows cannot hold ESC.
    name, shown = ("a\x9b%s", "a\\x9b%s") if sys.platform == "win32" else ("a\x1b%s", "a\\x1b%s")
    call([(f"{name}.pdf", truncated(3)), ("good.pdf", pdfs.numbered(1)), ("b.pdf", truncated(2))])
    assert [(r.name, r.levelno) for r in caplog.records] == [("spool", logging.WARNING)] * 2
    assert sorted(message.split(":")[0] for message in caplog.messages) == [f"{shown}.pdf", "b.pdf"]
    assert all(spool._native.meaning_of("truncated_file") in m for m in caplog.messages)
    assert all(message.endswith("(truncated_file)") for message in caplog.messages)


def test_a_box_of_a_page_that_was_not_drawn_gives_its_word():
    page = spool.open(pdfs.numbered(1, "Word"))[0]
    word = page.render(only="needs-ocr", words=True).words[0]
    assert page.text(crop=word.box).split() == ["Word"]


def test_save_keeps_the_quality_that_was_asked_for(tmp_path):
    page = spool.open(pdfs.numbered(1))[0]
    page.render(dpi=72, quality=5).save(low := tmp_path / "low.jpg")
    page.render(dpi=72, quality=100).save(high := tmp_path / "high.jpg")
    assert low.stat().st_size < high.stat().st_size


def test_a_file_object_can_be_named(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdfs.numbered(1))
    with open(tmp_path / "a.pdf", "rb") as file:
        for inputs in (("upload.pdf", file), [("upload.pdf", file)]):
            assert [page.file for page in spool.pages(inputs, image=False)] == ["upload.pdf"]
