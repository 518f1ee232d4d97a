"""Fields, links, finding and selecting."""

import pickle
import shutil

import pdfs
import pytest
from support import SAMPLE, examples

import spool

EXAMPLES = examples("docs/pdf/forms.md")


def filled(name, ticked, chosen):
    widget = "/Annots[<</Subtype/Widget/Rect[9 9 99 99]{}>>]".format
    fields = [
        f"/FT/Tx/T(name)/V({name})",
        f"/FT/Btn/T(agrees)/V/{'Yes' if ticked else 'Off'}",
        f"/FT/Ch/Ff 2097152/T(days)/Opt[(Mon)(Tue)]/V[{chosen}]",
    ]
    return pdfs.build([("", widget(keys)) for keys in fields])


def test_a_folder_of_forms_is_one_table(write):
    write("forms/a.pdf", filled("Ada", True, "(Mon)(Tue)"))
    write("forms/b.pdf", filled("Ren\xe9e", False, ""))
    code, names = EXAMPLES["A folder of forms as one table"], {}
    exec(code, names)
    assert len(code.splitlines()) == 5
    assert names["table"].to_dict("index") == {
        "forms/a.pdf": {"name": "Ada", "agrees": True, "days": ["Mon", "Tue"]},
        "forms/b.pdf": {"name": "Renée", "agrees": False, "days": []},
    }


def test_the_property_has_only_links_with_a_page_or_a_uri():
    link = "<</Subtype/Link/Rect[0 0 9 9]/A<<{}>>>>".format
    links = link("/S/GoToR/F(b.pdf)") + link("/S/GoTo/D[10 0 R/XYZ 72 700 2]")
    page = spool.open(pdfs.build([("", f"/Annots[{links}]")]))[0]
    other, own = page.links()
    assert (other.kind, other.target, other.page) == ("file", "b.pdf", None)
    assert (own.kind, own.page, own.left, own.top, own.zoom) == ("page", 1, 72, 92, 2)
    assert page.links == [own]


def test_find_gives_the_matches_of_all_pages():
    document = spool.open(pdfs.numbered(120))
    matches = document.find("PAGE 11")
    assert [match.page for match in matches] == [11, *range(110, 120)]
    assert (matches[0].text, matches[0].start, matches[0].end) == ("Page 11", 0, 7)
    assert document[109].text(crop=matches[1].boxes[0]).strip() == "Page 11"
    assert pickle.loads(pickle.dumps(matches)) == matches
    assert [match.page for match in document.find(["page 120", "page 99"])] == [99, 120]
    assert document.find("absent") == []
    with pytest.raises(ValueError, match="find"):
        document.find(" ")


def test_the_selection_example():
    shutil.copy(SAMPLE, "report.pdf")
    names = {}
    exec(EXAMPLES["Selecting text"], names)
    assert names["selected"] == names["page"].text.strip()
    assert len(names["line_boxes"]) > 1


@pytest.mark.parametrize(
    "keywords",
    [
        dict(image=False),
        dict(dpi=100, rotate=90, crop=(600, 50, 190, 400)),
        dict(width=900, height=300, stretch=True, rotate=180),
        dict(dpi=144, region=(100, 90, 900, 300)),
    ],
    ids=str,
)
def test_a_point_leads_to_its_character_also_after_pickling(keywords):
    source = spool.open(pdfs.build([pdfs.say("one two three")]))[0]
    x0, y0, x1, y1 = source.characters()[4].box
    point = (x0 * 0.2 + x1 * 0.8, (y0 + y1) / 2)
    made = source.render(parts="characters", **keywords)
    assert made.character_at(-50, -50) is None
    for page in made, pickle.loads(pickle.dumps(made)):
        pixel = page.to_pixels(*point)
        assert page.to_points(*pixel) == pytest.approx(point)
        assert page.character_at(*pixel).text == "w"
        assert page.place_at(*pixel) == 6
        (box,) = page.boxes_between(4, 7)
        assert source.text(crop=box).strip() == "two"
    with pytest.raises(ValueError, match="characters"):
        source.render(**keywords).place_at(0, 0)


def test_a_stretched_picture_has_two_resolutions():
    page = spool.open(pdfs.numbered(1))[0].render(width=612, height=396, stretch=True)
    assert page.to_pil().info["dpi"] == (72, 36)
