"""spool.render."""

import io
import os
from pathlib import Path

import fsspec
import pdfs
import pytest
from PIL import Image

import spool

STEMS = ["a-1", "a-2", "a-3", "deep/c-1", "deep/c-2"]


def files_in(folder):
    files = (file for file in Path(folder).rglob("[!.]*") if file.is_file())
    return sorted(file.relative_to(folder).as_posix() for file in files)


@pytest.mark.smoke
def test_a_batch_counts_and_resumes(inbox):
    summary = spool.render(inbox, "out", dpi=20, format="jpeg", resume=True)
    assert (summary.done, summary.skipped, summary.failed) == (5, 0, 1)
    assert [(error.file, error.code) for error in summary.errors] == [("inbox/b.pdf", "not_pdf")]
    assert files_in("out") == [f"{stem}.jpg" for stem in STEMS]
    Path("out/a-2.jpg").unlink()
    assert spool.render(inbox, "out", dpi=20, format="jpeg", resume=True)[:3] == (1, 4, 1)


def test_paths_from_an_iterator_resume(inbox):
    assert spool.render(iter([inbox]), "out", dpi=20, resume=True)[:3] == (5, 0, 1)
    assert spool.render(iter([inbox]), "out", dpi=20, resume=True)[:3] == (0, 5, 1)


def test_a_resume_does_not_take_a_file_object_for_the_file_of_its_name(write):
    spool.render(write("a.pdf", pdfs.numbered(1, "Disk")), "out", image=False)
    member = io.BytesIO(pdfs.numbered(1, "Archive"))
    member.name = "a.pdf"
    assert spool.render(member, "out", image=False, resume=True)[:3] == (1, 0, 0)
    assert Path("out/a.txt").read_text().split() == ["Archive", "1"]


def test_names_one_file_and_text(write):
    data = pdfs.numbered(2)
    spool.render(data, "all.tiff", dpi=20)
    assert Image.open("all.tiff").n_frames == 2
    spool.render([data, write("b.pdf", data)], "out", dpi=20, name="{stem}/{page:02}.webp")
    assert files_in("out") == ["b/01.webp", "b/02.webp", "input-1/01.webp", "input-1/02.webp"]
    spool.render("b.pdf", "text", image=False)
    assert Path("text/b.txt").read_text().split() == ["Page", "1", "Page", "2"]


def test_named_bytes_stay_in_the_output_folder():
    names = ["../../up.pdf", "/top/abs.pdf", "plain"]
    assert spool.render([(name, pdfs.numbered(1)) for name in names], "a/b/out", dpi=5).done == 3
    assert files_in(".") == [f"a/b/out/{stem}-1.png" for stem in ("abs", "plain", "up")]


def test_the_output_and_root_stay_put_when_the_current_folder_changes(write):
    write("in/deep/a.pdf", pdfs.numbered(1))
    write("other/in/deep/a.pdf", pdfs.numbered(2))
    home = Path.cwd()

    def inputs():
        os.chdir("other")
        yield from ["in/deep/a.pdf"] * 2

    summary = spool.render(inputs(), "out", root="in", dpi=5)
    assert files_in(home / "out") == ["deep/a-1.png"]
    (clash,) = summary.errors
    assert clash.file == "in/deep/a.pdf"
    assert clash.cause.endswith("an earlier input, 'in/deep/a.pdf'")


def test_shards_cover_each_page_once(inbox):
    assert sum(spool.render(inbox, "out", dpi=20, shard=(i, 2)).done for i in range(2)) == 5
    assert files_in("out") == [f"{stem}.png" for stem in STEMS]


def test_urls_in_and_out(inbox):
    memory = fsspec.filesystem("memory")
    memory.put(inbox, "/urls/in", recursive=True)
    assert spool.render("memory://urls/in", "memory://urls/out", dpi=20, text=True)[:3] == (5, 0, 1)
    expected = [f"/urls/out/{stem}.{kind}" for stem in STEMS for kind in ("png", "txt")]
    assert memory.find("/urls/out") == expected
    assert memory.cat("/urls/out/deep/c-2.txt").strip() == b"C 2"


@pytest.mark.parametrize(
    "output, keywords, keyword",
    [
        ("one.png", {}, "output"),
        ("out", dict(name="{nothing}"), "name"),
        ("one.png", dict(format="jpeg"), "format"),
        ("out", dict(root="missing"), "root"),
        ("out", dict(parts=["links"]), "parts"),
        ("", {}, "output"),
        ("memory://out", dict(resume=True), "resume"),
    ],
)
def test_a_wrong_argument_writes_nothing(output, keywords, keyword):
    with pytest.raises(ValueError, match=f"^{keyword}: "):
        spool.render(pdfs.numbered(2), output, **keywords)
    assert files_in(".") == []


def test_an_output_that_cannot_be_written_raises(write):
    with pytest.raises(spool.Error) as caught:
        spool.render(pdfs.numbered(1), write("file", b"") + "/out")
    assert caught.value.code == "io"
