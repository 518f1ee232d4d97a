#include "worker/images/comparison.hpp"

#include <cstring>
#include <vector>

#include "image/pack.hpp"
#include "os/input_file.hpp"
#include "worker/draw/draw.hpp"
#include "worker/file/failure.hpp"

namespace spool::test {
namespace {

os::Fd open_after_start(const std::filesystem::path& file) {
  [[maybe_unused]] static const bool started = [] {
    worker::pdfium::load(SPOOL_TEST_PDFIUM);
    const worker::pdfium::LibraryConfig config;
    worker::pdfium::FPDF_InitLibraryWithConfig(&config);
    worker::install_font_search({});
    return true;
  }();
  return os::open_for_reading(file);
}

struct Picture {
  std::vector<std::uint8_t> pixels;
  protocol::Warnings warnings;
  bool operator==(const Picture&) const = default;
};

Picture draw_page(worker::LoadedPage& page, const View& view, worker::LargeImages* large_images) {
  const protocol::Layout layout = lay_out(page.size(), view.geometry);
  if (layout.verdict != protocol::Layout::Verdict::ok) {
    throw worker::Failure(protocol::Code::too_large, "no such picture");
  }
  image::Bitmap bitmap{.width = static_cast<std::size_t>(layout.output.width),
                       .height = static_cast<std::size_t>(layout.output.height),
                       .alpha = view.transparent};
  Picture picture{std::vector<std::uint8_t>(bitmap.size(), view.transparent ? 0 : 0xFF), {}};
  bitmap.pixels = picture.pixels.data();
  worker::draw(page,
               {.layout = layout,
                .quarter_turns = view.geometry.quarter_turns,
                .annotations = view.annotations,
                .cancelled = [] { return false; },
                .large_images = large_images},
               bitmap, picture.warnings);
  image::finish_pixels(bitmap, image::Colour::full);
  return picture;
}

}  // namespace

Comparison::Comparison(const std::filesystem::path& file, Use use)
    : document_(open_after_start(file), {}), large_images_(use) {}

Comparison::Outcome Comparison::compare(int index, const View& view, Check check) {
  const std::size_t before = large_images_.taken();
  Picture ours;
  {
    worker::LoadedPage page(document_, index, protocol::Box::crop);
    if (check == Check::where_tried && page.images().empty()) return {};
    const std::size_t tried = large_images_.pages_tried();
    ours = draw_page(page, view, &large_images_);
    if (check == Check::where_tried && large_images_.pages_tried() == tried) return {};
  }
  worker::LoadedPage page(document_, index, protocol::Box::crop);
  return {large_images_.taken() - before, ours == draw_page(page, view, nullptr)};
}

}  // namespace spool::test
