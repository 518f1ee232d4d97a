#include "worker/text/spelling_sample.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <qpdf/Pipeline.hh>

#include "worker/layout/unicode.hpp"
#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker {
namespace {

// Each worker pays for the sample, so it is about as much as one full page. Of a long document a
// few more pages would still miss most words.
constexpr std::size_t enough_characters = 5000;
constexpr std::int64_t longest_read_whole = 8;  // In pages.
constexpr std::int64_t pages_of_a_longer = 3;
// Bytes of content that PDFium may parse for one sampled page: several times a page of prose. A
// page that is slow or hostile must not take down the others, so it is left out.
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

// The bytes that may still be decoded to weigh a page.
struct Allowance {
  std::size_t content = heaviest_sampled_page;
  std::size_t fonts = heaviest_sampled_fonts;
};

bool has_light_fonts(const objects::Object& resources, std::size_t& left) {
  constexpr std::size_t least_charge = 4096;  // For a font, so that their number is bounded too.
  using objects::entry;
  objects::Object fonts = entry(resources, "/Font");
  if (!fonts.isDictionary()) return true;
  for (const auto& [name, font] : fonts.getDictAsMap()) {
    if (left < least_charge) return false;
    left -= least_charge;
    objects::Object descendants = entry(font, "/DescendantFonts");
    const bool composite = descendants.isArray() && descendants.getArrayNItems() > 0;
    const objects::Object descriptor =
        entry(composite ? descendants.getArrayItem(0) : font, "/FontDescriptor");
    for (objects::Object stream :
         {entry(font, "/ToUnicode"), entry(font, "/Encoding"), entry(descriptor, "/FontFile"),
          entry(descriptor, "/FontFile2"), entry(descriptor, "/FontFile3")}) {
      if (!stream.isStream()) continue;
      const auto data = objects::data_of(stream, left);
      if (!data || data->size() > left) return false;
      left -= data->size();
    }
  }
  return true;
}

// At most how many bytes PDFium parses for this content: as if it always drew its heaviest form.
std::size_t weight_of(objects::Object content, const objects::Object& resources, int depth,
                      Allowance& allowance) {
  std::size_t& left = allowance.content;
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
  if (!has_light_fonts(resources, allowance.fonts)) return too_heavy;
  objects::Object drawn = objects::entry(resources, "/XObject");
  if (scale.draws == 0 || !drawn.isDictionary()) return scale.bytes;
  if (depth == deepest_sampled_form) return too_heavy;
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

bool is_light(const objects::Object& page) {
  Allowance allowance;
  try {
    return !objects::entry(page, "/Contents").isNull() &&
           weight_of(objects::entry(page, "/Contents"),
                     objects::inherited_entry(page, "/Resources"), 0,
                     allowance) <= heaviest_sampled_page;
  } catch (const std::exception&) {
    return false;
  }
}

// In PDFium's own order, which is good enough for single words. It gives the hyphen at the end of a
// line as U+0002, and no line end after it. Both halves of such a word are left out.
std::u32string unbroken_words_on(Document& document, int index) {
  const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.handle(), index));
  if (!page) return {};
  const pdfium::Owned<pdfium::TextPage> text(pdfium::FPDFText_LoadPage(page.get()));
  if (!text) return {};
  constexpr char32_t line_end_hyphen = 2;
  std::u32string words;
  bool is_broken = false;
  const int count = pdfium::FPDFText_CountChars(text.get());
  for (int at = 0; at < count; ++at) {
    const char32_t c = pdfium::FPDFText_GetUnicode(text.get(), at);
    if (c == line_end_hyphen) {
      while (!words.empty() && layout::is_part_of_word(words.back())) words.pop_back();
      words += U'.';
    }
    is_broken = c == line_end_hyphen || (is_broken && c > U' ');
    if (!is_broken) words += c;
  }
  return layout::whole_characters(words);
}

}  // namespace

const layout::Spellings& sampled_spellings(Document& document) {
  std::shared_ptr<const layout::Spellings>& kept = document.spellings();
  if (kept) return *kept;
  auto spellings = std::make_shared<layout::Spellings>();
  const std::int64_t pages = document.page_count();
  // A document of one page has nothing more to tell.
  const std::int64_t steps = pages == 1                    ? 0
                             : pages <= longest_read_whole ? pages
                                                           : pages_of_a_longer;
  std::size_t characters = 0;
  for (std::int64_t step = 0; step < steps && characters < enough_characters; ++step) {
    const auto index = static_cast<int>(step * pages / steps);
    if (!is_light(document.parser().page(index))) continue;
    const std::u32string words = unbroken_words_on(document, index);
    spellings->add(words);
    characters += words.size();
  }
  spellings->finish();
  document.check_reads();
  kept = std::move(spellings);
  return *kept;
}

}  // namespace spool::worker
