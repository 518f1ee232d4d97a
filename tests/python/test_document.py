"""spool.open."""

import pickle
from pathlib import Path

import pdfs
import pytest

import spool


def test_a_document_is_a_sequence():
    with spool.open(pdfs.numbered(3)) as document:
        assert [page.number for page in document] == [1, 2, 3]
        assert [page.text().strip() for page in document[1:]] == ["Page 2", "Page 3"]
        page = document[-1].render(dpi=72, words=True)
        with pytest.raises(IndexError):
            document[3]
    assert (page.number, page.page_count, page.to_numpy().shape) == (3, 3, (792, 612, 3))
    assert [word.text for word in page.words] == ["Page", "3"]
    with pytest.raises(ValueError, match="closed"):
        document[0].render()


def test_outline_labels_links_and_metadata():
    document = spool.open(pdfs.navigable())
    assert document.outline == [("Part", 1, [("Chapter", 2, [])])]
    assert document.outline[0].children[0].title == "Chapter"
    assert (document.metadata["Title"], document.pdf_version) == ("Café", "1.7")
    assert [(page.label, page.rotation, page.size) for page in document] == [
        ("i", 0, (612, 792)),
        ("ii", 90, (792, 612)),
    ]
    assert document[0].links == [
        spool.Link((72, 50, 172, 100), 2, None),
        spool.Link((72, 650, 172, 700), None, "https://example.org/"),
    ]


def test_words_without_an_image_are_in_points():
    page = spool.open(pdfs.numbered(1))[0]
    assert page.render(image=False, words=True).words[0].box[0] == pytest.approx(72, abs=4)
    assert page.render(dpi=144, words=True).words[0].box[0] == pytest.approx(144, abs=8)
    assert page.text(crop=(0, 400, 612, 300)) == ""


def test_failures(locked):
    for name, code in ("missing.pdf", "not_found"), (locked, "password_required"):
        with pytest.raises(spool.Error) as caught:
            spool.open(name)
        assert (caught.value.code, caught.value.file) == (code, name)
    document = spool.open(locked, password="user", max_pixels=1000)
    assert document.encrypted
    with pytest.raises(spool.Error) as caught:
        document[0].render()
    assert (caught.value.code, caught.value.file, caught.value.page) == ("too_large", locked, 1)


def test_a_pickled_document_opens_its_file_again(write):
    data = pickle.dumps(spool.open(write("a.pdf", pdfs.numbered(2))))
    assert pickle.loads(data)[1].text().strip() == "Page 2"
    Path("a.pdf").write_bytes(pdfs.numbered(3))
    with pytest.raises(spool.Error, match="changed"):
        pickle.loads(data)[1].text()
