// What the renderer's tasks give: documents, outputs and files.

#include <algorithm>
#include <optional>
#include <string>

#include <spool/pdf/json.hpp>
#include <spool/pdf/page_map.hpp>
#include <spool/pdf/selection.hpp>

#include "capi/pdf_handles.hpp"

using namespace spool;
using namespace spool::capi;

namespace {

const pdf::Page& page_or_none(const spool_pdf_output* output) {
  // Never destroyed, since threads may use it while the program exits.
  static const pdf::Page& none = *new pdf::Page;
  return output != nullptr ? output->page : none;
}

void append_entries(const std::vector<pdf::OutlineEntry>& entries, int depth,
                    std::vector<spool_pdf_outline_entry>& list) {
  for (const pdf::OutlineEntry& entry : entries) {
    list.push_back({0, entry.title.c_str(), entry.page.value_or(-1), depth, entry.left.value_or(-1),
                    entry.top.value_or(-1), entry.zoom.value_or(0),
                    entry.kind ? to_string(*entry.kind).data() : "", entry.uri.c_str(),
                    entry.target.c_str()});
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

const std::vector<const pdf::Link*>& links_in(const spool_pdf_output* output) {
  if (need(output, "output").page.content().links) return output->links;
  throw Failure(SPOOL_INVALID_ARGUMENT, "the page's links were not asked for");
}

const pdf::Page& page_with_characters(const spool_pdf_output* output) {
  const pdf::Page& page = need(output, "output").page;
  if (page.content().characters) return page;
  throw Failure(SPOOL_INVALID_ARGUMENT, "the page's characters were not asked for");
}

spool_status map_box(const spool_pdf_options* options, pdf::PageSize size, spool_pdf_box* box,
                     bool to_pixels) {
  return guard([&] {
    const auto [x0, y0, x1, y1] = need(box, "box");
    const pdf::PageMap map(size, options != nullptr ? options->values.request : pdf::PageRequest());
    const pdf::Bounds given{x0, y0, x1, y1};
    *box = box_of(to_pixels ? map.to_pixels(given) : map.to_points(given));
  });
}

}  // namespace

spool_status spool_pdf_task_document(spool_task* task, spool_pdf_document** document) {
  return guard([&] {
    auto& made = output(document, "document");
    made = new spool_pdf_document(
        describe_document(result_of<pdf::Document>(task, "the task does not open a document")));
  });
}

spool_status spool_pdf_task_output(spool_task* task, spool_pdf_output** output) {
  return guard([&] {
    auto& made = capi::output(output, "output");
    made = new spool_pdf_output{result_of<pdf::Page>(task, "the task is not for a page of a PDF")};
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

int spool_pdf_output_width(const spool_pdf_output* output) { return page_or_none(output).width(); }

int spool_pdf_output_height(const spool_pdf_output* output) {
  return page_or_none(output).height();
}

double spool_pdf_output_dpi(const spool_pdf_output* output) { return page_or_none(output).dpi(); }

int spool_pdf_output_stride(const spool_pdf_output* output) {
  return page_or_none(output).stride();
}

const uint8_t* spool_pdf_output_data(const spool_pdf_output* output, size_t* count) {
  std::span<const std::byte> data;
  guard([&] { data = page_or_none(output).bytes(); });
  if (count != nullptr) *count = data.size();
  return data.empty() ? nullptr : reinterpret_cast<const uint8_t*>(data.data());
}

int spool_pdf_output_has_alpha(const spool_pdf_output* output) {
  return page_or_none(output).has_alpha() ? 1 : 0;
}

spool_status spool_pdf_output_copy_pixels(const spool_pdf_output* output, uint8_t* top_row,
                                          int stride, spool_pdf_pixel_format format) {
  return guard([&] {
    need(output, "output").page.copy_pixels(top_row, stride, static_cast<pdf::PixelFormat>(format));
  });
}

const char* spool_pdf_output_text(const spool_pdf_output* output) {
  return page_or_none(output).text().c_str();
}

uint64_t spool_pdf_output_warnings(const spool_pdf_output* output) {
  return warning_bits(page_or_none(output).warnings());
}

size_t spool_pdf_output_word_count(const spool_pdf_output* output) {
  return page_or_none(output).words().size();
}

size_t spool_pdf_output_link_count(const spool_pdf_output* output) {
  return output != nullptr ? output->links.size() : 0;
}

const char* spool_pdf_output_label(const spool_pdf_output* output) {
  const auto& label = page_or_none(output).content().label;
  return label ? label->c_str() : "";
}

int spool_pdf_output_rotation(const spool_pdf_output* output) {
  return page_or_none(output).content().rotation;
}

spool_status spool_pdf_output_page_size(const spool_pdf_output* output, double* width,
                                        double* height) {
  return guard([&] {
    capi::output(width, "width");
    capi::output(height, "height");
    const pdf::PageSize size = need(output, "output").page.content().size;
    *width = size.width;
    *height = size.height;
  });
}

spool_status spool_pdf_output_json(const spool_pdf_output* output, const char* field,
                                   const char** json) {
  return guard([&] {
    auto& made = capi::output(json, "json");
    const pdf::Page& page = need(output, "output").page;
    const std::string name = or_empty(field);
    made = output->json.get(name.c_str(), [&] {
      std::optional<std::string> text =
          name.empty() ? pdf::to_json(page) : pdf::field_to_json(page, name);
      if (text) return std::move(*text);
      throw Failure(SPOOL_INVALID_ARGUMENT,
                    name + ": the page has no such field; text and parts must be asked for");
    });
  });
}

spool_status spool_pdf_output_word(const spool_pdf_output* output, size_t index,
                                   spool_pdf_word* word) {
  return guard([&] {
    fill(word, "spool_pdf_word", [&] {
      const pdf::Word& found = item_at(need(output, "output").page.words(), index);
      return spool_pdf_word{0, found.text.c_str(), box_of(found.box), found.line, found.block};
    });
  });
}

spool_status spool_pdf_output_facts(const spool_pdf_output* output, spool_pdf_facts* facts) {
  return guard([&] {
    fill(facts, "spool_pdf_facts", [&] {
      const auto& found = need(output, "output").page.facts();
      if (!found) throw Failure(SPOOL_INVALID_ARGUMENT, "the page's text was not asked for");
      return spool_pdf_facts{0,
                             found->image_coverage,
                             found->image_dpi.value_or(0),
                             found->invisible_chars,
                             found->unmapped_chars,
                             found->needs_ocr,
                             0,
                             found->hidden_chars,
                             0};
    });
  });
}

spool_status spool_pdf_output_info(const spool_pdf_output* output, spool_pdf_info* info) {
  return guard([&] {
    fill(info, "spool_pdf_info", [&] {
      const size_t count = links_in(output).size();
      const pdf::PageContent& found = output->page.content();
      return spool_pdf_info{0, spool_pdf_output_label(output), count, found.links_truncated,
                            found.rotation};
    });
  });
}

spool_status spool_pdf_output_link(const spool_pdf_output* output, size_t index,
                                   spool_pdf_link* link) {
  return guard([&] {
    fill(link, "spool_pdf_link", [&] {
      const pdf::Link& found = *item_at(links_in(output), index);
      return spool_pdf_link{0, found.uri.c_str(), box_of(found.box), found.page.value_or(-1), 0};
    });
  });
}

spool_status spool_pdf_output_character_at(const spool_pdf_output* output, double x, double y,
                                           double reach, int* start) {
  return guard([&] {
    need(start, "start") = -1;
    const pdf::Character* const found = character_at(page_with_characters(output), x, y, reach);
    if (found != nullptr) *start = found->start;
  });
}

spool_status spool_pdf_output_place_at(const spool_pdf_output* output, double x, double y,
                                       int* place) {
  return guard([&] {
    int& found = capi::output(place, "place");
    found = place_at(page_with_characters(output), x, y);
  });
}

spool_status spool_pdf_output_text_between(const spool_pdf_output* output, int start, int end,
                                           const char** text, size_t* count) {
  return guard([&] {
    capi::output(text, "text");
    capi::output(count, "count");
    const std::string_view found = text_between(need(output, "output").page, start, end);
    *text = found.data();
    *count = found.size();
  });
}

spool_status spool_pdf_output_boxes_between(const spool_pdf_output* output, int start, int end,
                                            spool_pdf_box* boxes, size_t capacity, size_t* count) {
  return guard([&] {
    capi::output(count, "count");
    const auto room = items(boxes, capacity, "boxes");
    const std::vector<pdf::Bounds> found = boxes_between(page_with_characters(output), start, end);
    for (size_t at = 0; at < std::min(capacity, found.size()); ++at) room[at] = box_of(found[at]);
    *count = found.size();
  });
}

spool_status spool_pdf_to_pixels(const spool_pdf_options* options, double page_width,
                                 double page_height, spool_pdf_box* box) {
  return map_box(options, {page_width, page_height}, box, true);
}

spool_status spool_pdf_to_points(const spool_pdf_options* options, double page_width,
                                 double page_height, spool_pdf_box* box) {
  return map_box(options, {page_width, page_height}, box, false);
}

/// One of its lists is empty.
struct spool_pdf_files {
  std::vector<pdf::Attachment> attachments{};
  std::vector<pdf::EmbeddedImage> images{};
  KeptTexts json{};
};

spool_status spool_pdf_list_attachments(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                        const spool_task_options* task_options, spool_task** task) {
  return start_read(renderer, document, task_options, task, [] { return pdf::AttachmentList{}; });
}

spool_status spool_pdf_list_images(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                   int page, const spool_task_options* task_options,
                                   spool_task** task) {
  return start_read(renderer, document, task_options, task, [&] { return pdf::ImageList{page}; });
}

spool_status spool_pdf_task_files(spool_task* task, spool_pdf_files** files) {
  return guard([&] {
    auto& made = output(files, "files");
    if (const auto* images = dynamic_cast<const TaskOf<pdf::ImageList::Result>*>(task)) {
      made = new spool_pdf_files{.images = images->handle().get()};
    } else {
      made = new spool_pdf_files{
          result_of<pdf::AttachmentList::Result>(task, "the task does not list files")};
    }
  });
}

void spool_pdf_files_free(spool_pdf_files* files) { delete files; }

size_t spool_pdf_files_count(const spool_pdf_files* files) {
  return files != nullptr ? files->attachments.size() + files->images.size() : 0;
}

const char* spool_pdf_files_name(const spool_pdf_files* files, size_t index) {
  return files != nullptr && index < files->attachments.size()
             ? files->attachments[index].name.c_str()
             : "";
}

int64_t spool_pdf_files_size(const spool_pdf_files* files, size_t index) {
  return files != nullptr && index < files->attachments.size()
             ? files->attachments[index].size.value_or(-1)
             : -1;
}

spool_status spool_pdf_files_json(const spool_pdf_files* files, const char** json) {
  return guard([&] {
    auto& made = output(json, "json");
    made = need(files, "files").json.get("", [&] {
      return files->images.empty() ? pdf::to_json(files->attachments) : pdf::to_json(files->images);
    });
  });
}

spool_status spool_pdf_read_file(spool_pdf_renderer* renderer, spool_pdf_document* document,
                                 const spool_pdf_files* files, size_t index,
                                 const spool_task_options* task_options, spool_task** task) {
  if (files != nullptr && !files->images.empty()) {
    return start_read(renderer, document, task_options, task,
                      [&] { return item_at(files->images, index); });
  }
  return start_read(renderer, document, task_options, task,
                    [&] { return item_at(need(files, "files").attachments, index); });
}

struct spool_pdf_bytes {
  pdf::Bytes file;
};

spool_status spool_pdf_task_bytes(spool_task* task, spool_pdf_bytes** bytes) {
  return guard([&] {
    auto& made = output(bytes, "bytes");
    made = new spool_pdf_bytes{result_of<pdf::Bytes>(task, "the task does not give a file")};
  });
}

const uint8_t* spool_pdf_bytes_data(const spool_pdf_bytes* bytes, size_t* count) {
  const size_t size = bytes != nullptr ? bytes->file.size() : 0;
  if (count != nullptr) *count = size;
  return size == 0 ? nullptr : reinterpret_cast<const uint8_t*>(bytes->file.data());
}

void spool_pdf_bytes_free(spool_pdf_bytes* bytes) { delete bytes; }
