#include <gtest/gtest.h>

#include <string>

#include "worker/text/open_page.hpp"

namespace spool::test {
namespace {

constexpr const char* broken_words =
    "BT /F 12 Tf 14 TL 72 600 Td (at sea-) Tj (level by a light-) ' (house) ' ET";

TEST(SpellingSample, AnotherPageTellsAWordsOwnHyphen) {
  for (const bool in_form : {false, true}) {
    PdfBuilder pdf;
    pdf.add_page({.content = broken_words});
    const std::string mention = show_text("Sea-level rise");
    pdf.add_page({.content = in_form ? "/X Do" : mention,
                  .resources = "/XObject<</X " + pdf.add_form(mention) + ">>"});
    EXPECT_EQ(OpenPage(pdf.bytes()).read().text, "at sea-level by a lighthouse");
  }
}

TEST(SpellingSample, APageWithAHugeFontIsNotRead) {
  PdfBuilder pdf;
  pdf.add_page({.content = broken_words});
  const std::string map = pdf.add_stream(std::string(std::size_t{9} << 20U, ' '));
  pdf.add_page({.content = show_text("sea-level"),
                .fonts = "/U<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode " + map + ">>"});
  EXPECT_EQ(OpenPage(pdf.bytes()).read().text, "at sealevel by a lighthouse");
}

TEST(SpellingSample, APageThatWouldTakeLongIsNotRead) {
  PdfBuilder pdf;
  pdf.add_page({.content = broken_words});
  std::string draws;
  for (int n = 0; n < 100; ++n) draws += "/X Do ";
  std::string form = pdf.add_form(show_text("sea-level"));
  for (int depth = 0; depth < 3; ++depth) {
    form = pdf.add_form(draws, std::string("/XObject<</X ").append(form).append(">>"));
  }
  pdf.add_page({.content = draws, .resources = "/XObject<</X " + form + ">>"});
  EXPECT_EQ(OpenPage(pdf.bytes()).read().text, "at sealevel by a lighthouse");
}

}  // namespace
}  // namespace spool::test
