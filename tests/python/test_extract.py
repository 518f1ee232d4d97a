"""Attachments and embedded images: Document.attachments, spool.extract and the command."""

import asyncio
import base64
import io
import json
import os
import pickle
import random
import subprocess
import sys
import zlib
from pathlib import Path

import pdfs
import pytest
from PIL import Image
from support import QPDF, WINE, examples

import spool

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255,) * 3, (0, 0, 0)


def stream(data, keys=""):
    return pdfs.stream(data.decode("latin-1"), keys)


def deflated(data, keys=""):
    return stream(zlib.compress(data), "/Filter/FlateDecode" + keys)


def text(string):
    return f"<FEFF{string.encode('utf-16-be').hex()}>"


def file(name, number):
    return f"<</UF{text(name)}/EF<</F {number} 0 R>>>>"


def tree(*files):
    pairs = "".join(f"({n}){file}" for n, file in enumerate(files))
    return f"/Names<</EmbeddedFiles<</Names[{pairs}]>>>>"


def attached(*names, data=b"data"):
    return pdfs.build([""], tree(*(file(name, 4) for name in names)), extra=[stream(data)])


def written(done):
    return [Path(os.path.relpath(file.output, "out")).as_posix() for file in done.files]


def command(*arguments):
    run = [sys.executable, "-m", "spool", *arguments]
    done = subprocess.run(run, capture_output=True, encoding="utf-8")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    for record in records:
        if record.get("output"):
            record["output"] = record["output"].replace(os.sep, "/")
    return done.returncode, records


def everywhere():
    note = "/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]/FS{}>>]".format
    names = "/Names<</EmbeddedFiles<</Kids[8 0 R]>>>>"
    return pdfs.build(
        [("", note(file("請求書.xml", 4))), ("", note(file("note", 6)) + f"/AF[{file('own', 7)}]")],
        f"{names}/AF[{file('請求書.xml', 4)}<</F(za\xc5\xbc)/EF<</F 5 0 R>>>><</F(elsewhere)>>]",
        extra=[
            deflated(b"<a/>" * 20_000, "/Subtype/text#2Fxml/Params<</Size 3>>"),
            stream(b""),
            stream(b"note"),
            stream(b"own"),
            f"<</Names[(key){file('請求書.xml', 4)}]/Kids[8 0 R]>>",
        ],
    )


def test_attachments_are_found_everywhere_and_listed_once():
    document = spool.open(everywhere())
    found = [(a.name, a.size, a.page, a.media_type) for a in document.attachments]
    assert found == [
        ("請求書.xml", 80_000, None, "text/xml"),
        ("zaż", 0, None, None),
        ("own", 3, 2, None),
        ("note", 4, 2, None),
    ]
    assert [a.read() for a in document.attachments] == [b"<a/>" * 20_000, b"", b"own", b"note"]
    assert asyncio.run(document.attachments[2].read_async()) == b"own"
    assert pickle.loads(pickle.dumps(document)).attachments[3].read() == b"note"


def test_pages_choose_among_the_attachments_of_pages():
    done = spool.extract(("a.pdf", everywhere()), "out", pages=1)
    assert written(done) == ["a/請求書.xml", "a/zaż"]


def test_an_encrypted_file_gives_its_attachments(write):
    write("plain.pdf", everywhere())
    encrypt = [*QPDF, "--no-warn", "--encrypt", "user", "owner", "256", "--"]
    subprocess.run([*encrypt, "plain.pdf", "locked.pdf"], check=False)
    assert [a.size for a in spool.open("locked.pdf", password="user").attachments] == [
        80_000,
        0,
        3,
        4,
    ]
    assert [error.code for error in spool.extract("locked.pdf", "out").errors] == [
        "password_required"
    ]


def test_a_portfolio_keeps_its_folders():
    inner = "<</ID 2/Name(..)>>"
    folders = f"/Collection<</Folders<</ID 0/Name()/Child<</ID 1/Name(Tax)/Child{inner}>>>>>>"
    pairs = "".join(f"({key}a){file('a', 4)}" for key in ("", "<1>", "<2>"))
    pdf = pdfs.build(
        [""], f"{folders}/Names<</EmbeddedFiles<</Names[{pairs}]>>>>", extra=[stream(b"a")]
    )
    assert [a.folders for a in spool.open(pdf).attachments] == [[], ["Tax"], ["Tax", ".."]]
    assert written(spool.extract(("p.pdf", pdf), "out")) == ["p/a", "p/Tax/a", "p/Tax/unnamed/a"]


NOISE = random.Random(1).randbytes(3000)


@pytest.mark.parametrize(
    "damaged",
    [
        stream(zlib.compress(NOISE)[:1500], "/Filter/FlateDecode"),
        stream(zlib.compress(NOISE)[:-1] + b"x", "/Filter/FlateDecode"),
        stream(NOISE[:2900], "/Params<</Size 3000>>"),
        stream(b"short").replace("/Length 5", "/Length 50"),
        stream(NOISE, "/Filter/Unheard"),
        "null",
    ],
    ids=["cut", "checksum", "size", "length", "filter", "lost"],
)
def test_a_damaged_attachment_fails_alone(damaged):
    pdf = pdfs.build([""], tree(file("bad", 4), file("good", 5)), extra=[damaged, stream(b"good")])
    bad, good = spool.open(pdf).attachments
    assert (bad.size, good.read()) == (None, b"good")
    with pytest.raises(spool.Error, match="the attachment 'bad' is damaged"):
        bad.read()
    done = spool.extract(("a.pdf", pdf), "out")
    assert (os.listdir("out/a"), [error.code for error in done.errors]) == (["good"], ["damaged"])


def zeros(mebibytes):
    """A stream of a few kilobytes."""
    deflater = zlib.compressobj(1)
    first, block = (
        deflater.compress(bytes(1 << 20)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in "12"
    )
    return stream(
        zlib.compress(first + block * (mebibytes - 1)), "/Filter[/FlateDecode/FlateDecode]"
    )


def test_a_bomb_is_refused():
    good = stream(zlib.compress(b"good" * 5000), "/Filter/FlateDecode")
    pdf = pdfs.build([""], tree(file("bomb", 4), file("good", 5)), extra=[zeros(2000), good])
    done = spool.extract(("a.pdf", pdf), "out")
    assert (written(done), [error.code for error in done.errors]) == (["a/good"], ["too_large"])
    assert "max_side" not in str(done.errors[0])


def test_attachments_are_bounded_together():
    pdf = pdfs.build([""], tree(*(file(str(n), 4) for n in range(500))), extra=[zeros(100)])
    assert [a.size for a in spool.open(pdf).attachments] == [100 << 20] * 2 + [None] * 498


def test_a_number_goes_before_both_extensions_of_an_archive(write):
    write("out/a/x.tar.gz", b"earlier")
    assert written(spool.extract(("a.pdf", attached("x.tar.gz")), "out")) == ["a/x (2).tar.gz"]


def test_names_are_made_safe():
    names = {
        "../../up": "up",
        "/etc/passwd": "passwd",
        "C:\\Windows\\win.ini": "win.ini",
        "C:drive": "C_drive",
        "..": "unnamed",
        "nul.txt": "_nul.txt",
        ".bashrc": "_.bashrc",
        "-rf": "_-rf",
        "a\x01b\n\x7f[2J\x9b": "a_b__[2J_",
        "a\u202etxt.exe": "a_txt.exe",
        "dots. . ": "dots",
        "é" * 400 + ".txt": "é" * 98 + ".txt",
        "Über.txt": "Über.txt",
        "über.TXT": "über (2).TXT",
        "Über (2).txt": "Über (2) (2).txt",
    }
    done = spool.extract(("a.pdf", attached(*names)), "out")
    assert written(done) == [f"a/{name}" for name in names.values()]
    assert [file.name for file in done.files] == list(names)
    assert os.listdir() == ["out"]


def test_any_names_stay_inside_and_apart():
    choose = random.Random(2).choices
    pieces = ["..", ".", "/", "\\", "a", "A", " ", ":", "nul", " (2)", "\1", "-", "é" * 90]
    names = {"".join(choose(pieces, k=1 + n % 5)) for n in range(600)} - {""}
    done = spool.extract(("a.pdf", attached(*sorted(names))), "out")
    assert (done.errors, len(done.files)) == ([], len(names))
    assert len({name.lower() for name in os.listdir("out/a")}) == len(names)
    assert (os.listdir(), os.listdir("out")) == (["out"], ["a"])


@pytest.mark.skipif(WINE, reason="Wine makes no symbolic links")
def test_nothing_is_replaced_and_no_link_is_followed(write):
    write("out/a/mine", b"mine")
    write("elsewhere/kept", b"data")
    os.symlink(Path("../../elsewhere/kept"), "out/a/link")
    os.symlink(Path("../elsewhere"), "out/b", target_is_directory=True)
    pdf = attached("mine", "link")
    inputs = [("a.pdf", pdf), ("x/A.pdf", pdf), ("b.pdf", pdf)]
    names = ["a/mine (2)", "a/link (2)", "A (2)/mine", "A (2)/link", "b (2)/mine", "b (2)/link"]
    for _ in range(2):
        assert written(spool.extract(inputs, "out")) == names
    assert (Path("out/a/mine").read_bytes(), os.listdir("elsewhere")) == (b"mine", ["kept"])


def picture(data, keys, size=(2, 1)):
    return stream(data, f"/Subtype/Image/Width {size[0]}/Height {size[1]}{keys}")


GRAY = "/ColorSpace/DeviceGray/BitsPerComponent 8"
RGB = "/ColorSpace/DeviceRGB/BitsPerComponent 8"
RED_BLUE = bytes(RED + BLUE)


@pytest.mark.parametrize("name", ["/X", "/Missing"])
def test_an_image_that_is_mostly_or_wholly_missing_is_damage(name):
    pdf = pdfs.build([f"{name} Do"], extra=[picture(b"a", GRAY, (100, 1))])
    assert [error.code for error in spool.extract(("a.pdf", pdf), "out").errors] == ["damaged"]


def encoded(mode, colours, format, **options):
    image = Image.new(mode, (len(colours), 1))
    image.putdata(colours)
    image.save(out := io.BytesIO(), format, **options)
    return out.getvalue()


def pixels(path):
    with Image.open(path) as image:
        shown = image.convert("RGBA" if "A" in image.mode else "RGB")
    return [shown.getpixel((x, y)) for y in range(shown.height) for x in range(shown.width)]


def extract_images(*extra, content="/X Do", keys=""):
    done = spool.extract(("a.pdf", pdfs.build([(content, keys)], extra=extra)), "out")
    assert done.errors == []
    return [file.output for file in done.files]


IMAGES = {
    "rgb": ([picture(RED_BLUE, RGB)], [RED, BLUE]),
    "decode": ([picture(b"\x00\xf0", GRAY + "/Decode[1 0]")], [WHITE, (15, 15, 15)]),
    "bits": ([picture(b"\x40", "/ColorSpace/DeviceGray/BitsPerComponent 1")], [BLACK, WHITE]),
    "stencil": ([picture(b"\x40", "/ImageMask true/Decode[1 0]")], [WHITE, BLACK]),
    "indexed": (
        [
            picture(b"\x10", "/ColorSpace[/Indexed/DeviceRGB 1 5 0 R]/BitsPerComponent 4"),
            deflated(RED_BLUE),
        ],
        [BLUE, RED],
    ),
    "indexed bits": (
        [picture(b"\x40", "/ColorSpace[/Indexed/DeviceRGB 1<FF00000000FF>]/BitsPerComponent 1")],
        [RED, BLUE],
    ),
    "indexed grays": (
        [picture(b"\x00\x01", "/ColorSpace[/Indexed/DeviceGray 1<FF0F>]/BitsPerComponent 8")],
        [WHITE, (15, 15, 15)],
    ),
    "tint": (
        [
            picture(
                b"\x00\xff",
                "/ColorSpace[/Separation/Ink/DeviceRGB<</FunctionType 2/Domain[0 1]/C0[1 1 1]/C1[0 1 0]/N 1>>]/BitsPerComponent 8",
            )
        ],
        [WHITE, GREEN],
    ),
    "predictor": (
        [
            picture(
                zlib.compress(b"\x01\x0f\xf0"),
                GRAY + "/Filter/FlateDecode/DecodeParms<</Predictor 15/Columns 2>>",
            )
        ],
        [(15, 15, 15), WHITE],
    ),
    "jpeg 2000": (
        [picture(encoded("RGB", [RED, BLUE], "JPEG2000"), "/Filter/JPXDecode")],
        [RED, BLUE],
    ),
    "jpeg 2000 alpha": (
        [
            picture(
                encoded("RGBA", [(*RED, 255), (*BLUE, 51)], "JPEG2000"),
                RGB + "/Filter/JPXDecode/SMaskInData 1",
            )
        ],
        [(*RED, 255), (*BLUE, 51)],
    ),
    "soft mask": (
        [picture(RED_BLUE, RGB + "/SMask 5 0 R"), picture(b"\x00\x80", GRAY)],
        [(*RED, 0), (*BLUE, 128)],
    ),
    "coarse mask": (
        [picture(RED_BLUE, RGB + "/SMask 5 0 R"), picture(b"\x80", GRAY, (1, 1))],
        [(*RED, 128), (*BLUE, 128)],
    ),
    "matte": (
        [
            picture(bytes([51, 0, 0, *BLUE]), RGB + "/SMask 5 0 R"),
            picture(b"\x33\xff", GRAY + "/Matte[0 0 0]"),
        ],
        [(*RED, 51), (*BLUE, 255)],
    ),
    "stencil mask": (
        [picture(RED_BLUE, RGB + "/Mask 5 0 R"), picture(b"\x40", "/ImageMask true")],
        [(*RED, 255), (*BLUE, 0)],
    ),
    "colour key": ([picture(RED_BLUE, RGB + "/Mask[250 255 0 0 0 0]")], [(*RED, 0), (*BLUE, 255)]),
    "indexed key": (
        [
            picture(
                b"\x10",
                "/ColorSpace[/Indexed/DeviceRGB 1<FF00000000FF>]/BitsPerComponent 4/Mask[1 1]",
            )
        ],
        [(*BLUE, 0), (*RED, 255)],
    ),
    "key of bits": (
        [picture(b"\x40", "/ColorSpace/DeviceGray/BitsPerComponent 1/Mask[1 1]")],
        [(*BLACK, 255), (*WHITE, 0)],
    ),
    "key of nibbles": (
        [picture(b"\xf0\x00\x0f", "/ColorSpace/DeviceRGB/BitsPerComponent 4/Mask[15 15 0 0 0 0]")],
        [(*RED, 0), (*BLUE, 255)],
    ),
}


@pytest.mark.parametrize("kind", IMAGES)
def test_an_image_has_its_own_pixels(kind):
    objects, expected = IMAGES[kind]
    assert [pixels(path) for path in extract_images(*objects)] == [expected]


def test_cmyk_comes_as_it_is_drawn():
    image = picture(
        bytes([0, 255, 255, 0, 0, 0, 0, 0]), "/ColorSpace/DeviceCMYK/BitsPerComponent 8"
    )
    (red, green, blue), paper = pixels(*extract_images(image))
    assert red > 200 and max(green, blue) < 50 and paper == WHITE


def test_the_premultiplied_alpha_of_jpeg_2000_is_undone():
    data = encoded("RGBA", [(204, 0, 0, 204), (*BLUE, 255)], "JPEG2000")
    faint, solid = pixels(*extract_images(picture(data, RGB + "/Filter/JPXDecode/SMaskInData 2")))
    assert faint == pytest.approx((*RED, 204), abs=2) and solid == (*BLUE, 255)


def test_sixteen_bits_are_kept():
    (path,) = extract_images(
        picture(b"\x12\x34\xab\xcd", "/ColorSpace/DeviceGray/BitsPerComponent 16")
    )
    with Image.open(path) as image:
        assert [image.getpixel((x, 0)) for x in (0, 1)] == [0x1234, 0xABCD]


def test_a_jpeg_keeps_its_bytes_and_its_mask_goes_beside_it():
    jpeg = encoded("RGB", [RED, BLUE], "JPEG")
    image = picture(zlib.compress(jpeg), RGB + "/Filter[/FlateDecode/DCTDecode]/Mask 5 0 R")
    kept, mask = map(Path, extract_images(image, picture(b"\x40", "/ImageMask true")))
    assert (kept.name, kept.read_bytes()) == ("page-1-image-1.jpg", jpeg)
    assert (mask.name, pixels(mask)) == ("page-1-image-1-mask.png", [WHITE, BLACK])


def test_a_mask_with_more_detail_than_its_image_is_kept_too():
    image = picture(bytes(RED), RGB + "/SMask 5 0 R", (1, 1))
    paths = extract_images(image, picture(b"\x00\xff", GRAY))
    assert list(map(pixels, paths)) == [[(*RED, 255)], [BLACK, WHITE]]


def test_images_are_found_inline_and_in_forms_patterns_and_annotations():
    def holding(data, keys):
        return stream(b"BI/W 2/H 1/BPC 8/CS/G ID " + data + b" EI /X Do", keys + "/BBox[0 0 9 9]")

    inline = [
        "/W 4/H 1/BPC 8/CS/G ID  EI ",
        "/W 2/H 1/BPC 8/CS/Own ID \x01\x00",
        f"/W 2/H 1/BPC 8/CS/RGB/F[/A85/Fl] ID {base64.a85encode(zlib.compress(RED_BLUE)).decode()}~>",
    ]
    paths = extract_images(
        holding(b"\x01\x01", "/Subtype/Form"),
        holding(b"\x02\x02", "/PatternType 1"),
        holding(b"\x03\x03", ""),
        picture(RED_BLUE, RGB),
        stream(RED_BLUE),
        content="".join(f"BI{image}\nEI " for image in inline * 2) + "/X Do /Pattern cs /P scn",
        keys="/Resources<</XObject<</X 4 0 R/Unused 7 0 R>>/Pattern<</P 5 0 R>>"
        "/ColorSpace<</Own[/Indexed/DeviceRGB 1 8 0 R]>>>>/Annots[<</AP<</N 6 0 R>>>>]",
    )
    assert list(map(pixels, paths)) == [
        [(level,) * 3 for level in b" EI "],
        [BLUE, RED],
        [RED, BLUE],
        *([(level,) * 3] * 2 for level in (1, 2, 3)),
    ]


@pytest.mark.parametrize(
    ("image", "code"),
    [
        (picture(bytes(10), GRAY, (10, 10)), "damaged"),
        (picture(encoded("L", list(NOISE), "JPEG")[:900], GRAY + "/Filter/DCTDecode"), "damaged"),
        (picture(b"no", "/Filter/JPXDecode"), "damaged"),
        (picture(b"", GRAY, (100_000, 100_000)), "too_large"),
    ],
    ids=["short", "jpeg", "jpeg 2000", "vast"],
)
def test_a_bad_image_is_an_error(image, code):
    done = spool.extract(pdfs.build(["/X Do"], extra=[image]), "out")
    assert (done.files, [error.code for error in done.errors]) == ([], [code])


def test_images_are_bounded_together():
    content = "".join(f"BI/W 19000/H {19000 + n}/IM true/F/Fl ID x EI " for n in range(20))
    codes = [error.code for error in spool.extract(pdfs.build([content]), "out").errors]
    assert codes == ["damaged"] * 5 + ["too_large"] * 15


def test_the_command_names_each_output_and_writes_a_shared_image_once(write):
    extra = [picture(RED_BLUE, RGB), stream(b"data")]
    write("in/deep/a.pdf", pdfs.build(["", *["/X Do"] * 11], tree(file("a.txt", 5)), extra=extra))
    write("in/z.pdf", b"no PDF")
    status, lines = command("extract", "in", "-o", "out", "--json", "-j2")
    assert status == 1
    assert [(line["kind"], line["page"], line["output"], line["status"]) for line in lines] == [
        ("attachment", None, "out/deep/a/a.txt", "ok"),
        ("image", 2, "out/deep/a/page-02-image-1.png", "ok"),
        (None, None, None, "failed"),
    ]
    _, lines = command("extract", "in/deep", "-o", "some", "--json", "--images", "-p", "last")
    assert [line["output"] for line in lines] == ["some/a/page-12-image-1.png"]
    _, (line,) = command("info", "in/deep", "--json")
    assert line["attachments"] == [{"name": "a.txt", "size": 4}]
    for wrong in (["-o", "-"], ["--resume"], ["-o", "in/z.pdf"]):
        assert command("extract", "in", *wrong) == (2, [])


def test_keywords_choose_the_kinds():
    pdf = pdfs.build(["/X Do"], tree(file("a", 5)), extra=[picture(RED_BLUE, RGB), stream(b"a")])
    for keywords in ({"images": True}, {"attachments": False}):
        assert [file.kind for file in spool.extract(pdf, "out", **keywords).files] == ["image"]
    with pytest.raises(ValueError, match="nothing to extract"):
        spool.extract(pdf, "out", images=False, attachments=False)


def test_the_manuals_example(write, capsys):
    write("report.pdf", attached("a.txt"))
    write("inbox/b.pdf", pdfs.build(["/X Do"], extra=[picture(RED_BLUE, RGB)]))
    exec(examples("docs/pdf/forms.md")["Attachments and images"], {})
    lines = capsys.readouterr().out.replace("\\\\", "/")  # As repr() shows Windows' separator.
    assert "a.txt 4 b'data'" in lines and "out/b/page-1-image-1.png'] []" in lines


def test_an_image_in_a_soft_mask_is_found():
    group = stream(b"/X Do", "/Subtype/Form/BBox[0 0 9 9]")
    resources = "/Resources<</XObject<</X 4 0 R>>/ExtGState<</G<</SMask<</G 5 0 R>>>>>>>>"
    (path,) = extract_images(picture(RED_BLUE, RGB), group, content="/G gs", keys=resources)
    assert pixels(path) == [RED, BLUE]
