"""Small PDFs, made on the spot."""

import itertools


def build(pages, catalog="", info="", extra=(), more=()):
    """`pages` holds a content stream, or that and more keys. Page i, from 0, is object 10 + 2 i.

    `extra` are objects 4 and on, and `more` those after the pages. A page's /X is object 4.
    """
    resources = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    resources += "/ExtGState<</Half<</ca 0.5>>>>" + ("/XObject<</X 4 0 R>>" if extra else "")
    kids = " ".join(f"{10 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]"
        f"/Resources<<{resources}>>>>",
        f"<<{info}>>",
        *itertools.islice(itertools.chain(extra, itertools.repeat("null")), 6),
    ]
    for page in pages:
        content, keys = (page, "") if isinstance(page, str) else page
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{keys}>>")
        objects.append(stream(content))
    objects += more
    parts = ["%PDF-1.7\n", *(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(objects, 1))]
    *offsets, end = itertools.accumulate(map(len, parts))
    parts.append(f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n")
    parts += [f"{offset:010} 00000 n \n" for offset in offsets]
    parts.append(f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R>>\n")
    return "".join([*parts, f"startxref\n{end}\n%%EOF\n"]).encode("latin-1")


def stream(content, keys=""):
    return f"<</Length {len(content)}{keys}>>\nstream\n{content}\nendstream"


def say(text):
    return f"BT /F 36 Tf 72 700 Td ({text}) Tj ET"


def numbered(count, name="Page"):
    """Page n says "Page n"."""
    return build([say(f"{name} {n}") for n in range(1, count + 1)])


def colours():
    """The top left is red, the top right green, the bottom left blue and the rest bare paper."""
    fills = "1 0 0 rg 0 396 306 396 re f 0 1 0 rg 306 396 306 396 re f 0 0 1 rg 0 0 306 396 re f"
    return build([fills])


def slow_middle():
    """Page 2 of 3 takes many minutes."""
    fills = "/Half gs 0.2 0.4 0.8 rg\n" + "0 0 612 792 re f\n" * 1000
    form = stream(fills, "/Subtype/Form/BBox[0 0 612 792]")
    return build([say("Page 1"), "/X Do\n" * 200, say("Page 3")], extra=[form])


def text_and_scan():
    """Page 1 has text, and page 2 is one picture with marks in rows."""
    rows = (b"\xff\x00" * 306 if y % 12 < 6 else b"\xff" * 612 for y in range(792))
    keys = "/Subtype/Image/Width 612/Height 792/ColorSpace/DeviceGray/BitsPerComponent 8"
    image = stream(b"".join(rows).decode("latin-1"), keys)
    return build([say("Page 1"), "612 0 0 792 0 0 cm /X Do"], extra=[image])


def navigable():
    """Two pages with labels, links, an outline and metadata. The second is turned."""
    links = (
        "/Annots[<</Subtype/Link/Rect[72 692 172 742]/Dest[12 0 R/Fit]>>"
        "<</Subtype/Link/Rect[72 92 172 142]/A<</S/URI/URI(https://example.org/)>>>>]"
    )
    outline = [
        "null",
        "<</First 6 0 R/Last 6 0 R>>",
        "<</Title(Part)/Parent 5 0 R/Dest[10 0 R/Fit]/First 7 0 R/Last 7 0 R>>",
        "<</Title(Chapter)/Parent 6 0 R/Dest[12 0 R/Fit]>>",
    ]
    return build(
        [(say("Page 1"), links), (say("Page 2"), "/Rotate 90")],
        catalog="/Outlines 5 0 R/PageLabels<</Nums[0<</S/r>>]>>",
        info="/Title(Caf\xe9)/CreationDate(D:20200203040506+01'00')",
        extra=outline,
    )
