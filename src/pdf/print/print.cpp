#include <spool/pdf/print.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <utility>

namespace spool::pdf {
namespace {

// Each part runs all of the page's content, and takes 4 bytes a pixel.
constexpr int pixels_in_a_part = 8'000'000;

void refuse_for_printing(const PageRequest& look) {
  const std::pair<bool, const char*> options[] = {{!look.image, "image"},
                                                  {look.dpi.has_value(), "dpi"},
                                                  {look.width != 0, "width"},
                                                  {look.height != 0, "height"},
                                                  {look.stretch, "stretch"},
                                                  {look.max_side != 0, "max_side"},
                                                  {look.region != Region(), "region"},
                                                  {look.crop != Crop(), "crop"},
                                                  {look.transparent, "transparent"},
                                                  {look.format.has_value(), "format"},
                                                  {look.only != Only::all, "only"},
                                                  {look.extracts_text(), "text"},
                                                  {!look.parts.empty(), "parts"}};
  for (const auto& [is_set, name] : options) {
    if (is_set)
      throw OptionError(name, "it is not for printing, which fits the whole page to the paper");
  }
}

}  // namespace

std::vector<Warning> print_in_bands(Renderer& renderer, const Document& document, int page,
                                    const Paper& paper, const PageRequest& look,
                                    const BandSink& send, const CancelToken& token) {
  refuse_for_printing(look);
  if (paper.width <= 0 || paper.height <= 0 || !(paper.dpi_x > 0) || !(paper.dpi_y > 0) ||
      !std::isfinite(paper.dpi_x * paper.dpi_y)) {
    throw std::invalid_argument("the paper has no size or no resolution");
  }
  // Copies, since a reply that runs during a wait may change what the arguments refer to.
  const Document source = document;  // NOLINT(performance-unnecessary-copy-initialization)
  const Paper sheet = paper;
  const TaskOptions until{.token = token};
  PageRequest request = look;

  PageSize size = source.page_size(page);
  // Only the worker measures the media box, and it says why a page cannot be measured.
  if (request.box != Box::crop || size.width == 0) {
    const PageRequest measure{.max_side = 1, .box = request.box};
    size = renderer.page(source, page, measure, until).get().content().size;
  }
  if (request.rotate / 90 % 2 != 0) std::swap(size.width, size.height);
  const double width = size.width * sheet.dpi_x / 72;
  const double height = size.height * sheet.dpi_y / 72;
  const double scale = std::min({1.0, sheet.width / width, sheet.height / height});

  request.print = request.stretch = true;
  request.width = std::max(1, static_cast<int>(std::lround(width * scale)));
  request.height = std::max(1, static_cast<int>(std::lround(height * scale)));
  const int rows = std::max(1, pixels_in_a_part / request.width);
  std::set<Warning> warnings;
  for (int top = 0; top < request.height; top += rows) {
    request.region = {0, top, request.width, rows};
    const Page part = renderer.page(source, page, request, until).get();
    warnings.insert(part.warnings().begin(), part.warnings().end());
    cut_into_bands(part, [&](Band band) {
      band.place.x += (sheet.width - request.width) / 2;
      band.place.y += (sheet.height - request.height) / 2 + top;
      send(band);
    });
  }
  return {warnings.begin(), warnings.end()};
}

}  // namespace spool::pdf
