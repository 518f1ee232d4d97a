#include "worker/fonts/font_names.hpp"

#include <gtest/gtest.h>

#include <string>

namespace spool::test {
namespace {

std::string style_named(const char* name) {
  const worker::layout::Font font = worker::font_named(name);
  return std::string(font.bold ? "b" : "") + (font.italic ? "i" : "") +
         (font.monospaced ? "m" : "");
}

TEST(FontNames, TellTheStyle) {
  for (const char* name :
       {"Arial-BoldMT", "Arial,Bold", "Lato-Black", "CMBX12", "SFBX1200", "NimbusRomNo9L-Medi",
        "AdvOT863180fb.B", "HiraKakuPro-W6", "LinLibertineTB"}) {
    EXPECT_EQ(style_named(name), "b") << name;
  }
  for (const char* name : {"Times-Italic", "MinionPro-It", "CMTI10", "Helvetica-Oblique"}) {
    EXPECT_EQ(style_named(name), "i") << name;
  }
  for (const char* name : {"CourierNewPSMT", "CMTT10", "DejaVuSansMono", "NimbusMonL-Regu"}) {
    EXPECT_EQ(style_named(name), "m") << name;
  }
  for (const char* name : {"", "ArialMT", "CMR10", "MonotypeCorsiva", "Roboto-Medium", "B Nazanin",
                           "BOLDAB+Calibri", "HiraMinPro-W3", "BlackadderITC"}) {
    EXPECT_EQ(style_named(name), "") << name;
  }
  EXPECT_EQ(style_named("MinionPro-BoldIt"), "bi");
}

TEST(FontNames, LoseTheirTagAndBecomeUtf8) {
  EXPECT_EQ(worker::font_named("ABCDEF+Calibri").name, "Calibri");
  EXPECT_EQ(worker::font_named("CIDFont+F1").name, "CIDFont+F1");
  EXPECT_EQ(worker::font_named("Caf\xE9").name, "Café");
}

}  // namespace
}  // namespace spool::test
