"""Filling forms. poppler and qpdf judge the files, besides spool itself."""

import asyncio
import csv
import io
import json
import re
import struct
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pdfs
import pytest
from PIL import Image
from support import QPDF, complaints, examples

import spool

LOOK = "/AP<</N<</{} 4 0 R>>>>"
LABEL = "BT /F 12 Tf 40 713 Td (Label) Tj ET"
WIDGETS = [
    "/FT/Tx/T(name)/V(Old)/RV(<p>Old</p>)/TU(A hint)",
    "/FT/Tx/T(notes)/Ff 4096",
    "/FT/Tx/T(zip)/Ff 16777216/MaxLen 5",
    "/FT/Tx/T(serial)/Ff 1/V(A-17)",
    "/FT/Btn/T(agree)/AS/Off" + LOOK.format("Ja"),
    "/FT/Btn/T(bare)",
    "/FT/Ch/T(land)/Ff 131072/Opt[[(PL)(Poland)][(GR)(Greece)]]",
    "/FT/Ch/T(tags)/Ff 2097152/Opt[(a)(b)(c)(d)(e)(last)]/I[0]/V(a)",
    "/Parent 5 0 R/AS/S" + LOOK.format("S"),
    "/Parent 5 0 R/AS/Off" + LOOK.format("L"),
]
VALUES = {
    "name": "Zażółć (gęślą) jaźń",
    "notes": "Καλημέρα κόσμε\n東京都",
    "zip": "00950",
    "agree": True,
    "bare": True,
    "land": "GR",
    "tags": ["e", "last"],
    "size": "L",
}


def form(widgets=WIDGETS, settings="", catalog="", content="", extra=()):
    """Widget i is 40 i points below the first. Object 5 is the parent of the radio buttons."""
    numbers = range(12, 12 + len(widgets))
    kids = [n for n, keys in zip(numbers, widgets, strict=True) if "/Parent" in keys]

    def listed(some):
        return "[" + " ".join(f"{n} 0 R" for n in some) + "]"

    fields = listed([n for n in numbers if n not in kids] + [5] * bool(kids))
    font = "/DA(/Helv 12 Tf 0 g)/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
    font += "/Encoding/WinAnsiEncoding>>>>>>"
    return pdfs.build(
        [(content, f"/Annots{listed(numbers)}")],
        catalog=f"/AcroForm<</Fields{fields}{settings}{font * ('/DR' not in settings)}>>{catalog}",
        extra=[
            pdfs.stream("0 0 9 9 re f", "/BBox[0 0 90 9]"),
            f"<</FT/Btn/Ff 32768/T(size)/V/S/Kids{listed(kids)}>>",
            *extra,
        ],
        more=[
            f"<</Subtype/Widget{'/F 4' * ('/F ' not in keys)}"
            f"/Rect[100 {700 - 40 * i} 300 {736 - 40 * i}]{keys}>>"
            for i, keys in enumerate(widgets)
        ],
    )


def run(*command, data=b""):
    Path("tool.pdf").write_bytes(data)
    done = subprocess.run(command, capture_output=True)
    # On Windows, poppler starts by listing the fonts that it has not found, used or not.
    complaint = re.sub(rb".*No display font for .*\r\n", b"", done.stderr)
    assert (done.returncode, complaint) == (0, b"")
    return done.stdout


def rewritten(data, *flags):
    run(*QPDF, *flags, "tool.pdf", "rewritten.pdf", data=data)
    return Path("rewritten.pdf").read_bytes()


def values_in(data, **options):
    return {field.name: field.value for field in spool.open(data, **options)[0].fields()}


def poppler_text(data, *flags):
    return run("pdftotext", *flags, "tool.pdf", "-", data=data).decode()


def inked(data):
    """Which widgets' places have ink. poppler and spool must agree."""
    theirs = Image.open(io.BytesIO(run("pdftoppm", "-r", "72", "-gray", "tool.pdf", data=data)))
    ours = spool.open(data)[0].render(dpi=72, gray=True).to_pil()
    first, second = (
        [i for i in range(12) if np.asarray(image)[57 + 40 * i : 91 + 40 * i, 101:299].min() < 99]
        for image in (theirs, ours)
    )
    assert first == second
    return first


def assert_shows_values(data, password=""):
    run(*QPDF, "--check", f"--password={password}", "tool.pdf", data=data)
    ours = spool.open(data, password=password or None)[0].text()
    for text in (poppler_text(data, "-upw", password), ours):
        for shown in (VALUES["name"], "Καλημέρα κόσμε", "東京都", "00950", "Greece", "last"):
            assert shown in text
        assert "Old" not in text


@pytest.mark.parametrize("settings", ["", "/NeedAppearances true"])
def test_values_are_stored_and_shown(settings):
    blank = form(settings=settings)
    document = spool.open(blank, jobs=1)
    filled = document.fill(VALUES)
    assert b"Old" not in filled and document.fill({"zip": "1"}).startswith(blank)
    assert values_in(filled) == VALUES | {"serial": "A-17"}
    assert_shows_values(filled)
    assert inked(filled) == [0, 1, 2, 3, 4, 5, 6, 7, 9]
    # The open document is as it was.
    assert {f.name: f.value for f in document[0].fields()} == values_in(blank)
    assert document.fill(VALUES) == filled


def test_the_embedded_letters_have_their_shapes():
    filled = spool.open(form(["/FT/Tx/T(a)/DA(/Helv 28 Tf)"])).fill({"a": "Łódź Ωμέγα 東京"})
    Path("letters.png").write_bytes(run("pdftoppm", "-png", "tool.pdf", data=filled))
    theirs = np.asarray(Image.open("letters.png").convert("L")) < 128
    ours = spool.open(filled)[0].render(gray=True).to_numpy().squeeze() < 128
    assert ours.sum() > 1500 and (ours & theirs).sum() > 0.6 * (ours | theirs).sum()
    assert len(filled) < 12_000


def test_the_forms_font_is_used_if_it_has_the_letters():
    document = spool.open(form())
    assert b"FontFile" not in document.fill({"name": "Café €5"})
    assert "Café €5" in poppler_text(document.fill({"name": "Café €5"}))
    assert b"FontFile3" in document.fill({"name": "Łódź"})


def test_a_font_that_has_lost_letters_is_not_trusted():
    tables = {
        b"cmap": struct.pack(">4HI12H", 0, 1, 3, 1, 12, 4, 24, 0, 2, 0, 0, 0, 66, 0, 65, 65472, 0),
        b"head": bytes(54),
        b"loca": struct.pack(">4H", 0, 0, 9, 9),  # Glyph 1, for A, has an outline, and B's none.
    }
    program, data = struct.pack(">I4H", 0x10000, 3, 0, 0, 0), b""
    for tag, table in tables.items():
        program += tag + struct.pack(">3I", 0, 60 + len(data), len(table))
        data += table
    font = (
        "/Subtype/TrueType/BaseFont/Own/Encoding/WinAnsiEncoding/FontDescriptor<</FontFile2 6 0 R>>"
    )
    settings = f"/DA(/Own 9 Tf)/DR<</Font<</Own<<{font}>>>>>>"
    stream = pdfs.stream((program + data).decode("latin-1"))
    document = spool.open(form(settings=settings, extra=[stream]))
    assert b"BT /Own 9 Tf" in document.fill({"name": "AA"})
    assert b"BT /Own" not in document.fill({"name": "AB"})


def test_hebrew_and_arabic_read_in_their_order():
    filled = spool.open(form()).fill({"name": "שלום עולם", "notes": "مرحبا بكم"}, flatten=True)
    for text in (poppler_text(filled), spool.open(filled)[0].text()):
        assert "שלום עולם" in text and "مرحبا بكم" in text


def test_what_is_read_is_accepted_and_none_clears():
    filled = spool.open(form()).fill(VALUES)
    assert values_in(spool.open(filled).fill(values_in(filled))) == values_in(filled)
    assert values_in(spool.open(form()).fill(values_in(filled))) == values_in(filled)
    cleared = spool.open(filled).fill(dict.fromkeys(VALUES))
    assert [name for name, value in values_in(cleared).items() if value] == ["serial"]
    assert inked(cleared) == [3, 7]


def test_values_as_tables_have_them():
    given = {"name": Decimal("12.50"), "notes": np.nan, "zip": np.int64(7), "agree": np.True_}
    found = values_in(spool.open(form()).fill(given | {"land": "Poland", "tags": "b"}))
    assert [found[name] for name in [*given, "land", "tags"]] == [
        "12.50",
        "",
        "7",
        True,
        "PL",
        ["b"],
    ]
    with pytest.raises(TypeError, match="field 'name' cannot take a bytes"):
        spool.open(form()).fill({"name": b"x"})


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"nmae": "x"}, "there is no field 'nmae'; did you mean 'name'?"),
        ({"serial": "B"}, "field 'serial' is read-only"),
        ({"land": "FR"}, "field 'land' has no option 'FR'; it has 'PL', 'GR'"),
        ({"tags": ["a", "z"]}, "field 'tags' has no option 'z'"),
        ({"size": "XL"}, "field 'size' has no option 'XL'; it has 'S', 'L'"),
        ({"zip": "123456"}, "field 'zip' takes at most 5 characters, not 6"),
        ({"name": True}, "field 'name' takes text, not true or false"),
        ({"land": ["PL"]}, "field 'land' takes one of its options, not a list"),
        ({"agree": "maybe"}, "field 'agree' takes true or false, not 'maybe'"),
        ({"name": "a\U0010fffd"}, "(U+10FFFD), which no installed font has"),
        ({"name": "नमस्ते"}, "field 'name' has "),
        ({"serial": "B", "other": 1}, "read-only. Also, there is no field 'other'"),
    ],
)
def test_refusals(values, cause):
    document = spool.open(form(), jobs=1)
    before = document.fill({"zip": "1"})
    with pytest.raises(spool.Error, match=re.escape(cause)) as caught:
        document.fill({"notes": "first"} | values)
    assert caught.value.code == "invalid_value"
    assert document.fill({"zip": "1"}) == before


def test_a_stray_restore_does_not_move_flattened_values():
    flat = spool.open(form(WIDGETS[:1], content="Q 2 0 0 2 0 0 cm")).fill({"name": "A"}, True)
    assert inked(flat) == [0]


def test_flattening_keeps_the_picture_and_leaves_no_form():
    # The page leaves a graphics state open, which must not move the values.
    document = spool.open(form(content="q 2 0 0 2 0 0 cm q"))
    flat = document.fill(VALUES, flatten=True)
    assert values_in(flat) == {} and b"Form:            none" in run(
        "pdfinfo", "tool.pdf", data=flat
    )
    assert_shows_values(flat)
    assert "A-17" in poppler_text(flat)
    assert inked(flat) == inked(document.fill(VALUES))


def test_a_value_that_another_program_left_unseen_is_drawn():
    widget = "/FT/Tx/T(a)/V(Stored)/AP<</N 6 0 R>>"
    document = spool.open(form([widget], extra=[pdfs.stream("/Tx BMC EMC", "/BBox[0 0 200 36]")]))
    assert "Stored" in poppler_text(document.fill({"a": "Stored"}))
    assert "Stored" in poppler_text(document.fill({}, flatten=True))


def look(text):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    return pdfs.stream(f"BT /F 9 Tf 2 9 Td ({text}) Tj ET", "/BBox[0 0 200 36]" + font)


def flattened(widgets, values=None, **options):
    return spool.open(form(widgets, **options)).fill(values or {}, flatten=True)


@pytest.mark.parametrize(
    ("widget", "shown"),
    [
        ("/FT/Tx/V 1250", "1250"),
        ("/FT/Tx/RV(<p>rich only</p>)", "rich only"),
        ("/FT/Tx/V<4DC3BC6C6C6572>", "Müller"),
        ("/FT/Tx/V(New)/AP<</N 6 0 R>>", "New"),
        ("/FT/Tx/V()/AP<</N 6 0 R>>", ""),
        ("/FT/Tx/V(Stale)/Ff 8192/AP<</N 6 0 R>>", "*****"),
        ("/FT/Tx/V(1.5)/AA<</F<<>>>>/AP<</N 7 0 R>>", "1.5"),
        ("/FT/Tx/V(0)/AA<</F<<>>>>/AP<</N 7 0 R>>", ""),
        ("/FT/Tx/V(1.5)/AA<</F<<>>>>/AP<</N 8 0 R>>", "$1.50"),
        ("/FT/Tx/V(1.497)/AA<</F<<>>>>/AP<</N 8 0 R>>", "$1.50"),
        ("/FT/Tx/V(987150)/AA<</F<<>>>>/AP<</N 8 0 R>>", "$1.50"),  # As if it were masked.
        ("/FT/Tx/V(1.75)/AA<</F<<>>>>/AP<</N 8 0 R>>", "1.75"),
        ("/FT/Tx/V()/AA<</F<<>>>>/AP<</N 8 0 R>>", ""),
        ("/FT/Tx/V(x)/AP<</N 9 0 R>>", "x"),
        ("/FT/Ch/Ff 131072/Opt[(x)(y)]/I[1]", "y"),
        ("/FT/Ch/Ff 131072/Opt[[(1)(A)][(1)(B)]]/V(1)/I[1]", "B"),
        ("/FT/Ch/Opt[(a)(b)(c)(d)(e)]/V(e)", "d e"),
        ("/FT/Ch/Ff 2097152/Opt[(a)(b)(c)(d)(e)]/V[(a)(d)]", "a b c d"),
    ],
)
def test_flattening_shows_what_fields_reads(widget, shown):
    looks = [look("Stale"), look(""), look("$1.50"), pdfs.stream("BT (x) Tj ET")]
    flat = flattened(["/T(a)" + widget], extra=looks)
    assert poppler_text(flat).split() == shown.split() and b"Stale" not in flat


def test_flattening_keeps_an_appearance_that_is_right():
    assert b"Courier" in flattened(["/FT/Tx/T(a)/V(A b)/AP<</N 6 0 R>>"], extra=[look("A b")])


def test_flattening_supplies_a_font_and_keeps_a_value_above_a_shape():
    bare = pdfs.stream("BT /None 9 Tf 2 9 Td (A) Tj ET", "/BBox[0 0 200 36]/Resources<<>>")
    flat = flattened(["/FT/Tx/T(a)/V(A)/AP<</N 6 0 R>>"], extra=[bare])
    assert poppler_text(flat).split() == ["A"] and not spool.open(flat)[0].render().warnings
    shape = "<</Subtype/Square/F 4/Rect[0 600 400 790]/IC[1]/C[1]>>"
    blank = form(["/FT/Tx/T(a)/V(WW)"]).replace(b"/Annots[", f"/Annots[{shape}".encode())
    assert spool.open(spool.open(blank).fill({}, True))[0].render().to_numpy().min() < 99


def test_pages_that_share_resources_are_flattened_without_copies_of_them():
    def size(count):
        widget = "/Annots[<</Subtype/Widget/FT/Tx/T(a{})/V(x)/Rect[9 9 99 39]>>]"
        names = "".join(f"/N{n} 4 0 R" for n in range(count))
        pages = [("", widget.format(n) + "/Resources 5 0 R") for n in range(count)]
        blank = pdfs.build(pages, extra=[pdfs.stream(""), f"<</XObject<<{names}>>>>"])
        return len(spool.open(blank).fill({}, flatten=True))

    assert size(200) < 2.2 * size(100)


def test_a_flattened_copy_has_no_old_or_unseen_values():
    widgets = [WIDGETS[0], "/FT/Tx/T(pw)/Ff 8192/V(secret1)", "/FT/Tx/T(id)/F 2/V(secret2)"]
    objects = "".join(f"<</Type/OBJR/Obj {n} 0 R>>" for n in (12, 13, 14))
    tags = f"/StructTreeRoot<</K<</S/Form/K[{objects}]>>>>"
    flat = flattened(widgets, {"name": "New", "pw": "secret3"}, catalog=tags)
    assert [word for word in (b"Old", b"secret", b"OBJR", b"Widget") if word in flat] == []
    assert b"secret" not in signed(more=["/FT/Tx/T(pw)/Ff 8192"]).fill({"pw": "secret"}, True)
    with pytest.raises(spool.Error, match="field 'id' is hidden, so flattening would lose"):
        flattened(widgets, {"id": "7"})


def test_a_password_is_cleared_and_never_stored():
    document = spool.open(form(["/FT/Tx/T(pw)/Ff 8192/V(secret)"]))
    assert b"secret" not in document.fill({"pw": None})
    with pytest.raises(spool.Error, match="field 'pw' is for a password"):
        document.fill({"pw": "other"})


def test_flattening_keeps_apart_what_is_for_the_screen_and_for_paper():
    flat = flattened([f"/FT/Tx/T({flags})/F {flags}/V(WW)" for flags in (4, 0, 36, 32)])
    assert inked(flat) == [0, 1] and values_in(flat) == {}
    paper = spool.open(flat)[0].render(dpi=72, gray=True, print=True).to_numpy()
    assert [i for i in range(4) if paper[57 + 40 * i : 91 + 40 * i].min() < 99] == [0, 2]
    assert b"Stamp" not in flattened(["/FT/Tx/T(a)/F 0/V(WW)"])


def test_a_flattened_form_reads_as_the_form_did():
    labels = "".join(f"BT /F 12 Tf 40 {713 - 40 * i} Td (Label{i}) Tj ET " for i in range(10))
    document = spool.open(form(content=labels))
    values = VALUES | {"bare": False}
    before, after = (spool.open(document.fill(values, flat))[0].text() for flat in (False, True))
    assert after == before and re.findall("[☐☒]", after) == list("☒☐☐☒")


def test_fields_of_one_name_keep_their_own_values():
    boxes = [f"/FT/Btn/T(a)/V/{state}/AS/{state}" + LOOK.format("Yes") for state in ("Yes", "Off")]
    assert inked(flattened(boxes)) == [0]
    texts = ["/FT/Tx/T(a)/V(one)", "/FT/Tx/T(a)/V(two)"]
    assert poppler_text(flattened(texts)).split() == ["one", "two"]
    assert poppler_text(flattened(texts, {"a": "one"})).split() == ["one", "one"]
    with pytest.raises(spool.Error, match="field 'a' is read-only"):
        spool.open(form([texts[0], texts[1] + "/Ff 1"])).fill({"a": "new"})


@pytest.mark.parametrize(("flags", "clear"), [(0, False), (32768, "")])
def test_a_box_that_shows_clear_reads_clear(flags, clear):
    blank = form([f"/FT/Btn/T(a)/Ff {flags}/V/Yes/AS/Off" + LOOK.format("Yes")])
    document = spool.open(blank)
    assert values_in(blank) == {"a": clear} and document[0].text().strip() == "☐"
    assert inked(document.fill({}, flatten=True)) == []
    assert b"/V /Off" in document.fill({"a": clear})
    assert inked(document.fill({"a": "Yes"})) == [0]


@pytest.mark.parametrize("number", ["999.0-1", "99999999999999999999"])
def test_a_new_file_keeps_an_object_with_a_malformed_number(number):
    keys = f"/Subtype/Form/BBox[0 0 999 999]/Matrix[1 0 0 1 0 0]/X {number}/Resources 7 0 R"
    fonts = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    extra = [pdfs.stream(LABEL, keys), fonts]
    flat = flattened(WIDGETS[:1], {"name": "New"}, catalog="/Kept 6 0 R", extra=extra)
    assert extra[0].encode() in flat and b"Courier" in flat and b"Old" not in flat


@pytest.mark.parametrize("values", [VALUES, {"zip": "1"}])
def test_a_file_without_a_table_keeps_its_title(values):
    whole = form(extra=["<</Title(Kept)>>"]).replace(b"/Info 3 0 R", b"/Info 6 0 R")
    filled = spool.open(whole[: whole.rindex(b"startxref")]).fill(values)
    assert b"Kept" in run("pdfinfo", "tool.pdf", data=filled)


@pytest.mark.parametrize("word", ["/Y/application#2Foctet-stream", "/Y(up stream)"])
def test_the_word_stream_in_a_dictionary_hides_no_reference(word):
    keys = f"/Subtype/Form/BBox[0 0 999 999]/X 99999999999999999999{word}/Resources 7 0 R"
    fonts = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    extra = [pdfs.stream(LABEL, keys), fonts]
    assert b"Courier" in flattened(WIDGETS[:1], {"name": "New"}, catalog="/Kept 6 0 R", extra=extra)


def test_a_file_without_a_table_takes_no_other_dictionary_for_its_info():
    whole = form(extra=["<</Title(Wrong)>>", "<</Info (sRGB)/Other 6 0 R>>"])
    filled = spool.open(whole[: whole.rindex(b"endobj") + 7]).fill(VALUES)
    assert b"Wrong" not in run("pdfinfo", "tool.pdf", data=filled)


def test_a_new_file_lists_every_number():
    assert re.search(rb"\nxref\n0 \d+\n(\d{10} \d{5} [nf] \n)+trailer", flattened(WIDGETS))


def test_a_cipher_whose_parts_have_numbers():
    flags = ["--object-streams=generate", "--encrypt", "user", "owner", "256", "--"]
    data = rewritten(form(), *flags)
    number, filters, rest = re.search(
        rb"(\d+) 0 obj\n<< /CF (<<.*?>> >>)(.*?)endobj", data, re.S
    ).groups()
    trailer = data[data.rindex(b"/Type /XRef") :]
    size = int(re.search(rb"/Size (\d+)", trailer)[1])
    keys = b"".join(re.findall(rb"/(?:Root|Encrypt) \d+ 0 R|/ID \[.*?\]", trailer)[:3])
    keys += b"/Prev %s/Size %d/Index[%s 1 %d 1]" % (data.split()[-2], size + 2, number, size)
    rows = b""
    for body in (b"%s 0 obj<</CF %d 0 R%s" % (number, size, rest), b"%d 0 obj%s" % (size, filters)):
        rows += struct.pack(">BIB", 1, len(data), 0)
        data += body + b"\nendobj\n"
    table = b"%d 0 obj<</Type/XRef/W[1 4 1]/Length 12%s>>stream\n%s" % (size + 1, keys, rows)
    data += table + b"\nendstream\nendobj\nstartxref\n%d\n%%%%EOF\n" % len(data)
    assert_shows_values(spool.open(data, password="user").fill(VALUES), "user")


def test_radio_buttons_that_share_a_state():
    blank = form(["/Parent 5 0 R/AS/Off" + LOOK.format("Yes")] * 2).replace(b"/V/S/", b"/Opt[(a)(b)]/")
    filled = spool.open(blank).fill({"size": "b"})
    assert values_in(filled) == {"size": "b"} and filled.count(b"/AS /Yes") == 1


def test_a_reference_to_a_lost_object_does_not_lead_to_a_new_one():
    filled = spool.open(form(["/FT/Tx/T(a)", "/FT/Tx/T(b)/AP<</N 14 0 R>>"])).fill({"a": "once"})
    assert b"14 0 obj" not in filled and values_in(filled) == {"a": "once", "b": ""}


def test_a_stored_value_that_spool_cannot_draw_is_left_to_viewers():
    widget = "/FT/Tx/T(a)/V<FEFF0928092E>/AP<</N 6 0 R>>"
    blank = [pdfs.stream("", "/BBox[0 0 200 36]")]
    document = spool.open(form([widget, WIDGETS[0]], "/NeedAppearances true", extra=blank))
    assert rewritten(document.fill({"name": "New"}), "--qdf").count(b"/AP <<") == 1
    with pytest.raises(spool.Error, match="field 'a' has .* cannot shape"):
        document.fill({}, flatten=True)


def test_long_text_shrinks_and_is_never_lost():
    document = spool.open(form())
    words = "a rather long name that is wider than its field ends here"
    assert words in spool.open(document.fill({"name": words}, flatten=True))[0].text()
    assert values_in(document.fill({"name": words * 9}))["name"] == words * 9
    with pytest.raises(spool.Error, match="field 'name' is too small for its text"):
        document.fill({"name": words * 9}, flatten=True)
    options = "".join(f"({n})" for n in range(30))
    for widget in ("/FT/Tx/V(x)/BS<</W 17>>", f"/FT/Ch/Ff 2097152/Opt[{options}]/V[(0)(29)]"):
        with pytest.raises(spool.Error, match="field 'a' is too small for its text"):
            flattened(["/T(a)" + widget])


def test_a_turned_widget():
    filled = spool.open(form(["/FT/Tx/T(a)/MK<</R 90>>"])).fill({"a": "WWW"}, flatten=True)
    (word,) = spool.open(filled)[0].words()
    left, top, right, bottom = word.box
    assert bottom - top > 2 * (right - left) and 56 <= top < bottom <= 92


@pytest.mark.parametrize("flags", [["--object-streams=generate"], ["--linearize"]])
@pytest.mark.parametrize("junk", [b"", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_kinds_of_tables(flags, junk):
    blank = junk + rewritten(form(), *flags)
    assert_shows_values(spool.open(blank).fill(VALUES))
    updated = spool.open(blank).fill({"zip": "00950"})
    assert updated.startswith(blank) and values_in(updated)["zip"] == "00950"
    assert "00950" in poppler_text(updated[len(junk) :])
    run(*QPDF, "--check", "tool.pdf", data=updated)


@pytest.mark.parametrize("flags", [[], ["--object-streams=generate"]])
@pytest.mark.parametrize("ending", [b"startxref\n7\n%%EOF\n", b""])
def test_a_lost_table_is_written_afresh(flags, ending):
    whole = rewritten(form(), *flags)
    document = spool.open(whole[: whole.rindex(b"startxref")] + ending)
    assert_shows_values(document.fill(VALUES))
    assert "00950" in poppler_text(document.fill({"zip": "00950"}))


def test_a_field_without_a_number():
    widget = "/Annots[<</Subtype/Widget/FT/Tx/T(a)/Rect[9 9 99 39]>>]"
    filled = spool.open(pdfs.build([("", widget)])).fill({"a": "Here"})
    assert values_in(filled) == {"a": "Here"} and "Here" in spool.open(filled)[0].text()


@pytest.mark.parametrize(
    "method", ["40", "128 --use-aes=n", "128 --force-V4", "128 --use-aes=y", "256"]
)
@pytest.mark.parametrize("flatten", [False, True])
@pytest.mark.parametrize("packing", ["disable", "generate"])
def test_encryption_is_kept(method, flatten, packing):
    flags = ["--allow-weak-crypto", "--encrypt", "user", "owner", *method.split(), "--"]
    locked = rewritten(form(content=LABEL), f"--object-streams={packing}", *flags)
    updated = spool.open(locked, password="user").fill({"zip": "00950"})
    assert updated.startswith(locked) and b"(00950)" not in updated
    assert "00950" in poppler_text(updated, "-upw", "user")
    filled = spool.open(locked, password="user").fill(VALUES, flatten)
    assert b"(00950)" not in filled and b"/Tx BMC" not in filled
    assert "Label" in poppler_text(filled, "-upw", "user")
    with pytest.raises(spool.Error, match="needs a password"):
        spool.open(filled)
    assert_shows_values(filled, "user")
    plain = rewritten(filled, "--password=owner", "--decrypt", "--qdf")
    assert flatten or (values_in(plain)["name"] == VALUES["name"] and b"(A hint)" in plain)


def test_stale_xfa_and_the_rights_that_cover_it_are_removed():
    blank = form(settings="/XFA 6 0 R", catalog="/Perms<</UR3<<>>>>", extra=[pdfs.stream("<xdp/>")])
    plain = rewritten(spool.open(blank).fill({"name": "New"}), "--qdf")
    assert [key for key in (b"/XFA", b"/UR3", b"/RV") if key in plain] == []


def test_static_xfa_is_a_fault_only_if_it_alone_has_a_value():
    def hybrid(data):
        xml = f"<xfa:datasets><xfa:data><top><name>Old</name>{data}</top></xfa:data></xfa:datasets>"
        return form(settings="/XFA[(datasets) 6 0 R]", extra=[pdfs.stream(xml)])

    blank = hybrid("<zip/><agree>0</agree>")
    assert not spool.open(blank).warnings and spool.open(blank).fill({"zip": ""}) == blank
    document = spool.open(hybrid("<zip\n>950</zip\n>"))
    assert list(document.warnings) == ["xfa"]
    with pytest.raises(spool.Error, match="field 'zip' has a value only in the form's XFA data"):
        document.fill({"name": "New"})
    assert values_in(document.fill({"zip": "950"}))["zip"] == "950"


def signed(reference="", catalog="", more=(), settings=""):
    signature = f"<</Type/Sig/Contents<01>/ByteRange[0 1 2 3]/Reference[<<{reference}>>]>>"
    widgets = [*WIDGETS, "/FT/Sig/T(signer)/V 6 0 R", *more]
    return spool.open(form(widgets, settings, catalog, extra=[signature]))


def test_signatures_stay_and_are_obeyed():
    assert values_in(signed().fill(VALUES, flatten=True)) == {"signer": "signed"}
    locking = signed("/TransformMethod/FieldMDP/TransformParams<</Action/Include/Fields[(zip)]>>")
    assert values_in(locking.fill({"name": "New"}))["name"] == "New"
    with pytest.raises(spool.Error, match="field 'zip' is read-only: a signature has locked it"):
        locking.fill({"zip": "1"})
    with pytest.raises(spool.Error, match="field 'zip' cannot be flattened: a signature has"):
        locking.fill({}, flatten=True)
    certified = "/TransformMethod/DocMDP/TransformParams<</P {}>>", "/Perms<</DocMDP 6 0 R>>"
    with pytest.raises(spool.Error, match="allows no changes"):
        signed(certified[0].format(1), certified[1]).fill(VALUES)
    for_filling = signed(certified[0].format(2), certified[1])
    assert values_in(for_filling.fill(VALUES))["zip"] == "00950"
    with pytest.raises(spool.Error, match="does not allow flattening"):
        for_filling.fill(VALUES, flatten=True)


def test_signed_bytes_and_locked_fields_stay_as_they_are():
    rule = "/TransformMethod/FieldMDP/TransformParams<</Action/Exclude/Fields[(name)]>>"
    document = signed(rule, settings="/NeedAppearances true")
    before, filled = document.fill({}), document.fill({"name": "New"})
    assert filled.startswith(before) and filled[len(before) :].count(b"/Widget") == 1
    assert signed().fill(VALUES, flatten=True).startswith(signed().fill({}))


def test_rows_before_one_of_a_wrong_type_are_given():
    copies = spool.open(form()).fill_each([{"zip": 950.0, "tags": "['a', 'c']"}, {"zip": b"x"}])
    found = values_in(next(copies))
    assert (found["zip"], found["tags"]) == ("950", ["a", "c"])
    with pytest.raises(TypeError, match="row 2"):
        next(copies)


def test_a_data_frame_with_empty_cells():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"zip": [950, None], "notes": pandas.array(["a", pandas.NA])})
    found = [values_in(copy) for copy in spool.open(form()).fill_each(table)]
    assert [(one["zip"], one["notes"]) for one in found] == [("950", "a"), ("", "")]


def test_many_copies_come_in_order_up_to_a_bad_row():
    document = spool.open(form())
    copies = document.fill_each({"zip": 10**5 if n == 30 else n} for n in range(1, 99))
    assert [values_in(next(copies))["zip"] for _ in range(29)] == list(map(str, range(1, 30)))
    with pytest.raises(spool.Error, match="row 30: field 'zip' takes at most"):
        next(copies)
    assert asyncio.run(document.fill_async(VALUES)) == document.fill(VALUES)


def test_the_recipe(write):
    write("form.pdf", form())
    with open("people.csv", "w", newline="", encoding="utf-8-sig") as table:
        csv.writer(table).writerows(
            [("name", "agree"), *((f"Łucja {n}", "True") for n in range(50))]
        )
    exec(examples("docs/pdf/forms.md")["10,000 copies from a table"], {})
    assert len(list(Path("copies").iterdir())) == 50
    found = values_in("copies/00050.pdf")
    assert (found["name"], found["agree"]) == ("Łucja 49", True)


def command(*arguments, given=b""):
    Path("form.pdf").write_bytes(form())
    line = [sys.executable, "-m", "spool", "fill", "form.pdf", *arguments]
    return subprocess.run(line, input=given, capture_output=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command(write, encoding):
    write("values.json", json.dumps(VALUES, ensure_ascii=False).encode(encoding))
    done = command("--values", "values.json", "-o", "new/out.pdf", "--flatten")
    assert (done.returncode, complaints(done.stderr.decode())) == (0, "")
    assert Path("new/out.pdf").read_bytes() == spool.open(form()).fill(VALUES, flatten=True)


def test_the_command_flattens_without_values():
    assert command("--flatten", "-o", "-").stdout == spool.open(form()).fill({}, flatten=True)


def test_the_command_keeps_a_numbers_digits():
    done = command("--values", "-", "-o", "-", given=b'{"zip": 12.50, "name": null, "name": null}')
    assert [values_in(done.stdout)[name] for name in ("zip", "name")] == ["12.50", ""]


@pytest.mark.parametrize(
    ("given", "output", "status", "message"),
    [
        ('{"nmae": 1}', "out.pdf", 1, "form.pdf: there is no field 'nmae'"),
        ('{"zip": 1, "zip": 2}', "out.pdf", 2, "'zip' is given twice"),
        ('{"zip": {"a": 1}}', "out.pdf", 2, "the value of 'zip' must be"),
        ('[{"zip": 1}]', "out.pdf", 2, "must be one JSON object"),
        ('{\n"zip": }', "out.pdf", 2, "not JSON: parse error at line 2"),
        ("{}", "form.pdf", 2, "is also an input"),
    ],
)
def test_the_command_writes_nothing_after_a_mistake(write, given, output, status, message):
    write("out.pdf", b"earlier")
    done = command("--values", "-", "-o", output, given=given.encode())
    assert done.returncode == status and message in done.stderr.decode()
    assert Path("out.pdf").read_bytes() == b"earlier" and Path("form.pdf").read_bytes() == form()
