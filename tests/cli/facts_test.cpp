// Words and their boxes, the facts of a page, --only, and what spool info finds.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "cli/picture.hpp"
#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

using Edges = std::array<double, 4>;

Edges box_at(const JsonLine& line, const std::string& path) {
  Edges box{};
  for (std::size_t i = 0; i < box.size(); ++i)
    box[i] = std::stod(line.at(path + "/box/" + std::to_string(i)));
  return box;
}

Edges ink_of(const Picture& picture) {
  Edges ink{1e9, 1e9, 0, 0};
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      if (picture.at(x, y) >> 24U >= 128) continue;
      ink = {std::min<double>(ink[0], x), std::min<double>(ink[1], y), std::max(ink[2], x + 1.0),
             std::max(ink[3], y + 1.0)};
    }
  }
  return ink;
}

/// Page 1 has text, page 2 is a scan with a stamped header, and page 3 is blank.
std::string with_a_scan(const std::string& pixels, int width, int height) {
  PdfBuilder pdf;
  const std::string image =
      pdf.add_stream(pixels, "/Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 8/Width " +
                                 std::to_string(width) + "/Height " + std::to_string(height));
  pdf.add_page({.content = show_text("Born digital")});
  pdf.add_page({.content = "q 612 0 0 792 0 0 cm /I Do Q " +
                           show_text("Filed 4 May, exhibit number 17", 72, 760),
                .resources = "/XObject<</I " + image + ">>"});
  pdf.add_page({});
  return pdf.bytes();
}

class Facts : public CommandTest {
 protected:
  Facts() { put("a.pdf", with_a_scan(std::string(std::size_t{612} * 792, '\xEE'), 612, 792)); }
};

TEST_F(Facts, BoxesLieOnTheInkHoweverThePageIsTurnedCutAndSized) {
  PdfBuilder pdf;
  for (const char* keys : {"", "/Rotate 90/CropBox[30 50 370 350]", "/Rotate 180",
                           "/Rotate 270/CropBox[60 20 340 380]", "/MediaBox[-20.5 30 390 410.3]"}) {
    pdf.add_page(
        {.content = show_text("Hippy", 150, 180), .width = 400, .height = 400, .keys = keys});
  }
  // Sideways, and in a form that is scaled.
  pdf.add_page({.content = "0 0.75 -0.75 0 200 150 cm /X Do",
                .width = 400,
                .height = 400,
                .resources = "/XObject<</X " + pdf.add_form(show_text("Hippy", 20, 20)) + ">>"});
  put("word.pdf", pdf.bytes());
  for (const std::string flags :
       {"", "-r 53", "--width 333", "--height 411 --rotate 90", "--width 300 --height 200",
        "-r 600 --max-side 500 --rotate 180", "--box media --rotate 270", "--crop 40.5,60,230,220",
        "--crop 50,40,900,900 --rotate 90 --width 450", "-r 144 --region 90,70,500,520"}) {
    SCOPED_TRACE(flags);
    const auto lines = succeed("spool render word.pdf -o out --words --json " + flags).json();
    ASSERT_EQ(lines.size(), 6U);
    for (const JsonLine& line : lines) {
      SCOPED_TRACE(line.at("page"));
      ASSERT_EQ(line.at("words/0/text"), "Hippy");
      const Edges box = box_at(line, "words/0");
      const Edges ink = ink_of(read_pictures(folder / line.at("output")).at(0));
      // A box has the height of the line, and so may reach a few points past the ink.
      const double slack = 7 * std::stod(line.at("dpi")) / 72;
      for (std::size_t side = 0; side < 4; ++side) {
        const double margin = side < 2 ? ink[side] - box[side] : box[side] - ink[side];
        EXPECT_GE(margin, -1.5) << side;
        EXPECT_LE(margin, slack) << side;
      }
    }
  }
  EXPECT_THAT(files("out"), Each(testing::EndsWith(".png")));

  // A point is a pixel at 72 dpi, but for the rounding of the page's size.
  const auto points = succeed("spool text word.pdf --words --json").json();
  for (const JsonLine& line : succeed("spool render word.pdf -o out -r 72 --words --json").json()) {
    EXPECT_THAT(box_at(points.at(std::stoul(line.at("page")) - 1), "words/0"),
                testing::Pointwise(testing::DoubleNear(1), box_at(line, "words/0")));
  }
}

TEST_F(Facts, ACropBoundsTheTextAndItsBoxesStayInPointsOfThePage) {
  put("two.pdf", make_pdf({{show_text("top") + show_text("low", 300, 100)}}));
  const JsonLine line =
      succeed("spool text two.pdf --crop 200,400,400,392 --words --json").json().at(0);
  EXPECT_EQ(line.at("text"), "low");
  EXPECT_NEAR(box_at(line, "words/0")[0], 300, 2);
  EXPECT_NEAR(box_at(line, "words/0")[3], 692, 7);
  EXPECT_EQ(succeed("spool text two.pdf --region 0,0,612,100").out, "top\f");
  EXPECT_THAT(succeed("spool render two.pdf -o o --crop 0,0,288,144 --text --json")
                  .fields({"width", "height"}),
              ElementsAre("600 300"));
  EXPECT_EQ(read("o/two-1.txt"), "top");
  EXPECT_THAT(run("spool text two.pdf --crop 700,0,9,9"),
              Exits(1, "the crop lies outside the page"));
  EXPECT_THAT(run("spool render two.pdf -o o --region 9000,0,9,9 --only needs-ocr"),
              Exits(1, "the region lies outside the page"));
}

TEST_F(Facts, ContentOrderIsTheFilesOwn) {
  put("two.pdf", make_pdf({{show_text("low", 72, 100) + show_text("top")}}));
  EXPECT_EQ(succeed("spool text two.pdf").out, "top\n\nlow\f");
  EXPECT_EQ(succeed("spool text two.pdf --order content").out, "low\n\ntop\f");
}

TEST_F(Facts, RgbKeepsThreeChannels) {
  succeed(
      "spool render a.pdf -p 1 -r 9 -o plain.png; spool render a.pdf -p 1 -r 9 -o rgb.png --rgb");
  constexpr std::size_t colour_type = 25;
  EXPECT_EQ(read("plain.png").at(colour_type), 0);
  EXPECT_EQ(read("rgb.png").at(colour_type), 2);
}

TEST_F(Facts, FlagsThatContradictAreRefused) {
  EXPECT_THAT(run("spool render a.pdf --rgb --gray"), Exits(2, "--rgb"));
  EXPECT_THAT(run("spool render a.pdf --crop 0,0,9,9 --region 0,0,9,9"), Exits(2, "--crop"));
  EXPECT_THAT(run("spool text a.pdf --crop 0,0,nan,9"), Exits(2, "--crop"));
  EXPECT_THAT(run("spool text a.pdf --words"), Exits(2, "--json"));
  EXPECT_THAT(run("spool render a.pdf -o - --only needs-ocr"), Exits(2, "--only"));
}

TEST_F(Facts, OnlyPagesThatNeedOcrAreDrawnAndResumingRepeatsNothing) {
  const std::string call = "spool render a.pdf -o out -r 20 -j 1 --only needs-ocr --resume --json";
  const std::vector<std::string> names{"output",      "needs_ocr",       "image_coverage",
                                       "image_dpi",   "invisible_chars", "unmapped_chars",
                                       "hidden_chars"};
  const auto expected = testing::UnorderedElementsAre(
      "null false 0 null 0 0 0", "out/a-2.png true 1 72 0 0 0", "null false 0 null 0 0 0");
  EXPECT_THAT(succeed(call).fields(names), expected);
  EXPECT_THAT(files("out"), ElementsAre("a-1.txt", "a-2.png", "a-2.txt", "a-3.txt"));
  EXPECT_EQ(read("out/a-1.txt"), "Born digital");

  const Outcome again = succeed(call);
  EXPECT_THAT(again.fields({"status"}), Each("skipped"));
  EXPECT_THAT(again.fields(names), expected);
  EXPECT_THAT(succeed("rm out/a-1.txt out/a-2.png; " + call).fields({"page", "status"}),
              testing::UnorderedElementsAre("1 ok", "2 ok", "3 skipped"));
}

TEST_F(Facts, ATiffHoldsThePagesThatNeedOcrAndItsTextAllPages) {
  put("b.pdf", pdfs::numbered(2));
  const std::string call =
      "spool render a.pdf b.pdf -o out -r 20 --name '{stem}.tiff' --only needs-ocr --resume --json";
  const auto outputs = ElementsAre("null", "out/a.tiff", "null", "null", "null");
  EXPECT_THAT(succeed(call).fields({"output"}), outputs);
  EXPECT_THAT(files("out"), ElementsAre("a.tiff", "a.txt", "b.txt"));
  EXPECT_EQ(read_pictures(folder / "out/a.tiff").size(), 1U);
  EXPECT_EQ(read("out/b.txt"), "Page 1\fPage 2\f");
  const Outcome again = succeed(call);
  EXPECT_THAT(again.fields({"status"}), Each("skipped"));
  EXPECT_THAT(again.fields({"output"}), outputs);
  succeed("mkdir one; spool render b.pdf -o one/b.tiff --only needs-ocr");
  EXPECT_THAT(files("one"), ElementsAre("b.txt"));
}

TEST_F(Facts, AnOptionIsInTheResumeKeyOnlyIfItChangesTheFiles) {
  const auto status = [this](const std::string& flags) {
    return succeed("spool render a.pdf -p 1 -r 9 -o out --text --resume --json " + flags)
        .fields({"status"})
        .at(0);
  };
  EXPECT_EQ(status(""), "ok");
  EXPECT_EQ(status("--order reading --words"), "skipped");
  for (const char* flags : {"--order content", "--hidden-text", "--rgb", "--crop 0,0,99,99",
                            "--crop 0,0,99,98", "--only needs-ocr"}) {
    EXPECT_EQ(status(flags), "ok") << flags;
    EXPECT_EQ(status(flags), "skipped") << flags;
  }
}

TEST_F(Facts, TheFirstReleasesTextIsKeptWithNullFactsAndOneWarning) {
  succeed("release='" SPOOL_SOURCE_DIR R"(/tests/compat/0.1.0'
    cp -R "$release/resume/out" "$release/examples/sample.pdf" . && chmod -R u+w . &&
    while read -r time file; do touch --date "@$time" "$file"; done <"$release/resume/times")");
  const std::string call = "spool render sample.pdf -o out --dpi 9 --text --json -q";
  const std::vector<std::string> names{"status", "needs_ocr", "invisible_chars"};
  const Outcome kept = succeed(call + " --resume");
  EXPECT_EQ(kept.fields(names), std::vector<std::string>(4, "skipped null null"));
  EXPECT_THAT(kept.err, HasSubstr("run without --resume"));
  EXPECT_EQ(std::ranges::count(kept.err, '\n'), 1);

  const Outcome renewed = succeed(call + " >/dev/null; " + call + " --resume");
  EXPECT_EQ(renewed.fields(names), std::vector<std::string>(4, "skipped false 0"));
  EXPECT_EQ(renewed.err, "");
}

TEST_F(Facts, TheOcrRecipeReadsTheScanOnce) {
  put("paper.pdf", make_pdf({{show_text("The harbour report", 72, 500)}}));
  succeed("spool render paper.pdf -o paper.pgm -r 144");
  const std::string file = read("paper.pgm");
  put("inbox/deep/a b.pdf",
      with_a_scan(file.substr(file.size() - std::size_t{1224} * 1584), 1224, 1584));
  put("passwords.txt", "");
  succeed(R"(sed -n '/^## OCR/,/^## Thumb/p' ')" SPOOL_SOURCE_DIR
          R"(/docs/pdf/recipes.md' | sed -n '/^```sh/,/^```$/{/^```/d;p}' >recipe; . ./recipe)");
  EXPECT_THAT(files("ocr"), ElementsAre("deep/a b-1.txt", "deep/a b-2.ocr.txt", "deep/a b-2.png",
                                        "deep/a b-2.txt", "deep/a b-3.txt"));
  EXPECT_THAT(read("ocr/deep/a b-2.ocr.txt"), HasSubstr("The harbour report"));
  EXPECT_EQ(succeed("echo kept >'ocr/deep/a b-2.ocr.txt'; . ./recipe; cat ocr/deep/*.ocr.txt").out,
            "kept\n");
}

class Navigation : public CommandTest {
 protected:
  /// The reference to the object that is added `later` calls after the next one.
  std::string ahead(int later) {
    return std::to_string(std::stoi(pdf.add_object("null")) + 1 + later) + " 0 R";
  }
  /// An outline in which each entry leads to the next by `key`. The last leads to the first.
  void add_chain(const std::string& key, int length) {
    const int first = std::stoi(ahead(0));
    for (int i = 1; i <= length; ++i) {
      pdf.add_object("<</Title(t)" + key + ' ' + std::to_string(first + i % length) + " 0 R>>");
    }
    pdf.add_to_catalog("/Outlines<</First " + std::to_string(first) + " 0 R>>");
    pdf.add_page({});
  }
  std::string info(const std::string& filter) {
    put("a.pdf", pdf.bytes());
    return succeed("spool info a.pdf --json | jq -jc '" + filter + "'").out;
  }

  PdfBuilder pdf;
};

TEST_F(Navigation, InfoHasTheOutlineLabelsRotationsAndLinks) {
  const std::string first = pdf.add_page({});
  const std::string link = "<</Subtype/Link/Rect[10 20 110 50]";
  const std::string second =
      pdf.add_page({.keys = "/Rotate 90/Annots[" + link + "/Dest[" + first + "/Fit]>>" + link +
                            "/A<</S/URI/URI(mailto:caf\\351)>>>>" + link +
                            "/A<</S/GoToR/F(b.pdf)/D[0/Fit]>>>>]"});
  const std::string child = pdf.add_object("<</Title(Elsewhere)/A<</S/GoToR/F(b.pdf)/D[0/Fit]>>>>");
  const std::string top =
      pdf.add_object("<</Title<FEFF05D0>/A<</S/GoTo/D[" + second + "/Fit]>>/First " + child + ">>");
  pdf.add_to_catalog("/Outlines<</First " + top +
                     ">>/PageLabels<</Nums[0<</S/r/St 4>>1<</S/D/P(A-)>>]>>");
  EXPECT_EQ(info(".outline"),
            R"([{"title":"א","page":2,"children":[{"title":"Elsewhere","page":null,"children":[],)"
            R"("kind":"file","target":"b.pdf"}],"kind":"page"}])");
  EXPECT_EQ(info(".pages[] | [.label, .rotation, .links]"),
            R"(["iv",0,[]]["A-1",90,[{"box":[20,10,50,110],"page":1,"kind":"page"},)"
            R"({"box":[20,10,50,110],"uri":"mailto:caf%E9","kind":"uri"}]])");
}

TEST_F(Navigation, PartsAddAFieldEachInTheUnitsOfThePicture) {
  pdf.add_page({.content = show_text("Visit"),
                .keys = "/Annots[<</Subtype/Link/Rect[10 20 110 50]/A<</S/URI/URI(a:b)>>>>]"});
  pdf.add_to_catalog("/PageLabels<</Nums[0<</S/r/St 4>>]>>");
  put("a.pdf", pdf.bytes());
  const auto line = [&](const std::string& call, const std::string& filter) {
    return run("spool " + call + " --json | jq -jc '" + filter + "'").out;
  };
  EXPECT_EQ(line("text a.pdf", R"([.size, .label, .rotation, has("words"), has("links")])"),
            R"([[612,792],"iv",0,false,false])");
  EXPECT_EQ(line("text a.pdf --parts links,words", "[.links, .words[].text]"),
            R"([[{"box":[10,742,110,772],"uri":"a:b","kind":"uri"}],"Visit"])");
  EXPECT_EQ(
      line("render a.pdf -r 144 --parts links", R"([.links[].box, has("words"), has("chars")])"),
      "[[20,1484,220,1544],false,false]");
  EXPECT_EQ(line("render a.pdf -r 72 --rotate 90 --parts links", ".links[].box"), "[20,10,50,110]");
  EXPECT_EQ(line("render a.pdf -r 72 --crop 60,700,100,92 --parts links", ".links[].box"),
            "[0,42,50,72]");
  EXPECT_EQ(line("text a.pdf --crop 0,0,612,400 --parts links", ".links"), "[]");
  EXPECT_EQ(line("text a.pdf -o out --parts links --words",
                 R"([(.links, .words | length), has("text")])"),
            "[1,1,false]");
  EXPECT_EQ(line("text gone.pdf --parts links", R"([has("links"), .links, .size])"),
            "[true,null,null]");
}

TEST_F(Navigation, ACircularOutlineIsListedOnce) {
  add_chain("/Next", 3);
  EXPECT_EQ(info("[(.outline | length), .outline_truncated]"), "[3,null]");
}

TEST_F(Navigation, ADeepOutlineIsCut) {
  add_chain("/First", 5000);
  EXPECT_EQ(info("[([.. | .title? | strings] | length), .outline_truncated]"), "[64,true]");
}

TEST_F(Navigation, AnOutlineOfAMillionEntriesIsCut) {
  add_chain("/Next", 1'000'000);
  EXPECT_EQ(info("[(.outline | length), .outline_truncated]"), "[100000,true]");
}

TEST_F(Navigation, TextThatManyEntriesAndPagesShareIsBounded) {
  const std::string text = pdf.add_object('(' + std::string(30'000, 'x') + ')');
  const std::string link =
      pdf.add_object("<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI " + text + ">>>>");
  std::string links;
  std::string entry = "null";
  for (int i = 0; i < 600; ++i) {
    links += link + ' ';
    entry =
        pdf.add_object(std::string("<</Title ").append(text).append("/Next ").append(entry) + ">>");
  }
  for (int i = 0; i < 5; ++i) pdf.add_page({.keys = "/Annots[" + links + "]"});
  pdf.add_to_catalog("/Outlines<</First " + entry + ">>/PageLabels<</Nums[0<</P " + text + ">>]>>");
  // 559 of them fit in 16 MiB, and three times that in a document's 64 MiB of links.
  EXPECT_EQ(info("[(.outline | length), .outline_truncated, (.pages[0].label | length), "
                 "(.pages | map(.links | length)), (.pages | all(.links_truncated))]"),
            "[559,true,1023,[559,559,559,0,0],true]");
}

TEST_F(Navigation, APageThatWillNotLoadHasNullsAndTheOthersDoNot) {
  pdf.add_page({});
  pdf.add_page({.keys = "/Type/Font"});
  EXPECT_EQ(info("[.status, (.pages[] | .rotation, .links)]"), R"(["ok",0,[],null,null])");
}

TEST_F(Navigation, APageWithTooManyLinksIsCut) {
  const std::string link = pdf.add_object("<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(a:b)>>>>");
  std::string links;
  for (int i = 0; i <= 10'000; ++i) links += link + ' ';
  pdf.add_page({.keys = "/Annots[" + links + "]"});
  EXPECT_EQ(info(".pages[0] | [(.links | length), .links_truncated]"), "[10000,true]");
}

}  // namespace
}  // namespace spool::test
