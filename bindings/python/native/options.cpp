#include "options.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace spool::python {
namespace {

template <class T>
T get(const nb::dict& options, const char* key) {
  return nb::cast<T>(options[key]);
}

bool is(const nb::dict& options, const char* key, const char* word) {
  return options[key].equal(nb::str(word));
}

std::vector<std::filesystem::path> paths_of(nb::handle names) {
  std::vector<std::filesystem::path> paths;
  for (const nb::handle name : names) paths.emplace_back(name_of(name));
  return paths;
}

pdf::Sandbox sandbox_of(const nb::dict& options) {
  if (is(options, "sandbox", "require")) return pdf::Sandbox::require;
  return is(options, "sandbox", "off") ? pdf::Sandbox::off : pdf::Sandbox::automatic;
}

}  // namespace

std::string name_of(nb::handle name) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(name.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

pdf::RendererOptions renderer_options(const nb::dict& options) {
  return {.workers = get<int>(options, "jobs"),
          .timeout = std::chrono::duration<double>(get<double>(options, "timeout")),
          .max_memory = get<std::int64_t>(options, "max_memory"),
          .max_pixels = get<std::int64_t>(options, "max_pixels"),
          .font_dirs = paths_of(options["font_dir"]),
          .sandbox = sandbox_of(options),
          .worker_path = name_of(options["worker"])};
}

pdf::RenderOptions render_options(const nb::dict& options) {
  const auto [x, y, width, height] = get<std::array<int, 4>>(options, "region");
  return {.dpi = get<double>(options, "dpi"),
          .width = get<int>(options, "width"),
          .height = get<int>(options, "height"),
          .max_side = get<int>(options, "max_side"),
          .region = {x, y, width, height},
          .gray = get<bool>(options, "gray"),
          .mono = get<bool>(options, "mono"),
          .transparent = get<bool>(options, "transparent"),
          .rotate = get<int>(options, "rotate"),
          .box = is(options, "box", "media") ? pdf::Box::media : pdf::Box::crop,
          .annotations = !get<bool>(options, "no_annotations"),
          .crop = text_options(options).crop};
}

pdf::EncodeOptions encode_options(const nb::dict& options) {
  const pdf::TextOptions text = text_options(options);
  const bool small = is(options, "compression", "small");
  return {.format = pdf::format_of("page." + get<std::string>(options, "format")).value(),
          .quality = get<int>(options, "quality"),
          .compression = small ? pdf::Compression::small : pdf::Compression::fast,
          .text = get<bool>(options, "text"),
          .order = text.order,
          .words = text.words,
          .only_needs_ocr = is(options, "only", "needs-ocr"),
          .rgb = get<bool>(options, "rgb")};
}

pdf::TextOptions text_options(const nb::dict& options) {
  const auto [x, y, width, height] = get<std::array<double, 4>>(options, "crop");
  return {
      .order = is(options, "order", "content") ? pdf::TextOrder::content : pdf::TextOrder::reading,
      .words = get<bool>(options, "words"),
      .crop = {x, y, width, height}};
}

pdf::BatchOptions batch_options(const nb::dict& options) {
  const auto [index, count] = get<std::array<int, 2>>(options, "shard");
  return {.inputs = paths_of(options["inputs"]),
          .output = name_of(options["output"]),
          .name = name_of(options["name"]),
          .pages = get<std::string>(options, "pages"),
          .render = render_options(options),
          .encode = encode_options(options),
          .passwords = get<std::vector<std::string>>(options, "password"),
          .resume = get<bool>(options, "resume"),
          .shard = {index, count},
          .root = name_of(options["root"]),
          .hooks = {.any_order = !get<bool>(options, "ordered")}};
}

}  // namespace spool::python
