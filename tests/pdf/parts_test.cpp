// Fields, annotations, images and links, and selecting text.

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "pdf/fixtures.hpp"
#include "support/pdf_builder.hpp"

namespace spool::pdf {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

testing::AssertionResult is_near(const Bounds& a, const Bounds& b, double slack = 0.01) {
  if (std::abs(a.x0 - b.x0) <= slack && std::abs(a.y0 - b.y0) <= slack &&
      std::abs(a.x1 - b.x1) <= slack && std::abs(a.y1 - b.y1) <= slack) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << a.x0 << ' ' << a.y0 << ' ' << a.x1 << ' ' << a.y1;
}

class PageParts : public WithRenderer {
 protected:
  Page read(const PageRequest& request, int page = 0) {
    const Document document = open(file.bytes());
    return renderer->page(document, page, request).get();
  }
  Page read(Parts parts, int page = 0) { return read({.image = false, .parts = parts}, page); }

  /// Each as `name kind value options`.
  Texts fields(int page = 0) {
    Texts lines;
    const Page made = read(Part::fields, page);
    for (const FormField& field : made.fields()) {
      std::string line = field.name + ' ' + std::string(to_string(field.kind)) + ' ' +
                         std::visit([](const auto& value) { return shown(value); }, field.value);
      lines.push_back(field.options.empty() ? line : line + ' ' + shown(field.options));
    }
    return lines;
  }
  Texts quotes(const PageRequest& request = {.image = false, .parts = Part::annotations}) {
    Texts texts;
    const Page made = read(request);
    for (const Annotation& each : made.annotations()) texts.push_back(each.quoted);
    return texts;
  }

  /// Objects count from 3. It gives a reference, with a space after it.
  std::string widget(const std::string& keys, const std::string& rect = "10 20 110 40") {
    return file.add_object("<</Subtype/Widget/Rect[" + rect + "]" + keys + ">>") + ' ';
  }
  static std::string states(const std::string& on, const std::string& now) {
    return "/AP<</N<</Off<<>>/" + on + "<<>>>>>>/AS/" + now;
  }
  void add_page(const std::string& annotations, const std::string& content = {},
                const std::string& keys = {}) {
    file.add_page({.content = content, .keys = "/Annots[" + annotations + "]" + keys});
  }
  void add_form(const std::string& roots) {
    file.add_to_catalog("/AcroForm<</Fields[" + roots + "]>>");
  }

  test::PdfBuilder file;

 private:
  static std::string shown(bool ticked) { return ticked ? "true" : "false"; }
  static std::string shown(const std::string& text) { return '"' + text + '"'; }
  static std::string shown(const Texts& texts) {
    std::string list;
    for (const std::string& text : texts) list.append(list.empty() ? "" : "|").append(text);
    return '[' + list + ']';
  }
};

TEST_F(PageParts, TextComesInEveryEncodingButNeverAPassword) {
  const std::string stream = file.add_stream("in a\r\nstream\r");
  std::string all;
  for (const std::string& keys :
       Texts{"/T(a)/V<FEFF0141D83DDE00>", "/T(b)/V<FFFE4101>", "/T(c)/V<EFBBBFC581FF>",
             "/T(d)/V<A0E9>", "/T(e)/V<C581>", "/T(f)/V " + stream,
             "/T(g)/V<FEFF001B706C001B00410000>", "/T(h)/V 12.5/DV(no)", "/T(i)/Ff 8192/V(secret)",
             "/T(j)/RV(<?xml?><body><p>a &amp; <b>b</b></p>\\n<p>c&#13;d</p></body>)"}) {
    all += widget("/FT/Tx" + keys);
  }
  add_page(all);
  EXPECT_THAT(fields(),
              ElementsAre("a text \"Ł😀\"", "b text \"Ł\"", "c text \"Ł\uFFFD\"", "d text \"€é\"",
                          "e text \"Ł\"", "f text \"in a\nstream\n\"", "g text \"A\"",
                          "h text \"12.5\"", "i text \"\"", "j text \"a & b\nc\nd\""));
}

TEST_F(PageParts, AFieldInheritsAndComesOnceOnEachOfItsPages) {
  add_form(file.add_object("<</T(person)/FT/Tx/Ff 1/Kids[4 0 R]>>"));
  file.add_object("<</T(name)/TU(Your name)/V(Ada)/Parent 3 0 R/Kids[5 0 R 6 0 R 7 0 R]>>");
  const std::string hidden = widget("/Parent 4 0 R/F 2", "0 0 5 5");
  const std::string shown = widget("/Parent 4 0 R");
  const std::string without_parent = widget("/F 2");
  add_page(hidden + shown);
  add_page(without_parent);
  EXPECT_THAT(read(Part::fields).fields(), ElementsAre(FormField{.name = "person.name",
                                                                 .value = std::string("Ada"),
                                                                 .read_only = true,
                                                                 .box = {10, 752, 110, 772},
                                                                 .label = "Your name"}));
  EXPECT_THAT(fields(1), ElementsAre("person.name text \"Ada\""));
  EXPECT_TRUE(read(Part::fields, 1).fields().at(0).hidden);
}

TEST_F(PageParts, ARadioHasTheOptionsOfAllItsPages) {
  add_form(file.add_object(
      "<</T(size)/FT/Btn/Ff 32768/V/2/Opt[(S)(M)<FEFF0141>]/Kids[4 0 R 5 0 R 6 0 R]>>"));
  const std::string small = widget("/Parent 3 0 R" + states("0", "Off"));
  const std::string middle = widget("/Parent 3 0 R" + states("1", "Off"), "200 20 220 50");
  const std::string large = widget("/Parent 3 0 R" + states("2", "2"));
  add_page(small + middle);
  add_page(large);
  for (const int page : {0, 1}) EXPECT_THAT(fields(page), ElementsAre("size radio \"Ł\" [S|M|Ł]"));
  EXPECT_EQ(read(Part::fields).fields().at(0).box, (Bounds{10, 742, 220, 772}));
}

TEST_F(PageParts, ACheckBoxIsTickedByItsStateOrElseItsValue) {
  std::string all;
  for (const std::string& keys :
       Texts{"/T(a)/V/On" + states("On", "On"), "/T(b)/V/Off" + states("On", "Off"),
             "/T(state)" + states("On", "On"), "/T(value)/V(On)" + states("On", "Off"),
             "/T(guessed)/V/Yes" + states("On", "Yes"), "/T(no)/V/No" + states("Yes", "No"),
             "/T(bare)/V/Yes", "/T(either)" + states("Yes", "Off"),
             "/T(either)/V/No" + states("No", "No"), "/T(none)/Ff 32768" + states("A", "Off")}) {
    all += widget("/FT/Btn" + keys);
  }
  add_page(all);
  EXPECT_THAT(fields(), ElementsAre("a check_box true", "b check_box false", "state check_box true",
                                    "value check_box false", "guessed check_box true",
                                    "no check_box false", "bare check_box true",
                                    "either radio \"No\" [Yes|No]", "none radio \"\" [A]"));
}

TEST_F(PageParts, ButtonsThatAreFieldsOfTheirOwnAreOneRadio) {
  const std::string own = "/FT/Btn/Ff 32768/T(pick)";
  const std::string stale = widget(own + "/V/Off" + states("A", "A"));
  const std::string chosen = widget(own + "/V/B" + states("B", "B"));
  add_form(file.add_object("<</T(pick)/FT/Btn/Kids[" + stale + chosen + "]>>"));
  add_page(stale + chosen);
  EXPECT_THAT(fields(), ElementsAre("pick radio \"B\" [A|B]"));
}

TEST_F(PageParts, FormsThatWereJoinedKeepTheirOwnValues) {
  for (const std::string state : {"Yes", "Off"}) {
    std::string both = widget(("/FT/Btn/T(agree)/V/" + state).append(states("Yes", state)));
    both += widget(("/FT/Tx/T(who)/V(" + state).append(")"));
    add_page(both);
  }
  EXPECT_THAT(fields(0), ElementsAre("agree check_box true", "who text \"Yes\""));
  EXPECT_THAT(fields(1), ElementsAre("agree check_box false", "who text \"Off\""));
}

TEST_F(PageParts, ChoicesSignaturesAndButtons) {
  const std::string choice = "/FT/Ch/Opt[[(pl)(Poland)](gr)]";
  std::string all;
  for (const std::string& keys :
       Texts{choice + "/T(a)/V(Poland)", choice + "/T(b)/Ff 2097152/V[(gr)(pl)]",
             choice + "/T(c)/Ff 2097152", choice + "/T(d)/I[1 7 -1]", choice + "/T(e)/V(own)",
             "/FT/Sig/T(f)", "/FT/Sig/T(g)/V<</Contents<00>>>",
             "/FT/Sig/T(h)/V<</Contents<00>/Name(Ada)>>", "/FT/Btn/Ff 65536/T(i)", "/T(untyped)"}) {
    all += widget(keys);
  }
  add_page(all);
  EXPECT_THAT(
      fields(),
      ElementsAre("a choice \"pl\" [pl|gr]", "b choice [gr|pl] [pl|gr]", "c choice [] [pl|gr]",
                  "d choice \"gr\" [pl|gr]", "e choice \"own\" [pl|gr]", "f signature \"\"",
                  "g signature \"signed\"", "h signature \"Ada\"", "i button \"\""));
}

TEST_F(PageParts, ACircleOfFieldsEndsAndSharedTextIsBounded) {
  add_form(file.add_object("<</T(a)/FT/Btn/Parent 4 0 R/Kids[3 0 R 4 0 R]>>"));
  add_page(widget("/T(b)/Parent 3 0 R/Kids[3 0 R]" + states("On", "On")));
  EXPECT_THAT(fields(), ElementsAre("a.b check_box true"));

  const std::string text = file.add_stream(std::string(std::size_t{1} << 20U, 'x'));
  std::string notes;
  for (int count = 0; count < 65; ++count) notes += "<</Subtype/Caret/Contents " + text + ">>";
  add_page(notes);
  const Document document = open(file.bytes());
  EXPECT_EQ(
      error_of(renderer->page(document, 1, {.image = false, .parts = Part::annotations})).code(),
      ErrorCode::too_large);
}

TEST_F(PageParts, BoxesFollowTurnsCropsAndUnits) {
  const std::string rect = "/Rect[110 220 130 260]";
  add_page("<</Subtype/Widget/FT/Tx/T(a)" + rect + ">><</Subtype/Square" + rect +
               ">><</Subtype/Link/Dest[4 0 R/XYZ 110 220 1.5]" + rect + ">>",
           "20 0 0 40 110 220 cm BI/W 2/H 4/CS/G/BPC 8 ID 12345678 EI",
           "/Rotate 90/UserUnit 2/CropBox[100 200 300 500]");
  const Parts parts{Part::fields, Part::annotations, Part::links, Part::images};
  const auto expect_all_at = [&](const PageRequest& request, const Bounds& box) {
    const Page page = read(request);
    for (const Bounds& found : {page.fields().at(0).box, page.annotations().at(0).box,
                                page.links().at(0).box, page.images().at(0).box}) {
      EXPECT_TRUE(is_near(found, box));
    }
    const Link& link = page.links().at(0);
    EXPECT_EQ(std::tie(link.left, link.top, link.zoom), std::tuple(40, 20, 1.5));
    EXPECT_NEAR(page.images().at(0).dpi, 3.6, 0.001);
    const PageMap map(page.content().size, request);
    EXPECT_TRUE(is_near(map.to_pixels(Bounds{40, 20, 120, 60}), box));
    EXPECT_TRUE(is_near(map.to_points(box), {40, 20, 120, 60}));
  };
  expect_all_at({.image = false, .parts = parts}, {40, 20, 120, 60});
  expect_all_at({.dpi = 36, .rotate = 90, .parts = parts}, {170, 20, 190, 60});
  expect_all_at({.dpi = 36, .rotate = 180, .parts = parts}, {240, 170, 280, 190});
  expect_all_at({.dpi = 144, .region = {50, 30, 300, 300}, .parts = parts}, {30, 10, 190, 90});
  expect_all_at({.dpi = 72, .crop = {10, 10, 200, 200}, .parts = parts}, {30, 10, 110, 50});
  const Page beside = read({.image = false, .crop = {120, 0, 50, 100}, .parts = parts});
  EXPECT_TRUE(beside.fields().empty() && beside.annotations().empty() && beside.links().empty() &&
              beside.images().empty());
  EXPECT_THROW(PageMap({0, 0}, {}), std::invalid_argument);
}

TEST_F(PageParts, ImagesInFormsAreCutToTheirClipsAndFollowTheirLayers) {
  const std::string layer = file.add_object("<</Type/OCG/Name(a)>>");
  file.add_to_catalog("/OCProperties<</OCGs[" + layer + "]/D<</OFF[" + layer + "]>>>>");
  const std::string image = "72 0 0 72 0 0 cm BI/W 2/H 2/CS/G/BPC 8 ID 1234 EI";
  const std::string off = file.add_stream(image, "/Subtype/Form/BBox[0 0 99 99]/OC " + layer);
  file.add_page({.content = "/Off Do 100 0 50 792 re W n 1 0 0 1 100 92 cm /X Do",
                 .resources = "/XObject<</X " + file.add_form(image) + "/Off " + off + ">>"});
  EXPECT_THAT(read(Part::images).images(), ElementsAre(PlacedImage{{100, 628, 150, 700}, 2, 2, 2}));
}

TEST_F(PageParts, AnnotationsAreTheMarkupThatShows) {
  add_page(
      "<</Subtype/Text/Rect[10 20 30 40]/T<FEFF0141>/Contents(one\\rtwo)>><</Subtype/Popup>>"
      "<</Subtype/Link>><</Subtype/Widget>>null<</Subtype/Ink/F 2/Contents(hidden)>>"
      "<</Subtype/PolyLine/RC(<body><p>rich</p></body>)>>");
  EXPECT_THAT(read(Part::annotations).annotations(),
              ElementsAre(Annotation{"text", "one\ntwo", "Ł", {10, 752, 30, 772}},
                          Annotation{"poly_line", "rich", "", {0, 792, 0, 792}}));
  EXPECT_EQ(quotes({.image = false, .hidden_text = true, .parts = Part::annotations}).size(), 3U);
}

// Each letter is 6 points wide.
std::string in_courier(const std::string& lines, int x = 100) {
  return "BT/C 10 Tf 12 TL " + std::to_string(x) + " 712 Td" + lines + " ET ";
}
const std::string courier = "/C<</Type/Font/Subtype/Type1/BaseFont/Courier>>";

TEST_F(PageParts, AMarkQuotesItsTextAcrossLines) {
  const auto mark = [](const std::string& kind, const std::string& quads) {
    return "<</Subtype/" + kind + "/Rect[100 686 118 696]/QuadPoints[" + quads + "]>>";
  };
  file.add_page({.content = in_courier("(one *two* three)'(four five six)'") +
                            "BT/C 10 Tf .6 .8 -.8 .6 300 300 Tm(slanted)Tj 0 -12 Td(under)Tj ET",
                 .keys = "/Rotate 270/Annots[" +
                         mark("Highlight",
                              "100 696 124 696 100 686 124 686 "
                              "124 708 190 708 124 698 190 698") +
                         mark("StrikeOut", "130 686 148 686 148 696 130 696") +
                         mark("Underline", "100 699.5 118 699.5 100 698.5 118 698.5") +
                         mark("Squiggly", "") + mark("Square", "") +
                         mark("Highlight", "293.6 304.8 318.8 338.4 301.6 298.8 326.8 332.4") + "]",
                 .fonts = courier});
  const Texts expected{"*two* three four", "fiv", "one", "fou", "", "slanted"};
  EXPECT_EQ(quotes(), expected);
  EXPECT_EQ(quotes({.rotate = 90, .text_format = TextFormat::markdown, .parts = Part::annotations}),
            expected);
  EXPECT_FALSE(read(Part::annotations).content().text);
}

TEST_F(PageParts, LinksAndOutlineEntriesKeepWhereTheyLead) {
  const Texts targets{"/Dest[4 0 R/XYZ 72 700 null]",
                      "/Dest[4 0 R/FitH 692]",
                      "/A<</S/GoTo/D[4 0 R/FitR 10 20 30 40]>>",
                      "/Dest[4 0 R/XYZ null 9999 2]",
                      "/A<</S/URI/URI(a:b)>>",
                      "/A<</S/GoToR/F<</F(x)/UF<FEFF0141>>>/D[0/Fit]>>",
                      "/A<</S/Named/N/LastPage>>",
                      "/A<</S/Named/N/Print>>",
                      "/A<</S/JavaScript/JS()>>"};
  add_page("");
  std::string links = "<</Subtype/Link/Rect[0 0 9 9]/F 2/Dest[4 0 R/Fit]>>";
  file.add_to_catalog("/Outlines<</First 5 0 R>>");
  file.add_object("<</Title(all)/First 6 0 R>>");
  for (std::size_t at = 0; at < targets.size(); ++at) {
    links += "<</Subtype/Link/Rect[0 0 9 9]" + targets[at] + ">>";
    const std::string next = "/Next " + std::to_string(at + 7) + " 0 R";
    file.add_object("<</Title(a)" + targets[at] + (at + 1 < targets.size() ? next : "") + ">>");
  }
  add_page(links);
  const Bounds box{0, 783, 9, 792};
  const std::vector<Link> expected{
      {.box = box, .page = 0, .left = 72, .top = 92},
      {.box = box, .page = 0, .top = 100},
      {.box = box, .page = 0, .left = 10, .top = 752},
      {.box = box, .page = 0, .top = 0, .zoom = 2},
      {.box = box, .uri = "a:b", .kind = LinkKind::uri},
      {.box = box, .kind = LinkKind::file, .target = "Ł"},
      {.box = box, .page = 1, .kind = LinkKind::named, .target = "LastPage"},
      {.box = box, .kind = LinkKind::named, .target = "Print"}};
  EXPECT_EQ(read(Part::links, 1).links(), expected);

  const Document document = open(file.bytes(), {.outline = true});
  EXPECT_EQ(renderer->page_info(document, 1).get().links.size(), 6U);
  std::vector<Link> entries;
  for (const OutlineEntry& to : document.outline().entries.at(0).children) {
    if (to.kind)
      entries.push_back({box, to.page, to.uri, *to.kind, to.left, to.top, to.zoom, to.target});
  }
  EXPECT_EQ(entries, expected);
}

TEST_F(PageParts, APointerSelectsTextWhicheverWayThePageIsTurned) {
  file.add_page(
      {.content = in_courier("(one two three)'(four)'(five six seven)'"), .fonts = courier});
  for (const int rotate : {0, 90, 180, 270}) {
    const PageRequest request{.dpi = 144, .rotate = rotate, .parts = Part::characters};
    const Page page = read(request);
    const PageMap map(page.content().size, request);
    const auto place = [&](double x, double y) {
      const Point pixel = map.to_pixels(Point{x, y});
      return place_at(page, pixel.x, pixel.y);
    };
    EXPECT_EQ(text_between(page, place(175, 101), place(125, 89)), "two three\nfour") << rotate;
    EXPECT_EQ(place(128, 89), 5) << rotate;
    EXPECT_EQ(place(0, 0), 0) << rotate;
    const std::vector<Bounds> boxes = boxes_between(page, 4, 16);
    ASSERT_EQ(boxes.size(), 2U) << rotate;
    EXPECT_TRUE(is_near(map.to_points(boxes[0]), {124, 84, 178, 94}, 1)) << rotate;
    EXPECT_TRUE(is_near(map.to_points(boxes[1]), {100, 96, 112, 106}, 1)) << rotate;
  }
}

TEST(Selection, FollowsRightToLeftTextAndLinesThatTheTextJoins) {
  const PageContent page{.text = "אב\nxy",
                         .characters = std::vector<Character>{{"א", {20, 0, 30, 10}, 0},
                                                              {"ב", {10, 0, 20, 10}, 1},
                                                              {"x", {90, 20, 99, 30}, 3},
                                                              {"y", {10, 32, 19, 42}, 4}}};
  EXPECT_EQ(place_at(page, 28, 5), 0);
  EXPECT_EQ(place_at(page, 12, 5), 2);
  EXPECT_EQ(character_at(page, 12, 5)->text, "ב");
  EXPECT_EQ(character_at(page, 35, 5), nullptr);
  EXPECT_EQ(character_at(page, 35, 5, 5)->text, "א");
  EXPECT_EQ(text_between(page, -5, 1), "א");
  EXPECT_EQ(boxes_between(page, std::numeric_limits<int>::max(), 1),
            (std::vector<Bounds>{{10, 0, 20, 10}, {90, 20, 99, 30}, {10, 32, 19, 42}}));
  EXPECT_EQ(place_at(PageContent(), 1, 1), 0);
}

}  // namespace
}  // namespace spool::pdf
