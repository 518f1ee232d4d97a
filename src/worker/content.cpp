#include "worker/content.hpp"

#include <utility>
#include <vector>

#include "worker/navigation.hpp"
#include "worker/text/page/text.hpp"

namespace spool::worker {
namespace {

std::vector<pdf::Word> words_of(std::vector<layout::Word> found) {
  std::vector<pdf::Word> words;
  words.reserve(found.size());
  for (layout::Word& word : found) {
    words.push_back({std::move(word.text), bounds_of(word.box), static_cast<int>(word.line),
                     static_cast<int>(word.block)});
  }
  return words;
}

}  // namespace

pdf::PageContent read_content(const Document& document, const LoadedPage& page,
                              const protocol::Page& asked, protocol::Warnings& warnings) {
  const pdf::PageRequest& request = asked.request;
  const protocol::PageSize size = page.size();
  const TextOptions view = text_options_for(asked, size);
  pdf::PageContent content{.size = {size.width, size.height},
                           .label = read_label(document, page),
                           .rotation = 90 * (pdfium::FPDFPage_GetRotation(page.handle()) & 3)};
  if (request.extracts_text()) {
    PageText read = read_text(page, view);
    warnings.set(pdf::Warning::unmapped_letters, read.facts.unmapped_letters);
    if (read.damaged) warnings.set(pdf::Warning::damaged_content);
    content.facts = read.facts;
    content.text = std::move(read.text);
    if (request.parts.contains(pdf::Part::words)) content.words = words_of(std::move(read.words));
  }
  if (request.parts.contains(pdf::Part::links)) read_links(document, page, view, content);
  return content;
}

}  // namespace spool::worker
