// Tagged pages: what the structure tree says, and where it is not believed.

#include <gmock/gmock.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <random>
#include <sstream>

#include "worker/text/open_page.hpp"

namespace spool::test {
namespace {

using testing::ElementsAre;
using Strings = std::vector<std::string>;

/// Text in 10 pt, `y` from the top. It has no mark if `id` is negative.
std::string marked(int id, int x, int y, const std::string& text, int size = 10) {
  std::ostringstream out;
  if (id >= 0) out << "/P<</MCID " << id << ">>BDC ";
  out << "BT /F " << size << " Tf " << x << ' ' << 792 - y << " Td (" << text << ") Tj ET ";
  return out.str() + (id >= 0 ? "EMC\n" : "\n");
}

/// Lines under each other, with ids from 0.
std::string marked_lines(const Strings& lines, int pitch = 12) {
  std::string content;
  int id = 0;
  for (const std::string& line : lines) {
    content += marked(id, 72, 200 + pitch * id, line);
    ++id;
  }
  return content;
}

struct TaggedPdf {
  /// Such as "H1( 0 ) P( 1 2 )". A number is an MCID, "w" the widget, and more keys may follow a
  /// type.
  std::string tree{};
  std::string content{};
  std::string root_keys{};
  std::string page_keys{};
  std::string widget{};
  bool in_form = false;
  bool parent_tree = true;

  std::string bytes() const {
    PdfBuilder pdf;
    const std::string annotation = pdf.add_object(
        "<</Subtype/Widget/FT/Tx/T(a)/F 4/DA(/Helv 10 Tf 0 g)/StructParent 1" + widget + ">>");
    const std::string form =
        pdf.add_stream(content,
                       "/Subtype/Form/BBox[0 0 612 792]/StructParents 0/Resources<</Font<</F<<"
                       "/Type/Font/Subtype/Type1/BaseFont/Helvetica>>/B<</Type/Font/Subtype/Type1"
                       "/BaseFont/Helvetica-Bold>>>>>>");
    const std::string page =
        pdf.add_page({.content = in_form ? "/X Do" : content,
                      .keys = page_keys + (in_form ? "" : "/StructParents 0") +
                              (widget.empty() ? "" : "/Annots[" + annotation + "]"),
                      .resources = "/XObject<</X " + form + ">>"});
    const int root = std::stoi(pdf.add_object("null")) + 1;
    const auto reference = [&](std::size_t at) {
      return std::to_string(root + static_cast<int>(at)) + " 0 R ";
    };
    Strings elements{"/Type/StructTreeRoot" + root_keys + "/K["};
    std::vector<std::size_t> open{0};
    Strings owners;
    std::string field = "null";
    std::istringstream words(tree);
    for (std::string word; words >> word;) {
      std::string& kids = elements[open.back()];
      if (word == ")") {
        open.pop_back();
      } else if (word.ends_with('(')) {
        word.pop_back();
        std::ranges::replace(word, '=', ' ');
        kids += reference(elements.size());
        elements.push_back("/Pg " + page);
        elements.back()
            .append("/P ")
            .append(reference(open.back()))
            .append("/S/")
            .append(word)
            .append("/K[");
        open.push_back(elements.size() - 1);
      } else if (word == "w") {
        kids.append("<</Type/OBJR/Obj ").append(annotation).append(">>");
        field = reference(open.back());
      } else if (word == "loop") {
        kids += reference(open.back()) + reference(1);
      } else {
        if (in_form) kids.append("<</Type/MCR/Stm ").append(form).append("/MCID ");
        kids.append(word).append(in_form ? ">>" : " ");
        owners.resize(std::max<std::size_t>(owners.size(), std::stoul(word) + 1), "null ");
        owners[std::stoul(word)] = reference(open.back());
      }
    }
    for (std::string& element : elements) element += "]";
    if (parent_tree) {
      elements[0] += "/ParentTree<</Nums[0[";
      for (const std::string& owner : owners) elements[0] += owner;
      elements[0] += "] 1 " + field + "]>>";
    }
    for (const std::string& element : elements) pdf.add_object("<<" + element + ">>");
    pdf.add_to_catalog("/StructTreeRoot " + reference(0));
    return pdf.bytes();
  }

  PageText read() const { return OpenPage(bytes()).read({.wanted = {.blocks = true}}); }

  /// Each as its kind, level and text. A table has its cells, with * for a head and any spans.
  Strings blocks() const {
    Strings found;
    for (const pdf::Block& block : read().blocks) {
      std::ostringstream out;
      out << names(block.kind).at(static_cast<std::size_t>(block.kind));
      if (block.level) out << *block.level;
      if (block.cells.empty()) out << ' ' << block.text;
      for (const pdf::Cell& cell : block.cells) {
        out << (cell.column == 0 ? " /" : "|") << (cell.head ? "*" : "") << cell.text;
        if (cell.row_span * cell.column_span > 1) out << cell.row_span << 'x' << cell.column_span;
      }
      std::ranges::replace(found.emplace_back(out.str()), '\n', ' ');
    }
    return found;
  }

  /// The same on turned pages, in a form, and with no parent tree.
  void expect(const Strings& expected) const {
    for (const char* turn : {"0", "90", "180", "270"}) {
      TaggedPdf other = *this;
      other.page_keys += std::string("/Rotate ") + turn;
      other.in_form = turn[0] == '9';
      other.parent_tree = turn[0] != '1';
      EXPECT_EQ(other.blocks(), expected) << turn;
    }
  }
};

TEST(TaggedPage, ABoldFirstRowIsAHeadAndACentredTitleSpansItsRow) {
  TaggedPdf pdf{
      .tree = "Table( TR( TD( 0 ) TD( 1 ) TD( 2 ) ) TR( TD( 3 ) ) TR( TD( 4 ) TD( 5 ) TD( 6 ) ) )",
      .content = marked(0, 72, 200, "Part") + marked(1, 150, 200, "Use") +
                 marked(2, 400, 200, "Mass") + marked(3, 225, 215, "ENGINE") +
                 marked(4, 72, 230, "Rod") + marked(5, 150, 230, "Link") +
                 marked(6, 400, 230, "12")};
  pdf.expect({"table /Part|Use|Mass /ENGINE1x3 /Rod|Link|12"});
  for (int cell = 0; cell < 3; ++cell) pdf.content.replace(pdf.content.find("/F "), 2, "/B");
  pdf.in_form = true;
  EXPECT_THAT(pdf.blocks(), ElementsAre("table /*Part|*Use|*Mass /ENGINE1x3 /Rod|Link|12"));
}

TEST(TaggedPage, AnOrderThatReturnsToAColumnIsNotFollowed) {
  const std::string text = " line is long enough to be one of prose.";
  TaggedPdf{.tree = "P( 0 ) P( 1 ) P( 2 )",
            .content = marked(2, 72, 200, "Top" + text) + marked(0, 72, 300, "Low" + text) +
                       marked(1, 350, 400, "End")}
      .expect({"paragraph Top" + text, "paragraph Low" + text, "paragraph End"});
}

TEST(TaggedPage, BoxesOfTextThatAreTaggedAsFiguresAreReadByPlace) {
  const std::string text = " line is long enough to be one of prose.";
  TaggedPdf{.tree = "Figure( 0 ) Figure( 1 ) P( 2 ) Figure( 3 )",
            .content = marked(0, 72, 200, "Top" + text) + marked(3, 72, 240, "Next" + text) +
                       marked(2, 72, 280, "Then") + marked(1, 72, 320, "Low" + text)}
      .expect({"paragraph Top" + text, "paragraph Next" + text, "paragraph Then",
               "paragraph Low" + text});
}

TEST(TaggedPage, KindsComeFromTheTreeWhereAllTypeIsAlike) {
  TaggedPdf{.tree =
                "Document( Chapter( 0 ) P( 1 ) P( 2 ) Sect( Sect( H( 3 ) Code( 4 ) Code( 5 ) ) ) "
                "Caption( P( 6 ) ) Note( 7 ) Odd( 8 ) )",
            .content = marked_lines({"Tides", "The sea rises.", "It falls.", "Sums", "a = 1",
                                     "b = 2", "A harbour", "See below.", "The end."}),
            .root_keys = "/RoleMap<</Chapter/Top/Top/H1/Odd/Even/Even/Odd>>"}
      .expect({"heading1 Tides", "paragraph The sea rises.", "paragraph It falls.", "heading2 Sums",
               "code a = 1 b = 2", "caption A harbour", "footnote See below.",
               "paragraph The end."});
}

TEST(TaggedPage, LargePlainTypeIsAHeadingOnlyIfTheTreeMarksNone) {
  const std::string prose =
      "The sea rises twice a day, and then it falls again as far as it has risen.";
  const std::string content = marked(0, 72, 150, "Tides") + marked(1, 72, 200, "Spring tides", 20) +
                              marked(2, 72, 230, prose) + marked(2, 72, 242, prose) +
                              marked(2, 72, 254, prose);
  EXPECT_EQ((TaggedPdf{"H1( 0 ) P( 1 ) P( 2 )", content}.blocks().at(1)), "paragraph Spring tides");
  EXPECT_EQ((TaggedPdf{"P( 0 ) P( 1 ) P( 2 )", content}.blocks().at(1)), "heading1 Spring tides");
}

TEST(TaggedPage, SmallPrintMayLieUnderANote) {
  const std::string prose = "The sea rises twice a day, and falls again as far as it has risen.";
  const std::string content = marked_lines({prose, prose, prose}) +
                              marked(3, 72, 640, "1 See the tables.", 8) +
                              marked(4, 72, 652, "All times are local.", 8);
  EXPECT_EQ((TaggedPdf{"P( 0 1 2 ) Note( 3 ) P( 4 )", content}.blocks().back()),
            "paragraph All times are local.");
}

TEST(TaggedPage, ListsNestAndAHeadingKeepsItsNumber) {
  TaggedPdf{.tree =
                "L( LI( Lbl( 0 ) LBody( H1( 1 ) ) ) ) L( LI( LBody( P( 2 ) L( LI( 3 ) ) ) ) "
                "L( LI( 4 ) ) LI( 5 ) )",
            .content = marked(0, 72, 200, "1") + marked(1, 90, 200, "Boats") +
                       marked(2, 72, 212, "Sail") + marked(3, 72, 224, "Sloop") +
                       marked(4, 72, 236, "Ketch") + marked(5, 72, 248, "Steam")}
      .expect({"heading1 1 Boats", "list_item1 Sail", "list_item2 Sloop", "list_item2 Ketch",
               "list_item1 Steam"});
}

const std::string harbour_cells = marked(0, 72, 200, "Port") + marked(1, 185, 200, "Tide") +
                                  marked(2, 150, 212, "low") + marked(3, 220, 212, "high") +
                                  marked(4, 72, 224, "Hull") + marked(5, 220, 224, "7");

TEST(TaggedPage, ATableHasItsSpansHeadsAndEmptyCells) {
  TaggedPdf{
      .tree =
          "Table( THead( TR( TD/A<</RowSpan=2>>( 0 ) TD/C/Wide( 1 ) ) TR( TD( 2 ) TD( 3 ) ) ) "
          "TR( TH( P( 4 ) ) TD( ) TD( 5 ) ) )",
      .content = harbour_cells,
      .root_keys = "/ClassMap<</Wide<</O/Table/ColSpan 2>>>>"}
      .expect({"table /*Port2x1|*Tide1x2|*low|*high /*Hull||7"});
}

TEST(TaggedPage, RowsThatLackCellsArePlacedByTheirText) {
  TaggedPdf{.tree = "Table( TR( TD( 0 ) TD( 1 ) TD( 2 ) ) TR( TD( 3 ) TD( 4 ) ) TR( TD( 5 ) ) )",
            .content = marked(0, 72, 200, "Port") + marked(1, 150, 200, "low") +
                       marked(2, 220, 200, "high") + marked(3, 72, 212, "Hull") +
                       marked(4, 220, 212, "7") + marked(-1, 150, 212, "3") +
                       marked(5, 150, 224, "none was measured")}
      .expect({"table /Port|low|high /Hull|3|7 /|none was measured1x2"});
}

TEST(TaggedPage, ATableThatLaysOutThePageIsNone) {
  TaggedPdf{.tree = "Table( TR( TD( H1( 0 ) P( 1 ) ) TD( H1( 2 ) P( 3 ) ) TD( ) ) )",
            .content = marked(0, 72, 200, "East") + marked(1, 72, 212, "It is dry.") +
                       marked(2, 320, 260, "West") + marked(3, 320, 272, "It is wet.")}
      .expect({"heading1 East", "paragraph It is dry.", "heading1 West", "paragraph It is wet."});
}

TEST(TaggedPage, CellsThatAreListedOutOfOrderAreReadAsTheyLie) {
  std::string content;
  for (int id = 0; id < 9; ++id)
    content += marked(id, 72 + id % 3 * 70, 200 + id / 3 * 12, std::to_string(id));
  std::string text =
      TaggedPdf{
          "Table( TR( TD( 0 ) TD( 1 ) TD( 2 ) ) TR( TD( 3 ) TD( 5 ) TD( 4 ) ) "
          "TR( TD( 6 ) TD( 7 ) TD( 8 ) ) )",
          content}
          .read()
          .text;
  std::erase_if(text, [](char c) { return c <= ' '; });
  EXPECT_EQ(text, "012345678");
}

TEST(TaggedPage, UntaggedNumbersStayInTheLinesOfAParagraph) {
  const std::string content = marked(-1, 60, 200, "1") + marked(0, 70, 200, "It begins") +
                              marked(-1, 60, 212, "2") + marked(1, 70, 212, "and ends.");
  EXPECT_EQ((TaggedPdf{"P( 0 1 )", content}.read().text), "1 It begins\n2 and ends.");
  const std::string drawn_last = marked(0, 70, 200, "It begins") + marked(0, 70, 212, "and then") +
                                 marked(0, 70, 224, "it ends.") + marked(-1, 50, 200, "x");
  EXPECT_EQ((TaggedPdf{"P( 0 )", drawn_last}.read().text), "x It begins\nand then\nit ends.");
}

TEST(TaggedPage, LineNumbersThatAreTaggedAsProseStayWithTheirLines) {
  const std::string content = marked(0, 50, 200, "1") + marked(1, 72, 200, "It begins") +
                              marked(0, 50, 212, "2") + marked(1, 72, 212, "and ends.");
  EXPECT_EQ((TaggedPdf{"P( 0 1 )", content}.read().text), "1 It begins\n2 and ends.");
}

TEST(TaggedPage, AHeadingDoesNotReachToTheFootOfThePage) {
  const std::string content = marked(0, 72, 100, "Tides") + marked(1, 72, 500, "Printed in Hull.") +
                              marked(2, 72, 130, "It begins.");
  TaggedPdf{"H1( 0 1 ) P( 2 )", content}.expect(
      {"heading1 Tides", "paragraph It begins.", "paragraph Printed in Hull."});
}

TEST(TaggedPage, TheOrderIsTheTreesUnlessItGoesBackUpAColumn) {
  const std::string beside = marked(0, 72, 200, "An aside.") + marked(1, 300, 200, "It begins") +
                             marked(1, 300, 212, "here.") + marked(2, 300, 240, "It ends.");
  EXPECT_EQ((TaggedPdf{"P( 1 ) P( 2 ) P( 0 )", beside}.read().text),
            "It begins\nhere.\n\nIt ends.\n\nAn aside.");
  TaggedPdf{"P( 2 ) H1( 0 ) P( 1 )", marked_lines({"Tides", "It begins.", "It ends."})}.expect(
      {"heading1 Tides", "paragraph It begins.", "paragraph It ends."});
}

TEST(TaggedPage, AParagraphForEachLineIsNotBelieved) {
  const Strings lines{"The sea rises twice a day and then it", "falls again just as far as it has",
                      "risen."};
  TaggedPdf{"P( 0 ) P( 1 ) P( 2 )", marked_lines(lines)}.expect(
      {"paragraph " + lines[0] + ' ' + lines[1] + ' ' + lines[2]});
}

TEST(TaggedPage, ArtifactsInTheMarginsRunAndOtherLeftoversKeepTheirPlace) {
  const auto artifact = [](int y, const std::string& text) {
    return "/Artifact<</Type/Pagination>>BDC " + marked(-1, 72, y, text) + "EMC ";
  };
  TaggedPdf{.tree = "H1( 0 ) P( 1 ) Figure( 2 ) P( 3 )",
            .content = artifact(690, "Almanac") + marked(0, 72, 200, "Tides") +
                       marked(1, 72, 220, "It is") + marked(-1, 100, 220, "late.") +
                       marked(-1, 72, 260, "Nobody tagged this.") +
                       "/P<</MCID 2>>BDC 72 400 m 200 400 l 90 480 l f EMC " +
                       marked(3, 72, 450, "It ends.") + artifact(110, "Coasts")}
      .expect({"header Coasts", "heading1 Tides", "paragraph It is late.",
               "paragraph Nobody tagged this.", "figure ", "paragraph It ends.", "footer Almanac"});
}

TEST(TaggedPage, AFieldsValueFollowsItsLabelOrFillsItsCell) {
  const std::string widget = "/V(Ada)/Rect[150 564 210 578]";
  const std::string content =
      marked(0, 72, 200, "Rank") + marked(1, 150, 200, "Mate") + marked(2, 72, 224, "Name");
  EXPECT_EQ((TaggedPdf{.tree = "Form( w ) P( 0 1 ) P( 2 )", .content = content, .widget = widget}
                 .read()
                 .text),
            "Rank Mate\n\nName Ada");
  EXPECT_THAT((TaggedPdf{.tree = "Table( TR( TD( 0 ) TD( 1 ) ) TR( TD( 2 ) TD( Form( w ) ) ) )",
                         .content = content,
                         .widget = widget}
                   .blocks()),
              ElementsAre("table /Rank|Mate /Name|Ada"));
}

TEST(TaggedPage, LoopsAndDepthLoseNothing) {
  const std::string content = marked_lines({"Tides", "It ends."}, 40);
  EXPECT_THAT((TaggedPdf{"Sect( H1( 0 loop ) loop P( 1 ) )", content}.blocks()),
              ElementsAre("heading1 Tides", "paragraph It ends."));
  std::string deep = "H1( 0 ) ";
  for (int depth = 0; depth < 20'000; ++depth) deep += "Div( ";
  EXPECT_EQ((TaggedPdf{deep + "1", content}.read().text), "Tides\n\nIt ends.");
}

TEST(TaggedPage, AnyTreeGivesEachWordOnceAndEachSlotOneCell) {
  const Strings types{"P",
                      "H1",
                      "L",
                      "LI",
                      "Lbl",
                      "Table( TR( TD",
                      "TR( TD",
                      "TD",
                      "TH/A<</RowSpan=3>>",
                      "TD/A<</ColSpan=2>>",
                      "Figure",
                      "Note",
                      "Caption",
                      "Code",
                      "Div",
                      "Footer"};
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 chance(seed);
    TaggedPdf pdf;
    Strings expected;
    std::ptrdiff_t depth = 0;
    for (int id = 0; id < 24; ++id) {
      expected.push_back("w" + std::to_string(100 + id));
      const int place = chance() % 8 == 0 ? id + 48 : id;
      pdf.content += marked(id, 72 + place % 4 * (seed % 2 == 0 ? 28 : 90), 100 + place / 4 * 14,
                            expected.back(), seed % 5 == 0 && id % 3 == 0 ? 8 : 10);
      std::string type = types[chance() % types.size()];
      if (seed % 3 == 0) {
        type = std::string(id == 0 ? "Table( " : "") + (id % 4 == 0 ? "TR( " : "") +
               types[7 + chance() % 9 / 7 * (1 + chance() % 2)];
      }
      pdf.tree.append(type).append("( ").append(chance() % 6 == 0 ? "" : std::to_string(id));
      depth += std::ranges::count(type, '(') + 1;
      for (auto ends = seed % 3 == 0 ? 1U + (id % 4 == 3) : chance() % 3; ends > 0 && depth > 0;
           --ends, --depth) {
        pdf.tree += " )";
      }
      pdf.tree += ' ';
    }
    const PageText read = pdf.read();
    std::istringstream text(read.text);
    Strings words{std::istream_iterator<std::string>(text), {}};
    std::ranges::sort(words);
    ASSERT_EQ(words, expected) << pdf.tree;
    for (const pdf::Block& block : read.blocks) {
      std::map<std::pair<int, int>, int> slots;
      for (const pdf::Cell& cell : block.cells) {
        for (int at = 0; at < cell.row_span * cell.column_span; ++at) {
          ASSERT_EQ(
              (++slots[{cell.row + at / cell.column_span, cell.column + at % cell.column_span}]), 1)
              << pdf.tree;
        }
      }
      if (slots.empty()) continue;
      const auto [row, column] = slots.rbegin()->first;
      ASSERT_EQ(std::ssize(slots), (row + 1) * (column + 1)) << pdf.tree;
    }
  }
}

}  // namespace
}  // namespace spool::test
