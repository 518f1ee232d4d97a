#include <gtest/gtest.h>

#include "support/pdfs.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using namespace protocol;

std::string text_of(const std::string& pdf) {
  WorkerClient worker;
  worker.open(pdf);
  return worker.page({.request = {.image = false, .text = true}}).content.text.value();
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
  EXPECT_EQ(text_of(pdf.bytes()), "é\U0001D400\uFFFD\uFFFD\uFFFDz");
}

TEST(WorkerText, FollowsTheImageInOnePayload) {
  WorkerClient worker;
  worker.open(pdfs::numbered(1));
  for (const auto format : {std::optional<Format>(), std::optional(Format::png)}) {
    const Received reply = worker.page({.request = {.format = format, .text = true}});
    EXPECT_FALSE(reply.payload.empty());
    EXPECT_EQ(reply.content.text, "Page 1");
  }
}

TEST(WorkerText, IsBoundedByTheRegionOfTheTurnedPage) {
  WorkerClient worker;
  worker.open(make_pdf({{.content = show_text("top") + show_text("bottom", 72, 72)}}));
  const auto text_in = [&](int turns, Region region) {
    const PageRequest request{.dpi = 36, .region = region, .rotate = 90 * turns, .text = true};
    return worker.page({.request = request}).content.text;
  };
  EXPECT_EQ(text_in(0, {0, 0, 150, 150}), "top");
  EXPECT_EQ(text_in(1, {0, 0, 150, 150}), "bottom");
  EXPECT_EQ(text_in(2, {150, 0, 150, 150}), "bottom");
  EXPECT_EQ(text_in(2, {0, 0, 150, 150}), "");
}

TEST(WorkerText, WarnsOfUnmappedLetters) {
  const auto warns = [](const std::string& pdf) {
    WorkerClient worker;
    worker.open(pdf);
    const Received reply = worker.page({.request = {.image = false, .text = true}});
    return as<PageDone>(reply).warnings.contains(Warning::unmapped_letters);
  };
  EXPECT_FALSE(warns(pdfs::numbered(1)));
  PdfBuilder pdf;
  const std::string map = pdf.add_stream("1 beginbfchar <41> <FFFD> endbfchar");
  pdf.add_page(
      {.content = "BT /U 24 Tf 72 720 Td (one bAd letter) Tj ET",
       .fonts = "/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode " + map + ">>"});
  EXPECT_TRUE(warns(pdf.bytes()));
}

}  // namespace
}  // namespace spool::test
