// What the renderer's tasks give: documents and outputs.

#include "capi/pdf_results.hpp"

#include <any>
#include <optional>
#include <string>

#include <spool/pdf/page.hpp>

#include "capi/task.hpp"

struct spool_pdf_output {
  std::any owner;  // The C++ result. Its copies share the memory that the fields below point into.
  std::uint64_t warnings = 0;
  int width = 0;
  int height = 0;
  double dpi = 0;
  int stride = 0;
  std::span<const std::uint8_t> data{};
  const char* text = "";
  std::span<const spool::pdf::Word> words{};
  std::optional<spool::pdf::PageFacts> facts{};
  std::optional<spool::pdf::PageInfo> info{};
};

using namespace spool;
using namespace spool::capi;

namespace {

/// Null if the task is of another kind. Otherwise it waits, and throws unless there is a result.
template <class T>
const T* result_of(const spool_task& task) {
  const auto* typed = dynamic_cast<const TaskOf<T>*>(&task);
  return typed != nullptr ? &typed->handle().get() : nullptr;
}

template <class Result>
spool_pdf_output describe_page(const Result& result) {
  static_assert(SPOOL_PDF_WARNING_TRUNCATED_FILE ==
                1U << static_cast<int>(pdf::Warning::truncated_file));
  spool_pdf_output made{.owner = result};
  for (const pdf::Warning warning : result.warnings()) {
    made.warnings |= std::uint64_t{1} << static_cast<int>(warning);
  }
  if constexpr (!std::is_same_v<Result, pdf::PageText>) {
    made.width = result.width();
    made.height = result.height();
    made.dpi = result.dpi();
  }
  if constexpr (!std::is_same_v<Result, pdf::Image>) {
    made.text = result.text().c_str();
    made.words = result.words();
    made.facts = result.facts();
  }
  return made;
}

spool_pdf_output describe_output(const spool_task& task) {
  spool_pdf_output made;
  if (const auto* image = result_of<pdf::Image>(task)) {
    made = describe_page(*image);
    made.stride = image->stride();
    made.data = {image->data(),
                 static_cast<size_t>(made.stride) * static_cast<size_t>(made.height)};
  } else if (const auto* file = result_of<pdf::EncodedImage>(task)) {
    made = describe_page(*file);
    made.data = {reinterpret_cast<const std::uint8_t*>(file->bytes().data()), file->bytes().size()};
  } else if (const auto* text = result_of<pdf::PageText>(task)) {
    made = describe_page(*text);
  } else if (const auto* info = result_of<pdf::PageInfo>(task)) {
    made.info = *info;
  } else {
    throw Failure(SPOOL_INVALID_ARGUMENT, "the task is not for a page of a PDF");
  }
  return made;
}

template <class Field>
Field field_of(const spool_pdf_output* output, Field spool_pdf_output::*field) {
  return output != nullptr ? output->*field : spool_pdf_output{}.*field;
}

void append_entries(const std::vector<pdf::OutlineEntry>& entries, int depth,
                    std::vector<spool_pdf_outline_entry>& list) {
  for (const pdf::OutlineEntry& entry : entries) {
    list.push_back({0, entry.title.c_str(), entry.page.value_or(-1), depth});
    append_entries(entry.children, depth + 1, list);
  }
}

spool_pdf_document describe_document(const pdf::Document& document) {
  spool_pdf_document made{document};
  append_entries(document.outline().entries, 0, made.outline);
  return made;
}

spool_pdf_box box_of(const pdf::Bounds& box) { return {box.x0, box.y0, box.x1, box.y1}; }

const auto& item_at(const auto& list, size_t index) {
  if (index < list.size()) return list[index];
  throw Failure(
      SPOOL_INVALID_ARGUMENT,
      "index " + std::to_string(index) + " is not below the count, " + std::to_string(list.size()));
}

const pdf::PageInfo& info_in(const spool_pdf_output* output) {
  if (const auto& info = need(output, "output").info) return *info;
  throw Failure(SPOOL_INVALID_ARGUMENT, "the output is not from spool_pdf_page_info");
}

}  // namespace

spool_status spool_pdf_task_document(spool_task* task, spool_pdf_document** document) {
  return guard([&] {
    auto& made = output(document, "document");
    const auto* opened = result_of<pdf::Document>(need(task, "task"));
    if (opened != nullptr) made = new spool_pdf_document(describe_document(*opened));
    return unless(opened != nullptr, SPOOL_INVALID_ARGUMENT, "the task does not open a document");
  });
}

spool_status spool_pdf_task_output(spool_task* task, spool_pdf_output** output) {
  return guard([&] {
    auto& made = capi::output(output, "output");
    made = new spool_pdf_output(describe_output(need(task, "task")));
  });
}

void spool_pdf_document_free(spool_pdf_document* document) { delete document; }

int spool_pdf_document_page_count(const spool_pdf_document* document) {
  return document != nullptr ? document->document.page_count() : 0;
}

spool_status spool_pdf_document_page_size(const spool_pdf_document* document, int page,
                                          double* width, double* height) {
  return guard([&] {
    output(width, "width");
    output(height, "height");
    const pdf::PageSize size = need(document, "document").document.page_size(page);
    *width = size.width;
    *height = size.height;
  });
}

const char* spool_pdf_document_metadata(const spool_pdf_document* document, const char* key) {
  if (document == nullptr || key == nullptr) return nullptr;
  // The map's own search would make a string of the key, which can throw.
  for (const auto& [name, value] : document->document.metadata()) {
    if (name == key) return value.c_str();
  }
  return nullptr;
}

size_t spool_pdf_document_outline_count(const spool_pdf_document* document, int* truncated) {
  if (truncated != nullptr)
    *truncated = document != nullptr && document->document.outline().truncated;
  return document != nullptr ? document->outline.size() : 0;
}

spool_status spool_pdf_document_outline_entry(const spool_pdf_document* document, size_t index,
                                              spool_pdf_outline_entry* entry) {
  return guard([&] {
    fill(entry, "spool_pdf_outline_entry",
         [&] { return item_at(need(document, "document").outline, index); });
  });
}

void spool_pdf_output_free(spool_pdf_output* output) { delete output; }

int spool_pdf_output_width(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::width);
}

int spool_pdf_output_height(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::height);
}

double spool_pdf_output_dpi(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::dpi);
}

int spool_pdf_output_stride(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::stride);
}

const uint8_t* spool_pdf_output_data(const spool_pdf_output* output, size_t* count) {
  const auto data = field_of(output, &spool_pdf_output::data);
  if (count != nullptr) *count = data.size();
  return data.data();
}

const char* spool_pdf_output_text(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::text);
}

uint64_t spool_pdf_output_warnings(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::warnings);
}

size_t spool_pdf_output_word_count(const spool_pdf_output* output) {
  return field_of(output, &spool_pdf_output::words).size();
}

spool_status spool_pdf_output_word(const spool_pdf_output* output, size_t index,
                                   spool_pdf_word* word) {
  return guard([&] {
    fill(word, "spool_pdf_word", [&] {
      const pdf::Word& found = item_at(need(output, "output").words, index);
      return spool_pdf_word{0, found.text.c_str(), box_of(found.box), found.line, found.block};
    });
  });
}

spool_status spool_pdf_output_facts(const spool_pdf_output* output, spool_pdf_facts* facts) {
  return guard([&] {
    fill(facts, "spool_pdf_facts", [&] {
      const auto& found = need(output, "output").facts;
      if (!found) throw Failure(SPOOL_INVALID_ARGUMENT, "the page's text was not asked for");
      return spool_pdf_facts{0,
                             found->image_coverage,
                             found->image_dpi.value_or(0),
                             found->invisible_chars,
                             found->unmapped_chars,
                             found->needs_ocr,
                             0};
    });
  });
}

spool_status spool_pdf_output_info(const spool_pdf_output* output, spool_pdf_info* info) {
  return guard([&] {
    fill(info, "spool_pdf_info", [&] {
      const pdf::PageInfo& found = info_in(output);
      return spool_pdf_info{0, found.label.c_str(), found.links.size(), found.links_truncated,
                            found.rotation};
    });
  });
}

spool_status spool_pdf_output_link(const spool_pdf_output* output, size_t index,
                                   spool_pdf_link* link) {
  return guard([&] {
    fill(link, "spool_pdf_link", [&] {
      const pdf::Link& found = item_at(info_in(output).links, index);
      return spool_pdf_link{0, found.uri.c_str(), box_of(found.box), found.page.value_or(-1), 0};
    });
  });
}
