#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using namespace protocol;

std::string text_of(const std::string& pdf) {
  WorkerClient worker;
  worker.open(pdf);
  return worker.page({.encoding = {Format::none}, .text = true}).payload;
}

// A page whose font /U, which is not embedded, has these keys.
std::string page_in_font(const std::string& font, const std::string& shown) {
  return make_pdf({{.content = "BT /U 24 Tf 72 720 Td " + shown + " Tj ET",
                    .fonts = "/U<</Type/Font" + font + ">>"}});
}

std::string latin_font(const std::string& name, const std::string& glyph_for_a) {
  return "/Subtype/TrueType/BaseFont/" + name +
         "/FontDescriptor<</Flags 32>>/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[65/" +
         glyph_for_a + "]>>";
}

Pixels drawn(const std::string& pdf, const Start& start = {}) {
  WorkerClient worker(start);
  worker.open(pdf);
  return draw_pixels(worker);
}

TEST(WorkerText, HasLineFeedsAndJoinsHyphenatedWords) {
  EXPECT_EQ(text_of(pdfs::text({"one\ntwo well-known hyphen-\nated words"})),
            "one\ntwo well-known hyphenated words");
  EXPECT_EQ(text_of(make_pdf({{}})), "");
}

TEST(WorkerText, IsUtf8WithNoControlCharacters) {
  PdfBuilder pdf;
  const std::string map = pdf.add_stream(
      "1 begincodespacerange <00> <FF> endcodespacerange 5 beginbfchar <41> <00E9> "
      "<42> <D835DC00> <43> <000C> <44> <D800> <45> <001B> endbfchar");
  pdf.add_page(
      {.content = "BT /U 24 Tf 72 720 Td (ABCDEz) Tj ET",
       .fonts = "/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode " + map + ">>"});
  EXPECT_EQ(text_of(pdf.bytes()), "é\U0001D400\uFFFDz");
}

TEST(WorkerText, FollowsTheImageInOnePayload) {
  WorkerClient worker;
  worker.open(pdfs::numbered(1));
  for (const Format format : {Format::pixels, Format::png}) {
    const Received reply = worker.page({.encoding = {format}, .text = true});
    EXPECT_EQ(reply.payload.substr(as<PageDone>(reply).image_size), "Page 1");
  }
}

TEST(WorkerFonts, JapaneseShowsWithDebiansFontAndIsReportedWithoutOne) {
  const Pixels pixels = drawn(pdfs::cjk_not_embedded());
  EXPECT_EQ(pixels.warnings.missing_font, pixels.blank());
  if (std::filesystem::exists("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")) {
    EXPECT_FALSE(pixels.blank());
  }
}

TEST(WorkerFonts, AStandInThatShowsTheTextIsNoCauseForAWarning) {
  for (const char* name : {"Helvetica", "NoSuchFont"}) {
    const Pixels pixels = drawn(page_in_font(latin_font(name, "eacute"), "(A b\\240c) Tj ( )"));
    EXPECT_FALSE(pixels.blank());
    EXPECT_FALSE(pixels.warnings.missing_font);
  }
}

TEST(WorkerFonts, LettersThatTheStandInLacksAreReportedUnlessInvisible) {
  const std::string thai = latin_font("NoSuchFont", "uni0E01");
  EXPECT_TRUE(drawn(page_in_font(thai, "(A)")).warnings.missing_font);
  EXPECT_TRUE(drawn(page_in_font(thai, "(mostly fine, but A)")).warnings.missing_font);
  EXPECT_FALSE(drawn(page_in_font(thai, "3 Tr (A)")).warnings.missing_font);
}

TEST(WorkerFonts, GlyphNumbersOfAnAbsentFontAreReported) {
  const std::string font =
      "/Subtype/Type0/BaseFont/NoSuchFont/Encoding/Identity-H/DescendantFonts[<</Type/Font"
      "/Subtype/CIDFontType2/BaseFont/NoSuchFont"
      "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]";
  EXPECT_TRUE(drawn(page_in_font(font, "<002B0048>")).warnings.missing_font);
}

TEST(WorkerFonts, AreFoundInAnExtraFolderAlsoThroughALink) {
  const std::filesystem::path original = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
  if (!exists(original)) GTEST_SKIP() << original << " is missing";
  // The same font, under a name that no system has, in both of the name table's encodings.
  std::string font = read_file(original);
  for (const std::string& name : {std::string("DejaVu"), std::string("D\0e\0j\0a\0V\0u", 11)}) {
    for (std::size_t at = 0; (at = font.find(name, at)) != std::string::npos;) font[at] = 'Q';
  }
  const ScratchDir scratch;
  std::filesystem::create_directory(scratch / "links");
  std::filesystem::create_symlink(scratch.write("store/q.ttf", font), scratch / "links/q.ttf");

  const std::string pdf = page_in_font(latin_font("QejaVuSansBook", "uni0531"), "(A)");
  EXPECT_TRUE(drawn(pdf).warnings.missing_font);
  for (const char* folder : {"store", "links"}) {
    const Pixels pixels = drawn(pdf, {.font_dirs = {scratch / folder}});
    EXPECT_FALSE(pixels.blank()) << folder;
    EXPECT_FALSE(pixels.warnings.missing_font) << folder;
  }
}

}  // namespace
}  // namespace spool::test
