#include "pdf/batch/naming/extensions.hpp"

#include <optional>

#include <spool/pdf/batch.hpp>

#include "base/text.hpp"

namespace spool::pdf {
namespace {

std::optional<Format> format_of_extension(std::string_view extension) {
  if (extension == "png") return Format::png;
  if (extension == "jpg" || extension == "jpeg") return Format::jpeg;
  if (extension == "webp") return Format::webp;
  if (extension == "tif" || extension == "tiff") return Format::tiff;
  if (extension == "ppm" || extension == "pgm" || extension == "pbm") return Format::ppm;
  return std::nullopt;
}

}  // namespace

std::optional<Format> format_of(const std::filesystem::path& name) {
  return format_of_extension(batch::extension_of(name.string()));
}

void detail::apply_extension(const std::filesystem::path& name, RenderOptions& render) {
  const std::string extension = batch::extension_of(name.string());
  if (extension == "pbm") render.mono = true;
  if (extension == "pgm" && !render.mono) render.gray = true;
}

namespace batch {

std::string_view extension_for(Format format, const RenderOptions& options) {
  switch (format) {
    case Format::png: return "png";
    case Format::jpeg: return "jpg";
    case Format::webp: return "webp";
    case Format::tiff: return "tiff";
    case Format::ppm: break;
  }
  if (options.mono) return "pbm";
  return options.gray ? "pgm" : "ppm";
}

std::string extension_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? ""
                                                           : base::lower_case(path.substr(dot + 1));
}

std::string sidecar_of(std::string_view image) {
  if (const std::string extension = extension_of(image); format_of_extension(extension)) {
    image.remove_suffix(extension.size() + 1);
  }
  return std::string(image) + ".txt";
}

}  // namespace batch
}  // namespace spool::pdf
