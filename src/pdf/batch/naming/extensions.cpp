#include "pdf/batch/naming/extensions.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <spool/pdf/batch.hpp>
#include <spool/pdf/option_table.hpp>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "pdf/options/formats.hpp"

namespace spool::pdf {
namespace {

/// Without this, an output "page.gif" would make a folder, and a name "{page}.gif" would give PNGs
/// a false name.
void refuse_foreign_format(std::string_view option, const std::string& name) {
  constexpr std::array foreign{"avif", "bmp", "eps", "gif", "heic", "ico", "jp2",
                               "jxl",  "pam", "pdf", "ps",  "svg",  "tga"};
  const std::string extension = batch::extension_of(name);
  if (std::find(foreign.begin(), foreign.end(), extension) == foreign.end()) return;
  throw OptionError(option, "cannot write ." + extension +
                                " files; use .png, .jpg, .webp, .tiff or .ppm" +
                                (option == "output" ? ", or end a folder's name in a slash" : ""));
}

void take_format_from(const std::string& name, PageRequest& request) {
  const std::optional<Format> asked = request.format;
  if (options::set_format(request, batch::extension_of(name)) && asked && asked != request.format) {
    throw OptionError("format",
                      std::string(to_string(*asked)) + " does not match " + base::in_quotes(name));
  }
}

void take_text_format_from(const std::string& name, PageRequest& request) {
  if (batch::extension_of(name) != "md") return;
  if (request.text_format == TextFormat::layout) {
    throw OptionError("text_format", "layout does not match " + base::in_quotes(name));
  }
  request.text_format = TextFormat::markdown;
}

void check_extraction(const PageRequest& request, const BatchOptions& options) {
  if (options.output.empty() || options.stream)
    throw OptionError("output", "extracting needs a folder");
  const Options given{
      .request = request,
      .batch = {.name = options.name, .resume = options.resume, .shard = options.shard}};
  for (const Option& option : all_options()) {
    if (!detail::is_default(option, given))
      throw OptionError(option.name, "it is for pages, not for extracting");
  }
}

}  // namespace

std::optional<Format> format_of(const std::filesystem::path& name) {
  return options::format_called(batch::extension_of(name.string()));
}

PageRequest detail::settle(PageRequest request, const BatchOptions& options) {
  if (!options.extract.empty()) {
    check_extraction(request, options);
    return request;
  }
  const bool writes = options.stream || !options.output.empty();
  const std::string name =
      batch::is_one_file(request, options.output) ? options.output.string() : options.name;
  if (writes && request.image) {
    refuse_foreign_format("name", options.name);
    if (!os::is_folder(options.output)) refuse_foreign_format("output", options.output.string());
    take_format_from(name, request);
    if (!request.format) request.format = Format::png;
  }
  if (writes && !request.image) take_text_format_from(name, request);
  if (writes && (!request.image || request.text_format != TextFormat::plain)) request.text = true;
  validate(request);
  if (request.mono) request.gray = false;
  return request;
}

namespace batch {

std::string extension_of(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos) return {};
  const std::string_view rest = path.substr(dot + 1);
  return rest.find_first_of(os::path_separators) == std::string_view::npos ? base::lower_case(rest)
                                                                           : "";
}

bool is_one_file(const PageRequest& request, const std::filesystem::path& output) {
  const std::string extension = extension_of(output.string());
  return (request.image ? format_of(output).has_value()
                        : extension == "txt" || extension == "md") &&
         !os::is_folder(output);
}

std::string_view text_extension(const PageRequest& request) {
  return request.text_format == TextFormat::markdown ? "md" : "txt";
}

std::string sidecar_of(std::string_view image, std::string_view extension) {
  if (const std::string own = extension_of(image); options::format_called(own)) {
    image.remove_suffix(own.size() + 1);
  }
  return std::string(image).append(".").append(extension);
}

}  // namespace batch
}  // namespace spool::pdf
