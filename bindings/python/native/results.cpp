#include "results.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace spool::python {
namespace {

using pdf::detail::FieldTraits;
using pdf::detail::for_each_field;
using pdf::detail::HasFields;

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;
template <class T>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<std::vector<T>> = true;

/// Makes an instance of a subclass of `base`, without running any Python.
nb::object instance_of(nb::handle type, PyTypeObject& base, const nb::tuple& arguments) {
  const auto make = reinterpret_cast<newfunc>(PyType_GetSlot(&base, Py_tp_new));
  return checked(make(reinterpret_cast<PyTypeObject*>(type.ptr()), arguments.ptr(), nullptr));
}

/// Turns any member of a result into Python.
class ToPython {
 public:
  /// Boxes get this class, which is spool.Box or derives from it.
  explicit ToPython(nb::handle box_class = {}) : box_class_(box_class) {}

  template <class T>
  nb::object operator()(const T& value, FieldTraits traits = {}) const {
    if constexpr (is_optional<T>) {
      return value ? (*this)(*value, traits) : nb::none();
    } else if constexpr (is_vector<T>) {
      return list_of(value);
    } else if constexpr (HasFields<T>) {
      return record_of(value, class_of<T>());
    } else if constexpr (pdf::NamedEnum<T>) {
      return nb::cast(to_string(value));
    } else if constexpr (std::is_same_v<T, pdf::Bounds>) {
      const nb::tuple edges = nb::make_tuple(value.x0, value.y0, value.x1, value.y1);
      return instance_of(box_class_, PyTuple_Type, nb::make_tuple(edges));
    } else if constexpr (std::is_same_v<T, pdf::FieldValue>) {
      return std::visit(*this, value);
    } else if constexpr (std::is_same_v<T, pdf::PageSize>) {
      return nb::make_tuple(value.width, value.height);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return traits.sparse && value.empty() ? nb::none() : nb::cast(value);
    } else if constexpr (std::is_same_v<T, int>) {
      return nb::cast(traits.page_number ? value + 1 : value);
    } else {
      return nb::cast(value);
    }
  }

  /// Calls `put(name, value)` for each field, with those of a flattened one in its place.
  void put_fields(const auto& owner, const auto& put) const {
    for_each_field(owner, [&]<class T>(const auto& field, const T& value) {
      FieldTraits traits = field.traits;
      if constexpr (is_optional<T>) {
        if constexpr (HasFields<typename T::value_type>) {
          if (traits.flattened) {
            if (value) return put_fields(*value, put);
            return put_fields(typename T::value_type(),
                              [&](const char* name, nb::handle) { put(name, nb::none()); });
          }
        }
        traits.sparse = false;  // Its default is to be unset, so an empty string stays one.
      } else if constexpr (HasFields<T>) {
        if (traits.flattened) return put_fields(value, put);
      }
      put(field.name, (*this)(value, traits));
    });
  }

 private:
  struct RecordClass {
    nb::object type;
    std::vector<nb::object> keys;
  };

  /// The class of spool/_results.py that declares the same fields, in the same order.
  template <class T>
  RecordClass class_of() const {
    RecordClass found;
    nb::list names;
    put_fields(T(), [&](const char* name, nb::handle) {
      names.append(found.keys.emplace_back(checked(PyUnicode_InternFromString(name))));
    });
    found.type = nb::module_::import_("spool._record").attr("class_with")(names);
    return found;
  }

  nb::object record_of(const auto& value, const RecordClass& its_class) const {
    nb::object record = instance_of(its_class.type, PyDict_Type, nb::tuple());
    auto key = its_class.keys.begin();
    put_fields(value, [&](const char* /*name*/, nb::handle field) {
      if (PyDict_SetItem(record.ptr(), key++->ptr(), field.ptr()) != 0) throw nb::python_error();
    });
    return record;
  }

  template <class T>
  nb::object list_of(const std::vector<T>& items) const {
    nb::list list;
    if constexpr (HasFields<T>) {
      if (items.empty()) return list;
      const RecordClass its_class = class_of<T>();
      for (const T& item : items) list.append(record_of(item, its_class));
    } else {
      for (const T& item : items) list.append((*this)(item));
    }
    return list;
  }

  nb::handle box_class_;
};

template <class T>
nb::object kind_of();

/// Adds the kinds of the fields for which `wanted(field, is_optional)` is true.
template <HasFields Owner>
void add_kinds(nb::dict& kinds, const auto& wanted) {
  const Owner owner;
  for_each_field(owner, [&]<class T>(const auto& field, const T& /*value*/) {
    if (!wanted(field, is_optional<T>)) return;
    if (field.traits.flattened) return kinds.update(kind_of<T>());
    kinds[field.name] = kind_of<T>();
  });
}

/// Describes what ToPython makes of a type, None aside. _native.pyi has the notation.
template <class T>
nb::object kind_of() {
  if constexpr (is_optional<T>) {
    return kind_of<typename T::value_type>();
  } else if constexpr (is_vector<T>) {
    nb::list kind;
    kind.append(kind_of<typename T::value_type>());
    return kind;
  } else if constexpr (HasFields<T>) {
    nb::dict kinds;
    add_kinds<T>(kinds, [](const auto& /*field*/, bool /*optional*/) { return true; });
    return kinds;
  } else if constexpr (std::is_same_v<T, pdf::Bounds>) {
    return nb::str("box");
  } else if constexpr (std::is_same_v<T, pdf::PageSize>) {
    return nb::str("size");
  } else if constexpr (std::is_same_v<T, pdf::FieldValue>) {
    return nb::str("value");
  } else {
    return nb::getattr(ToPython()(T()).type(), "__name__");
  }
}

nb::dict content_kinds(const pdf::Options& options) {
  const pdf::PageRequest& request = options.request;
  nb::dict kinds;
  add_kinds<pdf::PageContent>(kinds, [&](const auto& field, bool optional) {
    if (const auto part = pdf::from_string<pdf::Part>(field.name)) {
      return request.parts.contains(*part);
    }
    if (std::string_view(field.name) == "matches") return !request.find.empty();
    // What may be absent altogether, and is not a part, comes with the text.
    return !(optional && field.traits.sparse) || request.extracts_text();
  });
  return kinds;
}

nb::dict attributes_of(const pdf::Page& page, nb::handle box_class) {
  nb::dict attributes;
  ToPython(box_class).put_fields(
      page.content(), [&](const char* name, nb::handle value) { attributes[name] = value; });
  attributes["warnings"] = nb::tuple(ToPython()(page.warnings()));
  if (page.width() > 0) {
    attributes["width"] = page.width();
    attributes["height"] = page.height();
    attributes["dpi"] = page.dpi();
  }
  return attributes;
}

int lend_bytes(PyObject* self, Py_buffer* view, int flags) {
  const pdf::Page& page = *nb::inst_ptr<pdf::Page>(self);
  const auto bytes = page.stride() == 0 ? page.bytes() : std::span<const std::byte>();
  return PyBuffer_FillInfo(view, self, const_cast<std::byte*>(bytes.data()),
                           static_cast<Py_ssize_t>(bytes.size()), 1, flags);
}

std::size_t row_size(const pdf::Page& page, pdf::PixelFormat format) {
  return static_cast<std::size_t>(page.width()) * bytes_per_pixel(format);
}

std::size_t size_of_pixels(const pdf::Page& page, pdf::PixelFormat format) {
  return row_size(page, format) * static_cast<std::size_t>(page.height());
}

pdf::PixelFormat format_for(bool gray) {
  return gray ? pdf::PixelFormat::gray : pdf::PixelFormat::rgb;
}

void write_rows(const pdf::Page& page, pdf::PixelFormat format, void* out) {
  const WithoutGil unlocked;
  page.copy_pixels(out, static_cast<std::ptrdiff_t>(row_size(page, format)), format);
}

void copy_pixels(const pdf::Page& page, nb::handle target, bool gray) {
  Py_buffer view{};
  if (PyObject_GetBuffer(target.ptr(), &view, PyBUF_WRITABLE) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&view, PyBuffer_Release);
  if (std::cmp_not_equal(view.len, size_of_pixels(page, format_for(gray)))) {
    throw nb::value_error("the buffer is not of the picture's size");
  }
  write_rows(page, format_for(gray), view.buf);
}

nb::object to_ppm(const pdf::Page& page, bool gray) {
  const std::string header = (gray ? "P5\n" : "P6\n") + std::to_string(page.width()) + " " +
                             std::to_string(page.height()) + "\n255\n";
  const std::size_t size = header.size() + size_of_pixels(page, format_for(gray));
  nb::object file = checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  write_rows(page, format_for(gray), std::ranges::copy(header, PyBytes_AsString(file.ptr())).out);
  return file;
}

nb::tuple extent_of(const pdf::Page& page, const pdf::Options& options) {
  const pdf::PageSize size = page.content().size;
  const auto [x0, y0, x1, y1] =
      pdf::PageMap(size, options.request).to_pixels(pdf::Bounds{0, 0, size.width, size.height});
  return nb::make_tuple(x0, y0, x1, y1);
}

/// From Python's values, since a page that was pickled has nothing else.
void make_selectable(pdf::PageContent* self, const std::string& text, const nb::list& characters) {
  std::vector<pdf::Character> list;
  for (const nb::handle character : characters) {
    const nb::object box = character["box"];
    const auto edge = [&](int at) { return nb::cast<double>(box[at]); };
    list.push_back({nb::cast<std::string>(character["text"]),
                    {edge(0), edge(1), edge(2), edge(3)},
                    nb::cast<int>(character["start"])});
  }
  new (self) pdf::PageContent{.text = text, .characters = std::move(list)};
}

void bind_selection(nb::module_& module) {
  using Content = pdf::PageContent;
  nb::class_<Content>(module, "Selectable")
      .def("__init__", make_selectable)
      .def("index_at",
           [](const Content& self, double x, double y, double reach) {
             const pdf::Character* const found = character_at(self, x, y, reach);
             const pdf::Character* const first = pdf::detail::or_empty(self.characters).data();
             return found != nullptr ? std::optional(found - first) : std::nullopt;
           })
      .def("place_at", [](const Content& self, double x, double y) { return place_at(self, x, y); })
      .def("boxes_between", [](const Content& self, int start, int end, nb::handle box_class) {
        return ToPython(box_class)(boxes_between(self, start, end));
      });
}

/// The library joins with slashes, which Windows takes in every path but one that starts with this.
nb::object path_to_python(const std::string& path) {
  if (!path.starts_with(R"(\\?\)")) return name_to_python(path);
  return name_to_python(std::filesystem::path(path).make_preferred().string());
}

nb::object number_of(std::optional<int> page) { return ToPython()(page, {.page_number = true}); }

}  // namespace

nb::object to_python(const pdf::PageReport& report) {
  nb::dict page;
  page["file"] = path_to_python(report.file.string());
  page["number"] = number_of(report.page);
  page["page_count"] = report.page_count;
  page["warnings"] = nb::tuple(ToPython()(report.warnings));
  if (!report.output.empty()) page["output"] = path_to_python(report.output.string());
  if (report.error) page["error"] = to_python(*report.error);
  if (const std::optional<pdf::ExtractedFile>& file = report.extracted) {
    page["kind"] = ToPython()(file->kind);
    page["name"] = file->kind == pdf::FileKind::attachment ? nb::cast(file->name) : nb::none();
    page["size"] = file->size;
  }
  if (report.result) page["_made"] = nb::cast(report.result, nb::rv_policy::copy);
  return page;
}

nb::object to_python(const std::vector<pdf::Attachment>& list) { return ToPython()(list); }

nb::object to_python(const pdf::Bytes& file) { return nb::bytes(file.data(), file.size()); }

nb::object to_python(const pdf::Error& error) {
  const nb::object file = error.file().empty() ? nb::none() : path_to_python(error.file());
  return nb::module_::import_("spool._errors")
      .attr("error_of")(to_string(error.code()), name_to_python(error.cause()), file,
                        number_of(error.page()));
}

void bind_results(nb::module_& module) {
  static std::array<PyType_Slot, 2> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(lend_bytes)}, {0, nullptr}}};
  nb::class_<pdf::Page>(module, "Page", nb::type_slots(slots.data()))
      .def("copy_pixels", copy_pixels)
      .def("to_ppm", to_ppm)
      .def("size", [](const pdf::Page& page) { return ToPython()(page.content().size); })
      .def("extent", extent_of)
      .def("attributes", attributes_of);

  bind_selection(module);

  using pdf::Document;
  nb::class_<Document>(module, "Document")
      .def("page_count", &Document::page_count)
      .def("encrypted", &Document::encrypted)
      .def("pdf_version", &Document::pdf_version)
      .def("metadata", &Document::metadata)
      .def("warnings", [](const Document& self) { return ToPython()(self.warnings()); })
      .def("outline", [](const Document& self) { return ToPython()(self.outline().entries); })
      .def("outline_truncated", [](const Document& self) { return self.outline().truncated; })
      .def("page_size",
           [](const Document& self, int page) { return ToPython()(self.page_size(page)); });

  module.def("content_kinds", content_kinds);
  module.def("meaning_of", [](std::string_view name) {
    const auto warning = pdf::from_string<pdf::Warning>(name);
    return warning ? pdf::meaning_of(*warning) : std::string_view();
  });
}

}  // namespace spool::python
