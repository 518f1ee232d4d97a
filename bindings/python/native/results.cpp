#include "results.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <array>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace spool::python {
namespace {

int lend_bytes(PyObject* self, Py_buffer* view, int flags) {
  const std::span<const std::byte> bytes = nb::inst_ptr<pdf::EncodedImage>(self)->bytes();
  return PyBuffer_FillInfo(view, self, const_cast<std::byte*>(bytes.data()),
                           static_cast<Py_ssize_t>(bytes.size()), 1, flags);
}

std::optional<int> from_one(std::optional<int> page) {
  return page ? std::optional(*page + 1) : std::nullopt;
}

nb::tuple box_of(const pdf::Bounds& box) { return nb::make_tuple(box.x0, box.y0, box.x1, box.y1); }

nb::list warnings_of(const std::vector<pdf::Warning>& warnings) {
  nb::list names;
  for (const pdf::Warning warning : warnings) names.append(to_string(warning));
  return names;
}

nb::list entries_of(const std::vector<pdf::OutlineEntry>& entries) {
  nb::list list;
  for (const pdf::OutlineEntry& entry : entries) {
    list.append(nb::make_tuple(entry.title, from_one(entry.page), entries_of(entry.children)));
  }
  return list;
}

void add_image(nb::dict& page, const pdf::EncodedImage& image) {
  if (image.bytes().empty()) return;
  page["_data"] = nb::cast(image, nb::rv_policy::copy);
  page["width"] = image.width();
  page["height"] = image.height();
  page["dpi"] = image.dpi();
}

void add_text(nb::dict& page, const std::string& text, const std::vector<pdf::Word>& words,
              const std::optional<pdf::PageFacts>& facts) {
  if (!facts) return;
  nb::list list;
  for (const pdf::Word& word : words) {
    list.append(nb::make_tuple(word.text, box_of(word.box), word.line, word.block));
  }
  page["text"] = text;
  page["words"] = list;
  page["needs_ocr"] = facts->needs_ocr;
  page["image_coverage"] = facts->image_coverage;
  page["image_dpi"] = facts->image_dpi;
  page["invisible_chars"] = facts->invisible_chars;
  page["unmapped_chars"] = facts->unmapped_chars;
}

/// A page becomes a dict of the attributes of spool.Page.
struct Converter {
  nb::object operator()(const pdf::Document& document) const {
    return nb::cast(document, nb::rv_policy::copy);
  }

  nb::object operator()(const pdf::EncodedImage& image) const {
    nb::dict page;
    page["warnings"] = warnings_of(image.warnings());
    add_image(page, image);
    add_text(page, image.text(), image.words(), image.facts());
    return page;
  }

  nb::object operator()(const pdf::PageText& text) const {
    nb::dict page;
    page["warnings"] = warnings_of(text.warnings());
    add_text(page, text.text(), text.words(), text.facts());
    return page;
  }

  nb::object operator()(const pdf::PageInfo& info) const {
    nb::list links;
    for (const pdf::Link& link : info.links) {
      links.append(nb::make_tuple(box_of(link.box), from_one(link.page),
                                  link.page ? std::nullopt : std::optional(link.uri)));
    }
    return nb::make_tuple(info.label, info.rotation, links, info.links_truncated);
  }

  nb::object operator()(const pdf::PageReport& report) const {
    nb::dict page;
    page["file"] = name_to_python(report.file.string());
    page["number"] = from_one(report.page);
    page["page_count"] = report.page_count;
    page["warnings"] = warnings_of(report.warnings);
    if (!report.output.empty()) page["output"] = name_to_python(report.output.string());
    if (report.error) page["error"] = to_python(*report.error);
    add_image(page, report.image);
    add_text(page, report.text, report.words, report.facts);
    return page;
  }

  nb::object operator()(const pdf::BatchSummary& summary) const {
    if (summary.stopped_by) throw pdf::Error(*summary.stopped_by);
    return nb::make_tuple(summary.ok, summary.skipped, summary.failed);
  }

  nb::object operator()(const std::exception_ptr& error) const { std::rethrow_exception(error); }
};

}  // namespace

nb::object name_to_python(const std::string& name) {
  PyObject* text =
      PyUnicode_DecodeFSDefaultAndSize(name.data(), static_cast<Py_ssize_t>(name.size()));
  if (text == nullptr) throw nb::python_error();
  return nb::steal(text);
}

nb::object to_python(const Outcome& outcome) { return std::visit(Converter(), outcome); }

nb::object to_python(const pdf::Error& error) {
  const nb::object file = error.file().empty() ? nb::none() : name_to_python(error.file());
  return nb::module_::import_("spool._errors")
      .attr("Error")(to_string(error.code()), name_to_python(error.cause()), file,
                     from_one(error.page()));
}

void bind_results(nb::module_& module) {
  static std::array<PyType_Slot, 2> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(lend_bytes)}, {0, nullptr}}};
  nb::class_<pdf::EncodedImage>(module, "Buffer", nb::type_slots(slots.data()))
      .def("__len__", [](const pdf::EncodedImage& image) { return image.bytes().size(); });

  using pdf::Document;
  nb::class_<Document>(module, "Document")
      .def("page_count", &Document::page_count)
      .def("encrypted", &Document::encrypted)
      .def("pdf_version", &Document::pdf_version)
      .def("metadata", &Document::metadata)
      .def("warnings", [](const Document& document) { return warnings_of(document.warnings()); })
      .def("outline",
           [](const Document& document) { return entries_of(document.outline().entries); })
      .def("outline_truncated",
           [](const Document& document) { return document.outline().truncated; })
      .def("page_size", [](const Document& document, int page) {
        const pdf::PageSize size = document.page_size(page);
        return nb::make_tuple(size.width, size.height);
      });
}

}  // namespace spool::python
