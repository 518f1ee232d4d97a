// Any value of a page, by the names that its fields() give.

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <variant>

#include "capi/pdf_handles.hpp"

using namespace spool;
using namespace spool::capi;

namespace {

// Takes the first step off a path.
std::string_view next_step(std::string_view& path) {
  const std::string_view step = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(step.size() + 1, path.size()));
  return step;
}

spool_pdf_item value_of_kind(spool_pdf_item_kind kind, double number = 0, const char* text = "") {
  return {0, text, number, {}, kind, 0};
}

template <class T>
std::optional<spool_pdf_item> value_at(const T& value, std::string_view path) {
  if constexpr (requires { value.has_value(); }) {
    if (value) return value_at(*value, path);
    if (path.empty()) return value_of_kind(SPOOL_PDF_ITEM_UNSET);
  } else if constexpr (requires { value.valueless_by_exception(); }) {
    return std::visit([&](const auto& held) { return value_at(held, path); }, value);
  } else if constexpr (pdf::detail::HasFields<T>) {
    if (path.empty()) return value_of_kind(SPOOL_PDF_ITEM_RECORD);
    const std::string_view whole = path;
    const std::string_view name = next_step(path);
    std::optional<spool_pdf_item> found;
    pdf::detail::for_each_field(value, [&](const auto& field, const auto& member) {
      if (found || (!field.traits.flattened && name != field.name)) return;
      found = value_at(member, field.traits.flattened ? whole : path);
    });
    return found;
  } else if constexpr (std::is_same_v<T, pdf::PageSize>) {
    return value_at(std::vector{value.width, value.height}, path);
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (path.empty()) return value_of_kind(SPOOL_PDF_ITEM_TEXT, 0, value.c_str());
  } else if constexpr (requires { value.size(); }) {
    if (path.empty()) return value_of_kind(SPOOL_PDF_ITEM_LIST, static_cast<double>(value.size()));
    const std::string_view digits = next_step(path);
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
    if (error == std::errc() && end == digits.data() + digits.size() && index < value.size()) {
      return value_at(value[index], path);
    }
  } else if (path.empty()) {
    if constexpr (std::is_same_v<T, pdf::Bounds>) {
      spool_pdf_item made = value_of_kind(SPOOL_PDF_ITEM_BOX);
      made.box = {value.x0, value.y0, value.x1, value.y1};
      return made;
    } else if constexpr (std::is_enum_v<T>) {
      return value_of_kind(SPOOL_PDF_ITEM_TEXT, static_cast<int>(value),
                           pdf::to_string(value).data());
    } else {
      return value_of_kind(std::is_same_v<T, bool> ? SPOOL_PDF_ITEM_BOOLEAN : SPOOL_PDF_ITEM_NUMBER,
                           static_cast<double>(value));
    }
  }
  return std::nullopt;
}

}  // namespace

spool_status spool_pdf_output_item(const spool_pdf_output* output, const char* path,
                                   spool_pdf_item* item) {
  return guard([&] {
    fill(item, "spool_pdf_item", [&] {
      const pdf::PageContent& content = need(output, "output").page.content();
      if (const auto found = value_at(content, &need(path, "path"))) return *found;
      throw Failure(SPOOL_INVALID_ARGUMENT,
                    std::string(path) + ": the page has no such value; parts must be asked for");
    });
  });
}
