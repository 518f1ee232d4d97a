#include "worker/pdfium/page_weight.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <vector>

#include <qpdf/Pipeline.hh>

#include "worker/objects/streams.hpp"

namespace spool::worker {
namespace {

// In bytes, of the programs and maps of a page's fonts, and its colour profiles.
constexpr std::size_t heaviest_sampled_resources = std::size_t{8} << 20U;
constexpr int deepest_sampled_form = 4;

// Counts content, and the operators in it that may draw a form. Throws if there is too much.
class ContentScale final : public Pipeline {
 public:
  explicit ContentScale(std::size_t most) : Pipeline("scale", nullptr), most_(most) {}

#if QPDF_MAJOR_VERSION >= 11
  void write(const unsigned char* data, std::size_t size) override {
#else
  void write(unsigned char* data, std::size_t size) override {
#endif
    bytes += size;
    if (bytes > most_) throw std::length_error("too much content");
    for (std::size_t at = 0; at < size; ++at) {
      if (last_ == 'D' && data[at] == 'o') ++draws;
      last_ = data[at];
    }
  }
  void finish() override {}

  std::size_t bytes = 0;
  std::size_t draws = 0;

 private:
  std::size_t most_;
  unsigned char last_ = 0;
};

}  // namespace

bool PageScale::spend(std::size_t bytes) {
  if (bytes > resources_left_) return false;
  resources_left_ -= bytes;
  return true;
}

bool PageScale::spend_on_stream(objects::Object stream) {
  if (!stream.isStream() || !paid_.insert(stream.getObjGen()).second) return true;
  auto known = costs_.find(stream.getObjGen());
  if (known == costs_.end()) {
    const auto data = objects::data_of(stream, resources_left_);
    if (!data) return false;
    known = costs_.emplace(stream.getObjGen(), data->size()).first;
  }
  return spend(known->second);
}

// Those of a Type 3 font are content, which PDFium parses with the page.
bool PageScale::spend_on_glyphs(const objects::Object& font, const objects::Object& resources,
                                int depth) {
  objects::Object glyphs = objects::entry(font, "/CharProcs");
  if (!glyphs.isDictionary()) return true;
  if (font.getObjectID() != 0 && !paid_.insert(font.getObjGen()).second) return true;
  if (const auto known = costs_.find(font.getObjGen()); known != costs_.end())
    return spend(known->second);
  if (depth >= deepest_sampled_form) return false;
  objects::Object streams = objects::Object::newArray();
  for (const auto& [name, glyph] : glyphs.getDictAsMap()) streams.appendItem(glyph);
  objects::Object own = objects::entry(font, "/Resources");
  Allowance allowance{heavy_page};
  const std::size_t weight =
      weight_of(streams, own.isNull() ? resources : own, depth + 1, allowance);
  const std::size_t cost =
      std::max(weight, heavy_page - allowance.left) * (heaviest_sampled_resources / heavy_page);
  if (font.getObjectID() != 0) costs_.emplace(font.getObjGen(), cost);
  return spend(cost);
}

bool PageScale::has_light_resources(const objects::Object& resources, int depth) {
  constexpr std::size_t least_charge = 4096;  // For each, so that their number is bounded too.
  if (objects::Object spaces = objects::entry(resources, "/ColorSpace"); spaces.isDictionary()) {
    for (auto [name, space] : spaces.getDictAsMap()) {
      const bool has_data = space.isArray() && space.getArrayNItems() > 1;
      if (!spend(least_charge) || (has_data && !spend_on_stream(space.getArrayItem(1))))
        return false;
    }
  }
  objects::Object fonts = objects::entry(resources, "/Font");
  if (!fonts.isDictionary()) return true;
  for (const auto& [name, font] : fonts.getDictAsMap()) {
    if (!spend(least_charge) || !spend_on_glyphs(font, resources, depth)) return false;
    objects::Object descendants = objects::entry(font, "/DescendantFonts");
    const bool composite = descendants.isArray() && descendants.getArrayNItems() > 0;
    const objects::Object base = composite ? descendants.getArrayItem(0) : font;
    const objects::Object descriptor = objects::entry(base, "/FontDescriptor");
    for (const objects::Object& stream :
         {objects::entry(font, "/ToUnicode"), objects::entry(font, "/Encoding"),
          objects::entry(base, "/CIDToGIDMap"), objects::entry(descriptor, "/FontFile"),
          objects::entry(descriptor, "/FontFile2"), objects::entry(descriptor, "/FontFile3")}) {
      if (!spend_on_stream(stream)) return false;
    }
  }
  return true;
}

std::size_t PageScale::weight_of(objects::Object content, const objects::Object& resources,
                                 int depth, Allowance& allowance) {
  std::size_t& left = allowance.left;
  const std::size_t too_heavy = allowance.most + 1;
  constexpr std::size_t least_charge = 256;  // For a stream, so that empty ones count too.
  ContentScale scale(allowance.most);
  for (objects::Object stream :
       content.isArray() ? content.getArrayAsVector() : std::vector{content}) {
    if (!stream.isStream()) continue;
    const std::size_t before = scale.bytes;
    if (!stream.pipeStreamData(&scale, nullptr, 0, qpdf_dl_generalized, true)) return too_heavy;
    const std::size_t charge = scale.bytes - before + least_charge;
    if (charge > left || scale.bytes >= too_heavy) return too_heavy;
    left -= charge;
  }
  if (!has_light_resources(resources, depth)) return too_heavy;
  objects::Object drawn = objects::entry(resources, "/XObject");
  if (scale.draws == 0 || !drawn.isDictionary()) return scale.bytes;
  if (depth >= deepest_sampled_form) return too_heavy;
  std::size_t heaviest = 0;
  for (const auto& [name, form] : drawn.getDictAsMap()) {
    if (left == 0) return too_heavy;
    --left;
    if (!objects::entry(form, "/Subtype").isNameAndEquals("/Form")) continue;
    objects::Object own = objects::entry(form, "/Resources");
    heaviest =
        std::max(heaviest, weight_of(form, own.isNull() ? resources : own, depth + 1, allowance));
    if (heaviest >= too_heavy) return too_heavy;
  }
  return std::min(scale.bytes + scale.draws * heaviest, too_heavy);
}

bool PageScale::is_light(const objects::Object& page, std::size_t most) {
  resources_left_ = heaviest_sampled_resources;
  paid_.clear();
  Allowance allowance{most};
  try {
    return !objects::entry(page, "/Contents").isNull() &&
           weight_of(objects::entry(page, "/Contents"),
                     objects::inherited_entry(page, "/Resources"), 0, allowance) <= most;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace spool::worker
