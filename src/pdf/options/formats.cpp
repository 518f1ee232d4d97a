#include "pdf/options/formats.hpp"

#include <array>
#include <utility>

namespace spool::pdf::options {
namespace {

constexpr auto spellings =
    std::to_array<std::pair<std::string_view, Format>>({{"png", Format::png},
                                                        {"jpeg", Format::jpeg},
                                                        {"jpg", Format::jpeg},
                                                        {"webp", Format::webp},
                                                        {"tiff", Format::tiff},
                                                        {"tif", Format::tiff},
                                                        {"ppm", Format::ppm},
                                                        {"pgm", Format::ppm},
                                                        {"pbm", Format::ppm}});

}  // namespace

std::vector<std::string_view> format_words() {
  std::vector<std::string_view> words;
  words.reserve(spellings.size());
  for (const auto& [word, format] : spellings) words.push_back(word);
  return words;
}

std::optional<Format> format_called(std::string_view word) {
  for (const auto& [spelling, format] : spellings) {
    if (spelling == word) return format;
  }
  return std::nullopt;
}

bool PageRequest::*flag_implied_by(std::string_view word) {
  if (word == "pgm") return &PageRequest::gray;
  return word == "pbm" ? &PageRequest::mono : nullptr;
}

bool set_format(PageRequest& request, std::string_view word) {
  const std::optional<Format> format = format_called(word);
  if (!format) return false;
  request.format = format;
  if (const auto flag = flag_implied_by(word)) request.*flag = true;
  return true;
}

std::string_view extension_for(const PageRequest& request) {
  if (request.format == Format::ppm && request.mono) return "pbm";
  if (request.format == Format::ppm && request.gray) return "pgm";
  return request.format == Format::jpeg ? "jpg" : to_string(request.format.value_or(Format::png));
}

}  // namespace spool::pdf::options
