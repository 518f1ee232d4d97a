"""Two parsers of GitHub's Markdown must read from a page's Markdown the words of its plain text."""

import random
import re
from html.parser import HTMLParser

import cmarkgfm
import pdfs
import pytest
from markdown_it import MarkdownIt

import spool

PARSERS = {
    "cmark-gfm": lambda text: cmarkgfm.github_flavored_markdown_to_html(
        text, cmarkgfm.Options.CMARK_OPT_UNSAFE
    ),
    "markdown-it": MarkdownIt("commonmark").enable(["table", "strikethrough"]).render,
}
INLINE_TAGS = {"a", "em", "strong"}
BLOCK_TAGS = set("p br h1 h2 h3 h4 h5 h6 ul ol li pre code table thead tbody tr th td".split())
PIECES = (
    "word other Name a 1 12 1. 2) - -- --- + * ** _ __ ~ ~~ ` ``` # ## > = === | \\ ! [ ] ( ) ]( ]: "
    "[x] [^1] < <b> <script> <!-- --> <1@a.org> & &amp; &#35; $ : :-: , . \" ' \xab \xa3 \xe9 "
    "http://a.org/ www.a.org ftp://a.org"
).split()
MARKER = re.compile(r"(-|[0-9]+[.)])(?= )")
FONTS = {"R": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique", "M": "Courier"}


class Shown(HTMLParser):
    """What a browser shows, with the numbers of lists and without their bullets."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.targets, self.numbers = "", set(), [], []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.text += "" if tag in INLINE_TAGS else " "
        if tag == "a":
            self.targets.append(dict(attrs)["href"])
        if tag in ("ul", "ol"):
            self.numbers.append(int(dict(attrs).get("start", 1)) if tag == "ol" else None)
        if tag == "li" and self.numbers[-1] is not None:
            self.text += f"{self.numbers[-1]}. "
            self.numbers[-1] += 1

    def handle_endtag(self, tag):
        self.text += "" if tag in INLINE_TAGS else " "
        if tag in ("ul", "ol"):
            self.numbers.pop()

    def handle_data(self, data):
        self.text += data


def as_shown(plain, page):
    """The plain text's words, with each list marker as Shown has it."""
    text = list(plain.text)
    items = {block.start for block in page.blocks if block.kind == "list_item"}
    for word, twin in zip(plain.words, page.words, strict=True):
        assert (word.text, word.box, word.line) == (twin.text, twin.box, twin.line)
        if twin.start in items and (found := MARKER.match(page.text, twin.start)):
            marker = found[0]
            shown = "" if marker == "-" else marker[:-1] + "."
            text[word.start : word.start + len(marker)] = [""] * len(marker)
            text[word.start] = shown + " "
    return "".join(text).split()


def random_page(rng):
    content, links = "", ""
    y = 760
    while y > 40:
        size = rng.choice([10] * 6 + [18])
        x = rng.choice([50, 50, 50, 70])
        content += f"BT {x} {y} Td "
        usual = rng.choice("RRRRBIM")
        start = rng.choice(["", "", "", "\xb7 ", f"{rng.randint(1, 3)}. "])
        for count in range(rng.choice([1, 2, 3, 6, 16])):
            piece = ("" if count else start) + rng.choice(PIECES) + rng.choice(["", " "])
            font = rng.choice([usual] * 3 + ["B", "I"])
            content += f"/{font} {size} Tf <{piece.encode('latin-1').hex()}> Tj "
        content += "ET\n"
        if rng.random() < 0.2:
            uri = rng.choice(["https://b.org/(|`*)&amp;", "javascript:go()"])
            left = x + rng.randint(0, 30)
            links += f"<</Subtype/Link/Rect[{left} {y - 2} {left + 30} {y + 9}]"
            links += f"/A<</S/URI/URI({uri})>>>>"
        y -= rng.choice([12, 12, 30]) + 2 * (size - 10)
    if rng.random() < 0.3:  # The rules of a table.
        content += "".join(f"40 {769 - 120 * row} 500 0.5 re f " for row in range(4))
        content += "".join(f"{left} 409 0.5 360 re f " for left in (40, 400, 540))
        content += "".join(f"BT /R 10 Tf 420 {y} Td (a|b) Tj ET " for y in (700, 580, 460))
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for key, name in FONTS.items()
    )
    return content, f"/Resources<</Font<<{fonts}>>>>/Annots[{links}]"


@pytest.mark.parametrize("parser", PARSERS)
def test_any_text_stays_text(write, parser):
    rng = random.Random(22)
    path = write("signs.pdf", pdfs.build([random_page(rng) for _ in range(100)]))
    plain_pages = spool.pages(path, image=False, parts=["words"])
    pages = spool.pages(path, image=False, text_format="markdown", parts=["words", "blocks"])
    tags = set()
    for plain, page in zip(plain_pages, pages, strict=True):
        shown = Shown(PARSERS[parser](page.text))
        assert shown.text.split() == as_shown(plain, page), page.text
        assert all(target.startswith(("http:", "https:", "mailto:")) for target in shown.targets)
        tags |= shown.tags
    assert INLINE_TAGS <= tags <= INLINE_TAGS | BLOCK_TAGS


def test_plain_text_is_the_same_with_blocks_and_may_leave_out_running_heads(write):
    def page(number):
        head = "BT /F 9 Tf 72 760 Td (Harbour report) Tj ET "
        lines = f"(The tide came in over the sand on day {number} and went out again.) ' " * 30
        foot = f"BT /F 9 Tf 300 30 Td ({number}) Tj ET"
        return f"{head}BT /F 11 Tf 14 TL 72 700 Td {lines}ET {foot}"

    path = write("report.pdf", pdfs.build([page(number) for number in range(1, 5)]))
    whole = [page.text for page in spool.pages(path, image=False, parts=["words"])]
    assert whole == [page.text for page in spool.pages(path, image=False, parts=["blocks"])]
    bodies = spool.pages(path, image=False, parts=["words"], no_running_heads=True)
    for number, (text, body) in enumerate(zip(whole, bodies, strict=True), 1):
        assert text == f"Harbour report\n\n{body.text}\n\n{number}"
        assert (body.words[0].start, body.words[0].line) == (0, 0)
