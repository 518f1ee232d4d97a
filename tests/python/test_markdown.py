"""spool.markdown, and the manual's recipe for chunks."""

import io
import os
import zlib

import pdfs
import pytest
from support import SAMPLE, examples, needs_tesseract

import spool


@pytest.mark.smoke
def test_it_is_what_a_file_of_markdown_holds(tmp_path):
    spool.render(SAMPLE, tmp_path / "all.md", image=False)
    text = spool.markdown(SAMPLE)
    assert text == (tmp_path / "all.md").read_text(encoding="utf-8")
    assert "# Many hands\n" in text and "| Serial part |" in text and "\f" not in text
    assert spool.markdown(SAMPLE.read_bytes()) == text
    assert spool.markdown(io.BytesIO(SAMPLE.read_bytes())) == text


def test_it_takes_the_keywords_of_text():
    text = spool.markdown(SAMPLE, pages=2, no_running_heads=True, jobs=1)
    assert "Many hands" in text and "Serial part" not in text and "Page 2" not in text


def test_it_takes_one_pdf_that_can_be_read(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        spool.markdown(tmp_path)
    with pytest.raises(TypeError, match="one PDF"):
        spool.markdown([SAMPLE])
    with pytest.raises(TypeError, match="dpi"):
        spool.markdown(SAMPLE, dpi=72)
    with pytest.raises(spool.Error, match="PDF"):
        spool.markdown(b"nothing")


PROSE = "The committee met on several days to consider the report and the many papers."


def section(title, size):
    lines = "".join(f"0 -12 Td ({PROSE}) Tj " for _ in range(5))
    return f"BT /F {size} Tf 72 600 Td ({title}) Tj /F 10 Tf 0 -12 Td {lines}ET\n"


def test_levels_hold_across_heavy_pages():
    padding = "q Q\n" * 50_000
    pages = [section(*each) + padding for each in [("Book", 24), ("Part", 18), ("Piece", 14)]]
    assert spool.markdown(pdfs.build(pages), pages=3).startswith("### Piece\n")


def test_a_heavy_glyph_on_another_page_does_no_harm():
    glyph = zlib.compress(b"1000 0 d0\n" + b"0 0 1 1 re f\n" * 1_500_000).decode("latin-1")
    font = (
        "<</Type/Font/Subtype/Type3/FontBBox[0 0 1000 1000]/FontMatrix[.001 0 0 .001 0 0]"
        "/CharProcs<</a 4 0 R>>/Encoding<</Differences[97/a]>>/FirstChar 97/LastChar 97"
        "/Widths[1000]>>"
    )
    pages = [section("Book", 24), (pdfs.say("a"), "/Resources<</Font<</F 5 0 R>>>>")]
    data = pdfs.build(pages, extra=[pdfs.stream(glyph, "/Filter/FlateDecode"), font])
    assert spool.markdown(data, pages=1, max_memory=256 << 20).startswith("# Book\n")


@needs_tesseract
def test_the_recipe_for_chunks(write, capsys):
    write("inbox/a.pdf", SAMPLE.read_bytes())
    write("inbox/bad.pdf", b"nothing")
    picture = spool.open(SAMPLE)[1].render(dpi=200, gray=True).to_pil()
    picture.save("inbox/scan.pdf", resolution=200)
    names = {}
    exec(examples("docs/pdf/markdown.md")["From a folder to chunks"], names)
    chunks = list(names["chunks"]("inbox"))
    assert any("| Serial part |" in chunk["text"] for chunk in chunks)
    found = {
        os.path.basename(chunk["file"]): chunk
        for chunk in chunks
        if chunk["text"].startswith("The pages of a document")
    }
    assert "bad.pdf" in capsys.readouterr().out
    real, scanned = found["a.pdf"], found["scan.pdf"]
    assert real["page"] == 2 and real["path"][-2:] == ["Work that waits its turn", "Many hands"]
    assert scanned["page"] == 1 and scanned["path"][0] == "Work that waits its turn"
    assert list(scanned["boxes"][0]) == pytest.approx(list(real["boxes"][0]), abs=6)
