#include "worker/images/large_images.hpp"

#include <algorithm>
#include <cmath>

#include "os/self.hpp"
#include "worker/images/decoding.hpp"
#include "worker/images/kernels.hpp"
#include "worker/images/self_test.hpp"
#include "worker/objects/parser.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker {
namespace {

// Costs, as the number of pixels on which we gain as much. The survey reads the content again, and
// each pass of PDFium goes by all objects.
constexpr double cost_of_page = 400'000;
constexpr double cost_of_parsing_object = 1'000;
constexpr double cost_of_image = 20'000;
constexpr double cost_of_passing_object = 4;

// An upper bound, which is quick to tell.
double pixels_in_images(LoadedPage& page, const images::Sheet& sheet) {
  double pixels = 0;
  for (const PageImage& image : page.images()) {
    unsigned width = 0;
    unsigned height = 0;
    pdfium::FPDFImageObj_GetImagePixelSize(image.object, &width, &height);
    const pdfium::Matrix m = image.to_page * sheet.page_to_pixels;
    const double own = static_cast<double>(width) * height + std::abs(m.a * m.d - m.b * m.c);
    if (own >= cost_of_image) pixels += own;
  }
  return pixels;
}

double gain_of(const images::Outline::Candidate& image, pdfium::Object* object,
               const image::Bitmap& bitmap) {
  const int filters = pdfium::FPDFImageObj_GetImageFilterCount(object);
  const std::string codec = filter_of(object, filters - 1);
  const int oversize = images::oversize(image, bitmap);
  if (codec == "JPXDecode" && oversize > 1) return 0;
  const int reduction = codec == "DCTDecode" && images::is_reducible(image) ? oversize : 1;
  const auto area = [](protocol::Rect part) {
    return static_cast<double>(part.width) * part.height;
  };
  const double source = area({0, 0, image.width, image.height}) / reduction / reduction;
  return area(image.place.visible) * (1 + source / area(image.place.whole));
}

// PDFium blends other annotations, as it does transparent objects.
bool has_only_plain_links(pdfium::Page* page) {
  for (int i = pdfium::FPDFPage_GetAnnotCount(page) - 1; i >= 0; --i) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(page, i));
    if (pdfium::FPDFAnnot_GetSubtype(annotation.get()) != pdfium::annotation_link ||
        pdfium::FPDFAnnot_HasKey(annotation.get(), "AP") != 0) {
      return false;
    }
  }
  return true;
}

// PDFium and the parser may rebuild a damaged file in different ways.
bool is_read_one_way(const LoadedPage& page) {
  return pdfium::FPDF_DocumentHasValidCrossReferenceTable(page.document()) != 0;
}

}  // namespace

LargeImages::Use LargeImages::use_from_environment() {
  return os::environment_variable("SPOOL_FAST_IMAGES") == "off" ? Use::never : Use::where_better;
}

images::Outline LargeImages::choose(LoadedPage& page, const images::Sheet& sheet) const {
  const bool weigh = use_ == Use::where_better;
  if (use_ == Use::never || page.images().empty() || images::kernels() == nullptr ||
      (weigh && pixels_in_images(page, sheet) < cost_of_page) || !is_read_one_way(page) ||
      (sheet.annotations && !has_only_plain_links(page.handle()))) {
    return {};
  }
  images::Outline outline = images::make_outline(page.handle(), sheet.page_to_pixels,
                                                 static_cast<int>(sheet.bitmap.width),
                                                 static_cast<int>(sheet.bitmap.height));
  if (!weigh) return outline;
  const auto objects = static_cast<double>(outline.complexity);
  double total = -cost_of_page - cost_of_parsing_object * objects;
  std::erase_if(outline.candidates, [&](const images::Outline::Candidate& image) {
    const double gain = gain_of(image, outline.entries[image.entry].object, sheet.bitmap) -
                        cost_of_image - cost_of_passing_object * objects;
    total += std::max(gain, 0.0);
    return gain <= 0;
  });
  if (total <= 0) return {};
  return outline;
}

void LargeImages::draw(LoadedPage& page, const images::Sheet& sheet) {
  const images::Outline outline = choose(page, sheet);
  if (outline.candidates.empty() || !images::passes_self_test()) return sheet.draw_pass(true);
  ++pages_tried_;
  objects::Parser& parser = page.owner().parser();
  auto facts =
      images::survey_images(parser.catalog(), parser.page(page.index()), outline, sheet.poll);
  // PDFium may have read something else there.
  const auto is_garbled = [&](objects::ObjectId id) { return parser.is_garbled(id); };
  for (std::optional<images::Facts>& each : facts) {
    if (each && std::ranges::any_of(each->sources, is_garbled)) each.reset();
  }
  for (const auto [ordinal, sound] :
       images::draw_in_passes(page.handle(), sheet, outline, facts, use_ == Use::where_better)) {
    ++taken_;
    if (sound) page.images().at(ordinal).known_sound = true;
  }
}

}  // namespace spool::worker
