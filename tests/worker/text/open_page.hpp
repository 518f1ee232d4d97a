#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "os/input_file.hpp"
#include "support/files.hpp"
#include "support/pdf_builder.hpp"
#include "worker/draw/draw.hpp"
#include "worker/text/page/text.hpp"

namespace spool::test {

using worker::PageText;
using worker::TextOptions;
using worker::layout::Box;

// The first page of a PDF, in this process.
class OpenPage {
 public:
  explicit OpenPage(const std::string& pdf, protocol::Box box = protocol::Box::crop)
      : document_(open(pdf), {}), page_(document_, 0, box) {}

  PageText read(const TextOptions& options = {}) const { return read_text(page_, options); }

  /// The middle of each dark pixel, at a pixel a point.
  std::vector<worker::layout::Point> ink(std::uint8_t turns = 0) {
    const protocol::Layout layout = lay_out(page_.size(), {.dpi = 72, .quarter_turns = turns});
    image::Bitmap bitmap{.width = static_cast<std::size_t>(layout.page_width),
                         .height = static_cast<std::size_t>(layout.page_height)};
    std::vector<std::uint8_t> pixels(bitmap.size(), 0xFF);
    bitmap.pixels = pixels.data();
    protocol::Warnings warnings;
    worker::draw(page_,
                 {.layout = layout, .quarter_turns = turns, .cancelled = [] { return false; }},
                 bitmap, warnings);
    std::vector<worker::layout::Point> dark;
    for (std::size_t y = 0; y < bitmap.height; ++y) {
      for (std::size_t x = 0; x < bitmap.width; ++x) {
        if (bitmap.row(y)[4 * x + 1] > 127) continue;
        dark.push_back({static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
      }
    }
    return dark;
  }

 private:
  static os::Fd open(const std::string& pdf) {
    [[maybe_unused]] static const bool started = [] {
      worker::pdfium::load(SPOOL_TEST_PDFIUM);
      const worker::pdfium::LibraryConfig config;
      worker::pdfium::FPDF_InitLibraryWithConfig(&config);
      worker::install_font_search({});
      return true;
    }();
    return os::open_for_reading(ScratchDir().write("page.pdf", pdf));
  }

  worker::Document document_;
  worker::LoadedPage page_;
};

inline PageText read_page(const PageSpec& page, const TextOptions& options = {}) {
  return OpenPage(make_pdf({page})).read(options);
}

// Expects the same text of a page and of one that draws it in nested forms, each way up.
inline void expect_text(const PdfBuilder& start, const std::string& content,
                        const std::string& fonts, const std::string& expected,
                        const std::string& resources = {}) {
  for (const char* turn : {"0", "90", "180", "270"}) {
    for (const bool in_form : {false, true}) {
      PdfBuilder pdf = start;
      PageSpec page{.content = content,
                    .keys = std::string("/Rotate ") + turn,
                    .resources = resources,
                    .fonts = fonts};
      if (in_form) {
        std::string keys =
            "/Subtype/Form/BBox[0 0 612 792]/Matrix[.5 0 0 .5 0 0]/Resources<</Font<<";
        keys.append(fonts).append("/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>");
        const std::string inner = pdf.add_stream(content, keys.append(resources).append(">>"));
        page.resources =
            "/XObject<</X " + pdf.add_form("/Y Do", "/XObject<</Y " + inner + ">>") + ">>";
        page.content = "0 1 -1 0 500 100 cm /X Do";
      }
      pdf.add_page(page);
      EXPECT_EQ(OpenPage(pdf.bytes()).read().text, expected)
          << turn << (in_form ? " in a form" : "");
    }
  }
}

}  // namespace spool::test
