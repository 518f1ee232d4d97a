#include "worker/text/spelling_sample.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "worker/layout/unicode.hpp"
#include "worker/pdfium/page_weight.hpp"

namespace spool::worker {
namespace {

// Each worker pays for the sample, so it is about as much as one full page. Of a long document a
// few more pages would still miss most words.
constexpr std::size_t enough_characters = 5000;
constexpr std::int64_t longest_read_whole = 8;  // In pages.
constexpr std::int64_t pages_of_a_longer = 3;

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
  PageScale scale;
  for (std::int64_t step = 0; step < steps && characters < enough_characters; ++step) {
    const auto index = static_cast<int>(step * pages / steps);
    if (!scale.is_light(document.parser().page(index))) continue;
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
