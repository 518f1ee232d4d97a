#include "options.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spool/pdf.hpp>

namespace spool::python {
namespace {

using pdf::Option;
using pdf::Options;

/// From a dict of each name's texts, which are bytes.
Options options_of(const nb::dict& texts) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto [name, values] : texts) {
    for (const nb::handle value : values) {
      const auto text = nb::cast<nb::bytes>(value);
      pairs.emplace_back(nb::cast<std::string>(name), std::string(text.c_str(), text.size()));
    }
  }
  const WithoutGil unlocked;  // A file of passwords may be a pipe.
  Options options;
  for (const auto& [name, text] : pairs) options.set(name, text);
  options.request = pdf::detail::settle(options.request, options.batch);
  return options;
}

void bind_table(nb::module_& module) {
  nb::enum_<Option::Kind>(module, "Kind")
      .value("flag", Option::Kind::flag)
      .value("integer", Option::Kind::integer)
      .value("number", Option::Kind::number)
      .value("numbers", Option::Kind::numbers)
      .value("choice", Option::Kind::choice)
      .value("text", Option::Kind::text)
      .value("file", Option::Kind::file)
      .value("folder", Option::Kind::folder);
  nb::class_<Option>(module, "Option")
      .def_ro("name", &Option::name)
      .def_ro("kind", &Option::kind)
      .def_ro("value", &Option::value)
      .def_ro("choices", &Option::choices)
      .def_ro("repeatable", &Option::repeatable)
      .def_prop_ro("of_renderer",
                   [](const Option& self) { return self.target == Option::Target::renderer; })
      .def_prop_ro("of_request",
                   [](const Option& self) { return self.target == Option::Target::request; })
      .def_prop_ro("bears_on_text", [](const Option& self) {
        return self.effect == Option::Effect::text || self.effect == Option::Effect::both;
      });
  module.def("all_options",
             [] { return std::vector(pdf::all_options().begin(), pdf::all_options().end()); });
}

/// As Pillow names it.
const char* mode_of(const Options& options) {
  const pdf::PageRequest& request = options.request;
  if (request.transparent) return "RGBA";
  if (request.mono) return "1";
  return request.gray ? "L" : "RGB";
}

}  // namespace

void bind_options(nb::module_& module) {
  bind_table(module);
  // It can be asked only what the package itself acts on.
  nb::class_<Options>(module, "Options")
      .def("__init__",
           [](Options* self, const nb::dict& texts) { new (self) Options(options_of(texts)); })
      .def_prop_ro("image", [](const Options& self) { return self.request.image; })
      .def_prop_ro("has_parts",
                   [](const Options& self) {
                     return !self.request.parts.empty() || !self.request.find.empty();
                   })
      .def_prop_ro("format",
                   [](const Options& self) {
                     const std::optional<pdf::Format> format = self.request.format;
                     return format ? std::optional(to_string(*format)) : std::nullopt;
                   })
      .def_prop_ro("mode", mode_of)
      .def_prop_ro("quality", [](const Options& self) { return self.request.quality; })
      .def_prop_ro("rotate", [](const Options& self) { return self.request.rotate; })
      .def_prop_ro("box", [](const Options& self) { return to_string(self.request.box); })
      .def_prop_ro("max_memory", [](const Options& self) { return self.renderer.max_memory; })
      .def_prop_ro("sharded", [](const Options& self) { return self.batch.shard.count > 1; })
      .def_prop_ro("resume", [](const Options& self) { return self.batch.resume; })
      .def_prop_ro("passwords",
                   [](const Options& self) {
                     nb::list words;
                     for (const std::string& word : self.batch.passwords) {
                       words.append(nb::bytes(word.data(), word.size()));
                     }
                     return words;
                   })
      .def("is_default",
           [](const Options& self, std::string_view name) {
             return pdf::detail::is_default(pdf::option_called(name), self);
           })
      .def("choose_pages", [](const Options& self, int page_count) {
        return pdf::detail::choose_pages(self.batch.pages, page_count);
      });
}

}  // namespace spool::python
