"""fsspec URLs, on a real S3 server."""

import io

import pdfs
import pytest
from PIL import Image

import spool


def test_pages_and_documents(s3, inbox):
    s3.put(inbox, "bucket/read", recursive=True)
    pages = spool.pages(["s3://bucket/read", "s3://bucket/gone.pdf"], image=False, errors="yield")
    assert [(p.file, p.error.code if p.error else p.text.strip()) for p in pages] == [
        *(("s3://bucket/read/a.pdf", f"A {n}") for n in (1, 2, 3)),
        ("s3://bucket/read/b.pdf", "not_pdf"),
        *(("s3://bucket/read/deep/c.PDF", f"C {n}") for n in (1, 2)),
        ("s3://bucket/gone.pdf", "not_found"),
    ]
    assert len(spool.open("s3://bucket/read/a.pdf")) == 3
    with pytest.raises(spool.Error) as caught:
        spool.open("s3://bucket/read/a.pdf", storage_options={"key": "tests", "secret": "wrong"})
    assert caught.value.code == "io"


def test_a_folder_that_has_grown_is_listed_again(s3):
    for count in 1, 2:
        s3.pipe(f"bucket/growing/{count}.pdf", pdfs.numbered(1))
        assert len(list(spool.pages("s3://bucket/growing/", image=False))) == count


def test_from_a_bucket_to_a_bucket(s3, inbox):
    s3.put(inbox, "bucket/in", recursive=True)
    assert spool.render("s3://bucket/in/", "s3://bucket/out/", dpi=20)[:3] == (5, 0, 1)
    stems = ["a-1", "a-2", "a-3", "deep/c-1", "deep/c-2"]
    assert s3.find("bucket/out") == [f"bucket/out/{stem}.png" for stem in stems]
    spool.render(inbox, "s3://bucket/all.tiff", dpi=20)
    assert Image.open(io.BytesIO(s3.cat("bucket/all.tiff"))).n_frames == 5


def test_an_upload_that_fails_raises(s3, inbox):
    with pytest.raises(spool.Error, match="cannot write"):
        spool.render(inbox, "s3://bucket/no/", storage_options={"key": "tests", "secret": "wrong"})
