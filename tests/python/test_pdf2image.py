"""spool.pdf2image, side by side with the real one."""

import inspect
import os
from pathlib import Path

import numpy as np
import pdf2image as theirs
import pdfs
import pytest

from spool import pdf2image as ours

BLOCKS = "1 0 0 rg 40 40 100 150 re f 0 0 1 rg 150 200 80 90 re f"
SQUARE = pdfs.stream("0 1 0 rg 0 0 99 99 re f", "/Subtype/Form/BBox[0 0 99 99]")
PAGES = [
    (BLOCKS, "/MediaBox[0 0 300 400]/CropBox[20 20 250 330]"),
    (BLOCKS, "/MediaBox[0 0 300 400]/Rotate 90"),
    (
        BLOCKS,
        "/MediaBox[0 0 297.6 420.9]/Annots[<</Subtype/Stamp/F 4/Rect[0 250 140 400]/AP<</N 4 0 R>>>>]",
    ),
    *[("0 0 100 100 re f", "/MediaBox[0 0 200 200]")] * 8,
]
DATA = pdfs.build(PAGES, extra=[SQUARE])


@pytest.fixture
def pdf(write):
    return write("in.pdf", DATA)


@pytest.mark.parametrize(
    "name", ["convert_from_path", "convert_from_bytes", "pdfinfo_from_path", "pdfinfo_from_bytes"]
)
def test_the_same_arguments_and_defaults(name):
    def arguments(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.name == "output_file" or p.default) for p in parameters]

    assert arguments(ours) == arguments(theirs)


@pytest.mark.parametrize(
    "keywords",
    [
        dict(dpi=200),
        dict(first_page=9, last_page=99),
        dict(first_page=0, last_page=2, thread_count=4),
        dict(first_page=3, last_page=2),
        dict(use_cropbox=True),
        dict(hide_annotations=True),
        dict(single_file=True, first_page=2),
        dict(paths_only=True, strict=True, timeout=100),
        dict(fmt="gif"),
        dict(fmt=".JPG", jpegopt={"quality": 50, "progressive": True, "optimize": False}),
        *(
            dict(fmt=fmt, **extra)
            for fmt in ("ppm", "png", "jpeg", "tiff")
            for extra in ({}, {"grayscale": True}, {"transparent": True})
        ),
        dict(use_pdftocairo=True, grayscale=True),
        *(
            dict(size=size, use_pdftocairo=cairo)
            for size in (200, (200,), (200, None), (None, 200), (300, 150))
            for cairo in (False, True)
        ),
    ],
    ids=str,
)
def test_the_same_images(pdf, keywords):
    keywords = dict(dpi=72, last_page=4) | keywords
    expected = theirs.convert_from_path(pdf, **keywords)
    for images in (
        ours.convert_from_path(Path(pdf), **keywords),
        ours.convert_from_bytes(DATA, **keywords),
    ):
        shapes = [
            [(type(i), i.mode, i.size, "progressive" in i.info) for i in each]
            for each in (images, expected)
        ]
        assert shapes[0] == shapes[1]
        for number, (image, other) in enumerate(zip(images, expected, strict=True), 1):
            if number == 2 and keywords.get("size") == (300, 150):
                continue  # pdftoppm cuts off most of a turned page that it stretches.
            # The two engines differ along the edges of shapes, and in the weights of grey.
            difference = np.abs(np.asarray(image, int) - np.asarray(other, int))
            if image.mode == "RGBA":
                difference = difference[..., 3]
            assert (difference > 40).mean() < 0.02


def test_the_same_jpeg_quality(pdf):
    for jpegopt in None, {"quality": 30}:
        one, other = (
            module.convert_from_path(pdf, 20, fmt="jpeg", last_page=1, jpegopt=jpegopt)[0]
            for module in (ours, theirs)
        )
        assert one.quantization == other.quantization


@pytest.mark.parametrize(
    "keywords",
    [
        dict(),
        dict(grayscale=True, first_page=2, last_page=3),
        dict(fmt="jpeg", thread_count=4),
        dict(fmt="tiff", last_page=1),
        dict(fmt="png", single_file=True),
        dict(
            output_file=lambda module: module.generators.counter_generator("a", "b", 2),
            thread_count=2,
        ),
        dict(output_file=lambda _: (name for name in "xyz"), thread_count=3),
    ],
    ids=lambda keywords: ",".join(keywords),
)
def test_the_same_file_names(pdf, keywords):
    def names(module):
        os.mkdir(folder := module.__name__)
        given = keywords | {"output_file": keywords.get("output_file", lambda _: "page")(module)}
        paths = module.convert_from_path(pdf, 10, folder, paths_only=True, **given)
        return [os.path.relpath(path, folder) for path in paths], sorted(os.listdir(folder))

    assert names(ours) == names(theirs)


def test_images_in_a_folder_know_their_files(pdf):
    one, other = (module.convert_from_path(pdf, 10, ".")[0] for module in (ours, theirs))
    assert (len(one.filename), one.filename[-7:]) == (len(other.filename), other.filename[-7:])


@pytest.mark.parametrize("keywords", [{}, dict(rawdates=True), dict(first_page=2, last_page=9)])
def test_the_same_info(write, keywords):
    a4 = pdfs.build([("", "/MediaBox[0 0 595.276 841.89]")] * 2)
    for data in pdfs.navigable(), DATA, a4:
        expected = theirs.pdfinfo_from_bytes(data, **keywords)
        for key in "Custom Metadata,Metadata Stream,Tagged,UserProperties,Suspects".split(","):
            expected.pop(key, None)
        for key in "Form", "JavaScript", "Optimized":
            del expected[key]
        assert ours.pdfinfo_from_bytes(data, **keywords) == expected
        assert ours.pdfinfo_from_path(write("a.pdf", data), **keywords) == expected


@pytest.mark.parametrize("module", [ours, theirs])
def test_the_same_exceptions(module, pdf, locked, write):
    for name in "missing.pdf", write("bad.pdf", b"no PDF"), locked:
        for call in module.convert_from_path, module.pdfinfo_from_path:
            with pytest.raises(
                module.exceptions.PDFPageCountError, match="Unable to get page count"
            ):
                call(name)
    assert len(module.convert_from_path(locked, 10, userpw="user")) == 1
    assert len(module.convert_from_path(locked, 10, ownerpw="owner")) == 1
    with pytest.raises(theirs.exceptions.PDFPopplerTimeoutError):
        module.convert_from_bytes(pdfs.slow_middle(), timeout=1)
    with pytest.raises(ValueError):
        module.convert_from_path(pdf, size="large")
    with pytest.raises(FileNotFoundError):
        module.convert_from_path(pdf, 10, "missing")

    keys = (
        "/Subtype/Image/Width 9/Height 9/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/DCTDecode"
    )
    damaged = pdfs.build(["99 0 0 99 0 0 cm /X Do"], extra=[pdfs.stream("no JPEG", keys)])
    assert len(module.convert_from_bytes(damaged, 10)) == 1
    with pytest.raises(theirs.exceptions.PDFSyntaxError):
        module.convert_from_bytes(damaged, 10, strict=True)
