#include <gtest/gtest.h>
#include <png.h>

#include <map>
#include <sstream>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/plain_render.hpp"
#include "worker/shell.hpp"

namespace spool::test {
namespace {

// Each file with its password.
using Corpus = std::map<std::filesystem::path, std::string>;

PlainRender::Page read_png(const std::filesystem::path& file) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&png, file.c_str()) == 0) return {};
  png.format = PNG_FORMAT_BGRA;
  std::vector<std::uint8_t> pixels(std::size_t{png.width} * png.height * 4);
  if (png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr) == 0) return {};
  return {static_cast<int>(png.width), static_cast<int>(png.height), std::move(pixels)};
}

// One run for all files, so that each worker has a history. The limit is for posters.
void expect_plain_pixels(const Corpus& corpus) {
  constexpr int max_side = 4000;
  const ScratchDir out;
  std::vector<std::string> command{SPOOL_TEST_COMMAND,
                                   "render",
                                   "-q",
                                   "-j",
                                   "2",
                                   "-o",
                                   out.path(),
                                   "--name",
                                   "{stem}-{page:04}.png",
                                   "--max-side",
                                   std::to_string(max_side)};
  for (const auto& [file, password] : corpus) {
    command.push_back(file);
    if (!password.empty()) command.push_back("--password=" + password);
  }
  const Finished finished = run_program(command);
  ASSERT_EQ(finished.status, 0) << finished.output;

  for (const auto& [file, password] : corpus) {
    const PlainRender plain(file, password);
    for (int index = 0; index < plain.page_count(); ++index) {
      const std::string number = std::to_string(10001 + index).substr(1);
      const PlainRender::Page ours = read_png(out / (file.stem().string() + "-" + number + ".png"));
      const PlainRender::Page wanted = plain.draw(index, 150, max_side);
      EXPECT_TRUE(ours.width == wanted.width && ours.bgra == wanted.bgra)
          << file << " page " << index + 1;
    }
  }
}

void expect_plain_pixels_in(const std::string& name) {
  const auto folder = std::filesystem::path(SPOOL_CORPUS_DIR) / name;
  if (!exists(folder)) GTEST_SKIP() << folder << " is missing; run scripts/fetch-corpus";
  Corpus corpus;
  std::istringstream manifest(read_file(folder / "MANIFEST.tsv"));
  std::string line;
  for (std::getline(manifest, line); std::getline(manifest, line);) {
    std::istringstream cells(line);
    std::string file, pages, password;
    for (std::string* cell : {&file, &pages, &password}) std::getline(cells, *cell, '\t');
    corpus[folder / file] = password;
    EXPECT_EQ(PlainRender(folder / file, password).page_count(), std::stoi(pages)) << file;
  }
  ASSERT_FALSE(corpus.empty());
  expect_plain_pixels(corpus);
}

TEST(PixelsEqualPlainPdfium, ForOurOwnFiles) {
  // PDFium squeezes the glyphs to these widths unless it takes the installed font for the named
  // one.
  const std::string in_installed_font =
      make_pdf({{.content = "BT /U 24 Tf 72 720 Td (ABAB) Tj ET",
                 .fonts = "/U<</Type/Font/Subtype/TrueType/BaseFont/DejaVuSansBook/FirstChar 65"
                          "/LastChar 66/Widths[300 990]/FontDescriptor<</Flags 32>>>>"}});
  const ScratchDir in;
  expect_plain_pixels({{SPOOL_SOURCE_DIR "/examples/sample.pdf", ""},
                       {in.write("installed.pdf", in_installed_font), ""},
                       {in.write("form.pdf", pdfs::form(true)), ""},
                       {in.write("annotated.pdf", pdfs::annotated()), ""},
                       {in.write("crop.pdf", pdfs::crop_box()), ""},
                       {in.write("transparency.pdf", pdfs::transparency()), ""}});
}

TEST(PixelsEqualPlainPdfium, ForRealDocuments) { expect_plain_pixels_in("bench"); }

TEST(PixelsEqualPlainPdfium, ForEachFeature) { expect_plain_pixels_in("features"); }

}  // namespace
}  // namespace spool::test
