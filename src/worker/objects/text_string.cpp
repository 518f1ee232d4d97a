#include "worker/objects/text_string.hpp"

#include <algorithm>
#include <string_view>

#include <qpdf/QUtil.hh>

#include "base/text.hpp"
#include "worker/file/xml.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

std::string bytes_in(Object& object) {
  constexpr std::size_t longest = std::size_t{16} << 20U;  // In bytes.
  if (object.isString()) return object.getStringValue();
  if (object.isName()) return object.getName().substr(1);
  if (object.isNumber()) return object.unparseResolved();
  return object.isStream() ? data_of(object, longest).value_or("") : "";
}

std::u32string characters_in(std::string_view bytes) {
  std::u32string characters;
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (big_endian || bytes.starts_with("\xFF\xFE")) {
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
      const char32_t first = static_cast<unsigned char>(bytes[at]);
      const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
      characters += static_cast<char32_t>(big_endian ? first << 8U | second : second << 8U | first);
    }
    return characters;
  }
  // Many programs write UTF-8 without its mark, and other text is hardly ever valid as that.
  std::string converted;
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; bytes.starts_with(mark)) {
    bytes.remove_prefix(mark.size());
  } else if (const bool has_accents =
                 std::ranges::any_of(bytes, [](char c) { return c >= '\x18' && c <= '\x1F'; });
             has_accents || !base::valid_utf8(bytes)) {
    bytes = converted = QUtil::pdf_doc_to_utf8(std::string(bytes));
  }
  while (!bytes.empty()) {
    const base::Character next = base::first_character(bytes);
    characters += next.size == 0 ? layout::replacement_character : next.code;
    bytes.remove_prefix(std::max<std::size_t>(next.size, 1));
  }
  return characters;
}

std::string tidied(std::u32string_view characters) {
  constexpr char32_t escape = 0x1B;        // Two enclose the code of a language.
  constexpr std::size_t longest_code = 4;  // In characters.
  std::u32string text;
  for (std::size_t at = 0; at < characters.size(); ++at) {
    const char32_t c = characters[at];
    if (c == escape) {
      at += characters.substr(at + 1, longest_code + 1).find(escape) + 1;
    } else if (c != 0 && (c != U'\n' || at == 0 || characters[at - 1] != U'\r')) {
      text += c == U'\r' ? U'\n' : c;
    }
  }
  return layout::to_utf8(text);
}

}  // namespace

std::string text_of(Object object) { return tidied(characters_in(bytes_in(object))); }

std::string rich_text_of(const Object& object) {
  return tidied(characters_in("\xEF\xBB\xBF" + without_markup(text_of(object))));
}

}  // namespace spool::worker::objects
