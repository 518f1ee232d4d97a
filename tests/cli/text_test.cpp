// spool text, render --text and spool info.

#include <sstream>

#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Text : public CommandTest {
 protected:
  Text() {
    put("in/a.pdf", pdfs::text({"one\ntwo", "hyphen-\nated"}));
    put("in/x/b.pdf",
        make_pdf(
            {{.content = "BT /W 24 Tf 72 720 Td (caf\\351) Tj ET",
              .fonts =
                  "/W<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"}}));
  }
};

TEST_F(Text, GoesToStandardOutputInOrderWithFormFeeds) {
  const Outcome outcome = succeed("spool text in");
  EXPECT_EQ(outcome.out, "one\ntwo\fhyphenated\fcafé\f");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(succeed("spool text in/a.pdf -p last -o -").out, "hyphenated\f");
}

TEST_F(Text, HyphensDoNotDependOnJobsOrPages) {
  // The first page is in the sample of a long document, and the second is not.
  std::vector<PageSpec> pages(
      12,
      {.content = "BT /F 12 Tf 14 TL 72 600 Td (at sea-) Tj (level by a light-) ' (house) ' ET"});
  pages[0].content = show_text("sea-level");
  pages[1].content = show_text("light-house");
  put("long.pdf", make_pdf(pages));
  for (const char* options : {"-p 3", "-j 1 -p 1-3", "-j 1 -p 2-3", "-j 3"}) {
    EXPECT_THAT(succeed(std::string("spool text long.pdf ") + options).out,
                testing::AllOf(testing::EndsWith("at sea-level by a lighthouse\f"),
                               testing::Not(HasSubstr("sealevel")),
                               testing::Not(HasSubstr("a light-house"))))
        << options;
  }
}

TEST_F(Text, HeadingsAndRunningHeadsDoNotDependOnJobsOrPages) {
  // Each page has one heading, and could not tell its level or its running head alone.
  std::vector<PageSpec> pages(30);
  for (std::size_t at = 0; at < pages.size(); ++at) {
    std::string& content = pages[at].content;
    content = "BT /F 9 Tf 72 750 Td (the running head) Tj /F ";
    content.append(at == 0 ? "24" : "15").append(" Tf 0 -150 Td (Heading) Tj /F 10 Tf 12 TL T* ");
    for (int line = 0; line < 6; ++line) content += "(many words that fill a line of the page) ' ";
    content += "ET";
  }
  put("long.pdf", make_pdf(pages));
  const std::string command = "spool text long.pdf --text-format markdown --no-running-heads ";
  const std::string alone = succeed(command + "-p last").out;
  EXPECT_THAT(alone, testing::StartsWith("## Heading\n\nmany words"));
  for (const char* options : {"-j 1 -p 1,30", "-j 1 -p 29-30", "-j 3"}) {
    EXPECT_THAT(succeed(command + options).out, testing::EndsWith("\n" + alone)) << options;
  }
}

TEST_F(Text, GoesToOneFileOrAFileForEachInputOrPage) {
  succeed(R"(spool text in -o all.txt; spool text in -o inputs
    spool text in/a.pdf -o pages --name '{page}.{ext}')");
  EXPECT_EQ(read("all.txt"), "one\ntwo\fhyphenated\fcafé\f");
  EXPECT_THAT(contents("inputs"),
              ElementsAre(Pair("a.txt", "one\ntwo\fhyphenated\f"), Pair("x/b.txt", "café\f")));
  EXPECT_THAT(contents("pages"),
              ElementsAre(Pair("1.txt", "one\ntwo"), Pair("2.txt", "hyphenated")));
}

TEST_F(Text, IsInTheJsonIfItHasNowhereElseToGo) {
  EXPECT_THAT(succeed("spool text in/x --json").fields({"chars", "text"}), ElementsAre("4 café"));
  EXPECT_THAT(succeed("spool text in/x --json -o t").fields({"chars", "text", "output"}),
              ElementsAre("4 t/b.txt"));
}

TEST_F(Text, AFailedPageKeepsItsFormFeed) {
  put("a.pdf", pdfs::hungry_middle());
  const Outcome outcome = run("spool text a.pdf --max-memory 200M");
  EXPECT_THAT(outcome, Exits(1, "page 2"));
  EXPECT_EQ(outcome.out, "Page 1\f\fPage 3\f");
}

TEST_F(Text, LiesBesideEachImageWithItsLengthInTheJson) {
  EXPECT_THAT(succeed("spool render in/x -o out -r 9 --text --json").fields({"output", "chars"}),
              ElementsAre("out/b-1.png 4"));
  succeed(
      "spool render in/a.pdf -o out/all.tiff -r 9 --text; spool render in/x -o out/one.jpg -r 9 "
      "--text");
  EXPECT_EQ(read("out/b-1.txt"), "café");
  EXPECT_EQ(read("out/all.txt"), "one\ntwo\fhyphenated\f");
  EXPECT_EQ(read("out/one.txt"), "café");
}

TEST_F(Text, PagesOfMarkdownArePartedByAnEmptyLine) {
  const auto line = [](const char* text) { return PageSpec{.content = show_text(text, 72, 400)}; };
  put("a.pdf", make_pdf({line("It begins."), {}, line("It ends.")}));
  const std::string whole = "It begins.\n\nIt ends.\n";
  EXPECT_EQ(succeed("spool text a.pdf -f markdown").out, whole);
  succeed(R"(spool text a.pdf -o one.MD; spool text a.pdf -f markdown -o folder
    spool text a.pdf -o named --name '{stem}.md'
    spool render a.pdf -r 9 --text-format markdown -o all.tiff
    spool render a.pdf -r 9 --text-format markdown -o images -p 3)");
  for (const char* name : {"one.MD", "folder/a.md", "named/a.md", "all.md"}) {
    EXPECT_EQ(read(name), whole) << name;
  }
  EXPECT_THAT(read("images/a-3.md"), testing::StartsWith("It ends."));
}

TEST_F(Text, MarkdownSaysWhichPageFailed) {
  put("a.pdf", pdfs::hungry_middle());
  const Outcome outcome = run("spool text a.pdf -f markdown --max-memory 200M");
  EXPECT_THAT(outcome, Exits(1, "page 2"));
  EXPECT_THAT(outcome.out, HasSubstr("\n\n<!-- Page 2 could not be read. -->\n"));
}

TEST_F(Text, ResumeTellsTheFormatsApart) {
  const auto status = [&](const std::string& call) {
    return succeed("spool " + call + " in/x -o out --resume --json").fields({"status"}).at(0);
  };
  for (const char* call :
       {"text", "text -f layout", "text -f markdown", "render -r 9 --text-format markdown"}) {
    EXPECT_EQ(status(call), "ok") << call;
    EXPECT_EQ(status(call), "skipped") << call;
  }
  succeed("rm out/b-1.md");
  EXPECT_EQ(status("render -r 9 --text-format markdown"), "ok");
}

TEST_F(Text, RefusesAFormatOrAPhraseThatWouldBeLost) {
  EXPECT_THAT(run("spool text in -f layout -o a.md"), Exits(2, "does not match"));
  EXPECT_THAT(run("spool text in -f plain -o a.md"), Exits(2, "does not match"));
  EXPECT_THAT(run("spool text in -f png"), Exits(2, "markdown"));
  EXPECT_THAT(run("spool text in -layout"), Exits(2, "--text-format layout"));
  EXPECT_THAT(run("spool text in --find one"), Exits(2, "--find needs --json"));
  EXPECT_THAT(run("spool render in --text-format markdown -o -"), Exits(2, "needs a file"));
}

TEST_F(Text, TesseractReadsTheSampleFromGreyPagesAt300Dpi) {
  succeed("spool render '" SPOOL_SOURCE_DIR
          R"(/examples/sample.pdf' -p 2 -o ocr --dpi 300 --gray --text
    words() { grep -oE '[A-Za-z]{4,}' | sort -u; }
    words <ocr/sample-2.txt >written
    OMP_THREAD_LIMIT=1 tesseract ocr/sample-2.png - | words >seen
    wc -l <written >counts; comm -12 written seen | wc -l >>counts)");
  int written = 0;
  int seen = 0;
  std::istringstream(read("counts")) >> written >> seen;
  EXPECT_GE(written, 20);
  EXPECT_GE(seen, written * 9 / 10);
}

using Info = CommandTest;

TEST_F(Info, ShowsPagesSizesEncryptionAndMetadata) {
  put("a.pdf", make_pdf({{}, {}, {.width = 200.5, .height = 100, .keys = "/Rotate 90"}}));
  put("b.pdf", pdfs::encrypted(pdfs::with_metadata()));
  const std::string shown = succeed("spool info a.pdf b.pdf --password foo").out;
  EXPECT_THAT(shown, testing::StartsWith("File:         a.pdf\n"
                                         "Pages:        3\n"
                                         "Pages 1-2:    612 x 792 pt\n"
                                         "Page 3:       100 x 200.5 pt\n"));
  EXPECT_THAT(shown, HasSubstr("Encrypted:    no\n\nFile:         b.pdf\n"));
  EXPECT_THAT(shown, HasSubstr("Encrypted:    yes\n"));
  EXPECT_THAT(shown, HasSubstr("Title:        Café report\n"));
}

TEST_F(Info, GivesALineOfJsonForEachFileInOrder) {
  put("in/a.pdf", pdfs::crop_box());
  put("in/b.pdf", pdfs::encrypted());
  put("in/c.pdf", pdfs::with_metadata());
  const Outcome outcome = run("spool info in --json");
  EXPECT_THAT(outcome, Exits(1, "in/b.pdf"));
  EXPECT_THAT(outcome.fields({"file", "status", "page_count", "encrypted", "pages/0/width",
                              "pages/0/height", "metadata/Title", "error/code"}),
              ElementsAre("in/a.pdf ok 1 false 328 380", "in/b.pdf failed null password_required",
                          "in/c.pdf ok 1 false 612 792 Café report"));
}

}  // namespace
}  // namespace spool::test
