#include "worker/pdfium/page_weight.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <vector>

#include <qpdf/Pipeline.hh>

#include "worker/objects/streams.hpp"

namespace spool::worker {
namespace {

// Bytes of content that PDFium may parse for one sampled page: several times a page of prose.
constexpr std::size_t heaviest_sampled_page = std::size_t{128} << 10U;
constexpr std::size_t heaviest_sampled_fonts = std::size_t{8} << 20U;  // Their programs and maps.
constexpr int deepest_sampled_form = 4;

// Counts content, and the operators in it that may draw a form. Throws if there is too much.
class ContentScale final : public Pipeline {
 public:
  ContentScale() : Pipeline("scale", nullptr) {}

#if QPDF_MAJOR_VERSION >= 11
  void write(const unsigned char* data, std::size_t size) override {
#else
  void write(unsigned char* data, std::size_t size) override {
#endif
    bytes += size;
    if (bytes > heaviest_sampled_page) throw std::length_error("too much content");
    for (std::size_t at = 0; at < size; ++at) {
      if (last_ == 'D' && data[at] == 'o') ++draws;
      last_ = data[at];
    }
  }
  void finish() override {}

  std::size_t bytes = 0;
  std::size_t draws = 0;

 private:
  unsigned char last_ = 0;
};

}  // namespace

bool PageScale::has_light_fonts(const objects::Object& resources) {
  std::size_t& left = fonts_left_;
  constexpr std::size_t least_charge = 4096;  // For a font, so that their number is bounded too.
  objects::Object fonts = objects::entry(resources, "/Font");
  if (!fonts.isDictionary()) return true;
  for (const auto& [name, font] : fonts.getDictAsMap()) {
    if (left < least_charge) return false;
    left -= least_charge;
    objects::Object descendants = objects::entry(font, "/DescendantFonts");
    const bool composite = descendants.isArray() && descendants.getArrayNItems() > 0;
    const objects::Object descriptor =
        objects::entry(composite ? descendants.getArrayItem(0) : font, "/FontDescriptor");
    for (objects::Object stream :
         {objects::entry(font, "/ToUnicode"), objects::entry(font, "/Encoding"),
          objects::entry(descriptor, "/FontFile"), objects::entry(descriptor, "/FontFile2"),
          objects::entry(descriptor, "/FontFile3")}) {
      if (!stream.isStream()) continue;
      auto known = font_sizes_.find(stream.getObjGen());
      if (known == font_sizes_.end()) {
        const auto data = objects::data_of(stream, left);
        if (!data || data->size() > left) return false;
        known = font_sizes_.emplace(stream.getObjGen(), data->size()).first;
      }
      if (known->second > left) return false;
      left -= known->second;
    }
  }
  return true;
}

std::size_t PageScale::weight_of(objects::Object content, const objects::Object& resources,
                                 int depth) {
  std::size_t& left = content_left_;
  constexpr std::size_t too_heavy = heaviest_sampled_page + 1;
  constexpr std::size_t least_charge = 256;  // For a stream, so that empty ones count too.
  ContentScale scale;
  for (objects::Object stream :
       content.isArray() ? content.getArrayAsVector() : std::vector{content}) {
    if (!stream.isStream()) continue;
    const std::size_t before = scale.bytes;
    if (!stream.pipeStreamData(&scale, nullptr, 0, qpdf_dl_generalized, true)) return too_heavy;
    const std::size_t charge = scale.bytes - before + least_charge;
    if (charge > left || scale.bytes > heaviest_sampled_page) return too_heavy;
    left -= charge;
  }
  if (!has_light_fonts(resources)) return too_heavy;
  objects::Object drawn = objects::entry(resources, "/XObject");
  if (scale.draws == 0 || !drawn.isDictionary()) return scale.bytes;
  if (depth == deepest_sampled_form) return too_heavy;
  std::size_t heaviest = 0;
  for (const auto& [name, form] : drawn.getDictAsMap()) {
    if (left == 0) return too_heavy;
    --left;
    if (!objects::entry(form, "/Subtype").isNameAndEquals("/Form")) continue;
    objects::Object own = objects::entry(form, "/Resources");
    heaviest = std::max(heaviest, weight_of(form, own.isNull() ? resources : own, depth + 1));
    if (heaviest >= too_heavy) return too_heavy;
  }
  return std::min(scale.bytes + scale.draws * heaviest, too_heavy);
}

bool PageScale::is_light(const objects::Object& page) {
  content_left_ = heaviest_sampled_page;
  fonts_left_ = heaviest_sampled_fonts;
  try {
    return !objects::entry(page, "/Contents").isNull() &&
           weight_of(objects::entry(page, "/Contents"),
                     objects::inherited_entry(page, "/Resources"), 0) <= heaviest_sampled_page;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace spool::worker
