#!/usr/bin/env python3
"""Writes sample.pdf beside this file: text, curves, a shading, transparency and an image."""

import math
import textwrap
import zlib
from collections.abc import Iterable
from pathlib import Path

Colour = tuple[float, float, float]
Point = tuple[float, float]

BLACK: Colour = (0, 0, 0)
WHITE: Colour = (1, 1, 1)
GREY: Colour = (0.4, 0.4, 0.4)
RULE: Colour = (0.85, 0.85, 0.85)
NAVY: Colour = (0.05, 0.11, 0.24)
TEAL: Colour = (0.1, 0.62, 0.62)
GOLD: Colour = (0.96, 0.7, 0.2)
CORAL: Colour = (0.91, 0.36, 0.3)
FONTS = {"Sans": "Helvetica", "Bold": "Helvetica-Bold", "Serif": "Times-Roman", "Mono": "Courier"}

ESSAY = {
    "Thread on a spool": "A spool keeps a long thread in order, so that it can be drawn off "
    "quickly and without a knot. Early computers borrowed the word for work that waits its "
    "turn: a program wrote its pages to tape, and the printer took them when it was ready. "
    "Nobody had to stand and watch the slow machine.",
    "Many hands": "The pages of a document seldom depend on one another. Give each to a "
    "different worker, and a long report is finished in a fraction of the time. The hard part "
    "is not the sharing out. It is knowing what to do when one worker never comes back.",
    "One bad page": "Sooner or later a page arrives that takes an hour to draw, or asks for "
    "more memory than the machine has. A careful renderer gives up on that page, says why, and "
    "carries on with the next. The rest of the job should never know.",
    "A line for the reader": "The quick brown fox jumps over the lazy dog. Pack my box with "
    "five dozen liquor jugs. If a program can read these sentences back from an image, then "
    "the image is sharp enough for most purposes.",
}


def numbers(*values: float) -> str:
    return " ".join(f"{round(value, 2):g}" for value in values)


class Page:
    """Page operators, in points from the bottom left of a Letter sheet."""

    def __init__(self) -> None:
        self.operators: list[str] = []

    def add(self, operators: str) -> None:
        self.operators.append(operators)

    def text(self, x: float, y: float, words: str, font: str, size: float, ink: Colour) -> None:
        self.add(f"BT {numbers(*ink)} rg /{font} {size} Tf {numbers(x, y)} Td ({words}) Tj ET")

    def paragraph(self, y: float, words: str) -> float:
        """Returns the height at which the next line would go."""
        for line in textwrap.wrap(words, 84):
            self.text(72, y, line, "Serif", 13, BLACK)
            y -= 19
        return y

    def box(self, x: float, y: float, width: float, height: float, ink: Colour) -> None:
        self.add(f"{numbers(*ink)} rg {numbers(x, y, width, height)} re f")

    def line(self, points: Iterable[Point], ink: Colour, width: float) -> None:
        path = " ".join(f"{numbers(*p)} {'l' if n else 'm'}" for n, p in enumerate(points))
        self.add(f"{numbers(*ink)} RG {width} w 1 j {path} S")


def headed_page(title: str, number: int) -> Page:
    page = Page()
    page.text(72, 700, title, "Bold", 26, BLACK)
    page.line([(72, 684), (540, 684)], BLACK, 1)
    page.text(72, 48, "The spool sampler", "Sans", 10, GREY)
    page.text(508, 48, f"Page {number}", "Sans", 10, GREY)
    return page


def cover() -> Page:
    page = Page()
    page.add("/Dusk sh q /Veil gs")
    # Straight threads from pin n to pin k * n of a circle leave a curve with k - 1 cusps.
    pins = 300
    for factor, ink in ((3, TEAL), (4, CORAL), (7, GOLD)):
        for pin in range(1, pins):
            angles = (math.tau * n / pins for n in (pin, pin * factor))
            page.line(
                ((306 + 225 * math.sin(a), 490 + 225 * math.cos(a)) for a in angles), ink, 0.4
            )
    page.add("Q")
    page.text(72, 160, "The spool sampler", "Bold", 44, WHITE)
    page.text(72, 124, "Four pages of words, curves and colour", "Sans", 18, GOLD)
    return page


def essay() -> Page:
    page = headed_page("Work that waits its turn", 2)
    y = 640.0
    for heading, words in ESSAY.items():
        page.text(72, y, heading, "Bold", 15, BLACK)
        y = page.paragraph(y - 26, words) - 24
    page.box(72, y - 24, 468, 40, (0.94, 0.94, 0.94))
    page.text(88, y - 8, "spool render sample.pdf --dpi 300 --gray -o pages", "Mono", 13, BLACK)
    return page


def chart() -> Page:
    def speed(workers: float, serial: float) -> float:
        return 1 / (serial + (1 - serial) / workers)

    def place(workers: float, gain: float) -> Point:
        return 100 + workers * 12, 290 + gain * 9

    page = headed_page("How much do more workers help?", 3)
    page.paragraph(
        652,
        "Whatever cannot be shared sets the limit. These curves follow from Amdahl's law, for "
        "jobs in which a small part must be done by one worker alone.",
    )
    for mark in range(0, 33, 8):
        x, y = place(mark, mark)
        page.line([place(0, mark), place(32, mark)], RULE, 0.6)
        page.text(72, y - 3, f"{mark}x", "Sans", 10, GREY)
        page.text(x - 5, 274, str(mark), "Sans", 10, GREY)
    page.text(272, 254, "Workers", "Sans", 11, GREY)

    columns = (2, 4, 8, 16, 32)
    page.box(72, 196, 468, 26, NAVY)
    for column, title in enumerate(("Serial part", *(f"{n} workers" for n in columns))):
        page.text(82 + 77 * column, 205, title, "Bold", 11, WHITE)
    for row, (serial, ink) in enumerate(((0, NAVY), (0.01, TEAL), (0.05, GOLD), (0.2, CORAL))):
        page.line((place(n / 4, speed(n / 4, serial)) for n in range(4, 129)), ink, 2.5)
        x, y = place(32, speed(32, serial))
        page.text(x + 8, y - 4, f"{serial:.0%}", "Bold", 12, ink)
        y = 178 - 26 * row
        for column, cell in enumerate(
            (f"{serial:.0%}", *(f"{speed(n, serial):.1f}" for n in columns))
        ):
            page.text(82 + 77 * column, y, cell, "Sans", 11, BLACK)
        page.line([(72, y - 9), (540, y - 9)], RULE, 0.6)
    return page


def plate() -> Page:
    page = headed_page("Some pixels cost more than others", 4)
    page.add("q 468 0 0 468 72 192 cm /Julia Do Q")
    page.paragraph(
        160,
        "A Julia set. The dark points were settled in a few steps, and the bright ones took "
        "hundreds. Pages are like that too, which is why workers should take the next one when "
        "they are free, and not a fixed share at the start.",
    )
    return page


def julia(side: int) -> bytes:
    """How long each point takes to escape, from 0 to 255."""

    def steps(z: complex) -> int:
        for step in range(255):
            if abs(z) > 2:
                return step
            z = z * z + complex(-0.7269, 0.1889)
        return 255

    axis = [1.9 * (n / side - 0.5) for n in range(side)]
    return bytes(steps(complex(x, y)) for y in axis for x in axis)


def palette() -> bytes:
    stops = (NAVY, TEAL, GOLD, CORAL, WHITE)
    levels: list[int] = []
    for index in range(256):
        stop, part = divmod(index, 64)
        pairs = zip(stops[stop], stops[stop + 1], strict=True)
        levels += (round(255 * (a + (b - a) * part / 64)) for a, b in pairs)
    return bytes(levels)


def stream(data: bytes, keys: str = "") -> bytes:
    packed = zlib.compress(data, 9)
    head = f"<<{keys}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n"
    return head.encode() + packed + b"\nendstream"


def document(pages: list[Page]) -> bytes:
    side = 560
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]>>".encode(),
        b"<</Title(The spool sampler)/Author(The spool project)>>",
        f"<</Font<<{fonts}>>/ExtGState<</Veil<</CA 0.55>>>>/XObject<</Julia 5 0 R>>"
        "/Shading<</Dusk<</ShadingType 2/ColorSpace/DeviceRGB/Coords[0 0 0 792]/Extend[true true]"
        f"/Function<</FunctionType 2/Domain[0 1]/N 1/C0[0.13 0.2 0.38]/C1[{numbers(*NAVY)}]>>"
        ">>>>>>".encode(),
        stream(
            julia(side),
            f"/Type/XObject/Subtype/Image/Width {side}/Height {side}/BitsPerComponent 8"
            f"/ColorSpace[/Indexed/DeviceRGB 255<{palette().hex()}>]",
        ),
    ]
    for page in pages:
        contents = len(objects) + 2
        objects.append(b"<</Type/Page/Parent 2 0 R/Resources 4 0 R/Contents %d 0 R>>" % contents)
        objects.append(stream("\n".join(page.operators).encode()))

    body = bytearray(b"%PDF-1.7\n%\xb5\xb6\xb7\xb8\n")
    table = [f"xref\n0 {len(objects) + 1}\n{0:010} 65535 f \n"]
    for number, value in enumerate(objects, 1):
        table.append(f"{len(body):010} 00000 n \n")
        body += b"%d 0 obj\n%s\nendobj\n" % (number, value)
    table.append(f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R>>\n")
    table.append(f"startxref\n{len(body)}\n%%EOF\n")
    return bytes(body) + "".join(table).encode()


if __name__ == "__main__":
    Path(__file__).with_name("sample.pdf").write_bytes(
        document([cover(), essay(), chart(), plate()])
    )
