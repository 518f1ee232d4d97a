#include "worker/objects/font_encoding.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>
#include <vector>

#include "worker/file/tokens.hpp"
#include "worker/fonts/glyph_names.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

// A map of all 65,536 codes, one to a line, has 1 MiB. A Type 1 program is smaller.
constexpr std::size_t most_map_bytes = std::size_t{8} << 20U;
constexpr std::uint32_t simple_codes = 256;

std::string name_in(const Object& dictionary, const std::string& key) {
  Object value = entry(dictionary, key);
  if (value.isString()) return value.getStringValue();
  return value.isName() ? value.getName().substr(1) : "";
}

std::uint32_t big_endian_code(std::string_view bytes) {
  std::uint32_t code = 0;
  for (const char byte : bytes) code = code << 8U | static_cast<unsigned char>(byte);
  return code;
}

std::u32string utf16_units(std::string_view bytes) {
  constexpr std::size_t most_bytes = 512;  // PDF's own limit.
  std::u32string units;
  for (std::size_t at = 0; at < bytes.size() && bytes.size() <= most_bytes; at += 2) {
    units += static_cast<char32_t>(big_endian_code(bytes.substr(at, 2)));
  }
  return units;
}

// A glyph whose name means nothing gets U+FFFD, which hides what the font program has there.
CodeMap read_differences(const Object& font) {
  Object differences = entry(entry(font, "/Encoding"), "/Differences");
  if (!differences.isArray()) return {};
  CodeMap map;
  std::size_t known = 0;
  std::size_t unknown = 0;
  long long code = 0;
  for (Object item : differences.getArrayAsVector()) {
    if (item.isInteger()) code = std::min<long long>(item.getIntValue(), simple_codes);
    if (!item.isName() || code < 0 || code >= simple_codes) continue;
    const std::u32string text = characters_named(item.getName().substr(1));
    if (item.getName() != "/.notdef") ++(text.empty() ? unknown : known);
    const auto at = static_cast<std::uint32_t>(code++);
    map.add(at, at, text.empty() ? U"\uFFFD" : text);
  }
  // Programs that number their glyphs with letters hit on a few real names, such as AE.
  return name_in(font, "/Subtype") == "Type3" && known <= unknown ? CodeMap() : map;
}

// A Type 1 program has lines such as "dup 18 /parenleftbigg put" before its encrypted part.
CodeMap read_built_in_encoding(const Object& program) {
  std::string text = data_of(program, most_map_bytes).value_or("");
  text.resize(std::min(text.size(), text.find("eexec")));
  CodeMap map;
  std::uint32_t code = simple_codes;
  std::string name;
  for_each_token(text, [&](const Token& token) {
    const std::string_view value = token.value;
    if (token.type == Token::Type::number) {
      std::from_chars(value.data(), value.data() + value.size(), code);
    } else if (token.type == Token::Type::name) {
      name = value.substr(1);
    } else {
      if (value == "put" && code < simple_codes) map.add(code, code, characters_named(name));
      code = simple_codes;
    }
  });
  return map;
}

CodeMap read_unicode_map(const Object& stream) {
  return parse_unicode_map(data_of(stream, most_map_bytes).value_or(""));
}

std::shared_ptr<const CodeMap> read_once(const Object& source, CodeMap (*read)(const Object&),
                                         CodeMaps& known) {
  if (source.getObjectID() == 0) return std::make_shared<CodeMap>(read(source));
  auto& map = known[{source.getObjectID(), source.getGeneration()}];
  if (!map) map = std::make_shared<CodeMap>(read(source));
  return map;
}

}  // namespace

CodeMap parse_unicode_map(std::string_view cmap) {
  CodeMap map;
  std::size_t codes_per_entry = 0;  // 1 among characters, 2 among ranges, and 0 elsewhere.
  std::vector<std::uint32_t> codes;
  bool in_array = false;
  for_each_token(cmap, [&](const Token& token) {
    const std::string_view value = token.value;
    const auto type = token.type;
    if (type == Token::Type::word) {
      codes_per_entry = value == "beginbfchar" ? 1 : value == "beginbfrange" ? 2 : 0;
    }
    if (type == Token::Type::array_start) {
      in_array = true;
    } else if (type != Token::Type::string || codes_per_entry == 0) {
      in_array = false;
      codes.clear();
    } else if (codes.size() < codes_per_entry) {
      codes.push_back(big_endian_code(value));
    } else if (in_array) {
      map.add(codes.front(), codes.front(), utf16_units(value));
      ++codes.front();
    } else {
      map.add(codes.front(), codes.back(), utf16_units(value));
      codes.clear();
    }
  });
  return map;
}

bool is_plain_win_ansi(const Object& font) {
  return name_in(font, "/Subtype") == "TrueType" &&
         name_in(font, "/Encoding") == "WinAnsiEncoding" && !entry(font, "/ToUnicode").isStream();
}

std::string base_font_name(const Object& font) {
  Object descendants = entry(font, "/DescendantFonts");
  const bool composite = descendants.isArray() && descendants.getArrayNItems() > 0;
  return name_in(composite ? descendants.getArrayItem(0) : font, "/BaseFont");
}

FontEncoding::FontEncoding(const Object& font, CodeMaps& known)
    : composite_(name_in(font, "/Subtype") == "Type0") {
  if (Object map = entry(font, "/ToUnicode"); map.isStream()) {
    to_unicode_ = read_once(map, read_unicode_map, known);
  }
  if (composite_) return;
  by_name_ = read_once(font, read_differences, known);
  win_ansi_ = objects::is_plain_win_ansi(font);
  Object encoding = entry(font, "/Encoding");
  Object program = entry(entry(font, "/FontDescriptor"), "/FontFile");
  if (program.isStream() && !encoding.isName() && entry(encoding, "/BaseEncoding").isNull()) {
    built_in_ = read_once(program, read_built_in_encoding, known);
  }
}

std::u32string FontEncoding::characters_of(std::uint32_t code) const {
  if (win_ansi_) {
    constexpr std::u32string_view from_0x80 = U"€•‚ƒ„…†‡ˆ‰Š‹Œ•Ž••‘’“”•–—˜™š›œ•žŸ";
    if (code - 0x80 < from_0x80.size()) return {from_0x80[code - 0x80]};
    return code < U' ' ? U"" : std::u32string(1, code);
  }
  const auto is_unknown = [](char32_t c) { return c == 0 || c == layout::replacement_character; };
  for (const CodeMap* map : {to_unicode_.get(), by_name_.get(), built_in_.get()}) {
    std::u32string text = map != nullptr ? layout::whole_characters(map->find(code)) : U"";
    if (text.empty()) continue;
    if (std::ranges::none_of(text, is_unknown)) return text;
    if (map != to_unicode_.get()) break;
  }
  return {};
}

}  // namespace spool::worker::objects
