// What the renderer's tasks give: documents and outputs.

#include "capi/pdf_results.hpp"

#include <any>

#include <spool/pdf/image.hpp>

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
    made.text = file->text().c_str();
  } else if (const auto* text = result_of<pdf::PageText>(task)) {
    made = describe_page(*text);
    made.text = text->text().c_str();
  } else {
    throw Failure(SPOOL_INVALID_ARGUMENT,
                  "the task is not from spool_pdf_render, spool_pdf_encode or spool_pdf_text");
  }
  return made;
}

template <class Field>
Field field_of(const spool_pdf_output* output, Field spool_pdf_output::*field) {
  return output != nullptr ? output->*field : spool_pdf_output{}.*field;
}

}  // namespace

spool_status spool_pdf_task_document(spool_task* task, spool_pdf_document** document) {
  return guard([&] {
    auto& made = output(document, "document");
    const auto* opened = result_of<pdf::Document>(need(task, "task"));
    if (opened != nullptr) made = new spool_pdf_document{*opened};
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
