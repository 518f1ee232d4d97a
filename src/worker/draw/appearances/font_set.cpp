#include "worker/draw/appearances/font_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <qpdf/QUtil.hh>

#include "base/text.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/file/tokens.hpp"
#include "worker/fonts/glyph_names.hpp"
#include "worker/fonts/truetype_letters.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/font_encoding.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::appearances {
namespace {

using objects::entry;
using Codes = std::map<char32_t, FontSet::Code>;

constexpr double font_units = 1000;  // To the em.
constexpr std::uint32_t two_byte_codes = 0x10000;

std::string two_bytes(std::size_t code) {
  return {static_cast<char>(code >> 8U), static_cast<char>(code)};
}

// Of the codes that /Differences leaves alone.
char32_t letter_in_base_encoding(const std::string& encoding, std::uint32_t code) {
  const std::string byte(1, static_cast<char>(code));
  if (encoding == "/WinAnsiEncoding") {
    return base::first_character(QUtil::win_ansi_to_utf8(byte)).code;
  }
  if (encoding == "/MacRomanEncoding") {
    return base::first_character(QUtil::mac_roman_to_utf8(byte)).code;
  }
  return code <= '~' && code != '\'' && code != '`' ? code : 0;  // Those two may be curly quotes.
}

Codes codes_of_simple_font(const objects::Object& font, const objects::FontEncoding& encoding,
                           std::size_t place) {
  objects::Object stated = entry(font, "/Encoding");
  const std::string base = name_of(stated.isName() ? stated : entry(stated, "/BaseEncoding"));
  const std::vector<double> widths = numbers_of(entry(font, "/Widths"));
  const auto first = static_cast<std::uint32_t>(objects::integer_of(entry(font, "/FirstChar")));
  const bool embedded = has_program(font);
  Codes codes;
  for (std::uint32_t code = ' '; code <= 0xFF; ++code) {
    const std::u32string named = encoding.characters_of(code);
    const char32_t letter = named.empty() ? letter_in_base_encoding(base, code) : named.front();
    if (letter == 0 || named.size() > 1 || (!embedded && !is_in_standard_fonts(letter))) continue;
    FontSet::Code found{place, std::string(1, static_cast<char>(code))};
    if (!widths.empty()) {
      if (code - first >= widths.size() || widths[code - first] <= 0) continue;
      found.advance = widths[code - first] / font_units;
    }
    // Windows' encoding has a bullet at each unused code.
    if (letter != U'•' || code == 0x95 || base != "/WinAnsiEncoding") codes.emplace(letter, found);
  }
  return codes;
}

// Not every subset is named as one, and its /Widths may be those of the whole font.
void drop_lost_letters(Codes& codes, const objects::Object& descriptor, CodeMaps& known) {
  constexpr std::size_t largest_program = std::size_t{64} << 20U;  // In bytes.
  std::shared_ptr<const CodeMap> kept;
  if (objects::Object program = entry(descriptor, "/FontFile2"); program.isStream()) {
    auto& letters = known[{program.getObjectID(), program.getGeneration()}];
    if (!letters) {
      letters = std::make_shared<CodeMap>(
          letters_of_truetype(objects::data_of(program, largest_program).value_or("")));
    }
    kept = letters;
  } else if (objects::Object names = entry(descriptor, "/CharSet"); names.isString()) {
    CodeMap letters;
    for_each_token(names.getStringValue(), [&](const Token& token) {
      if (token.type != Token::Type::name) return;
      const std::u32string text = characters_named(token.value.substr(1));
      if (text.size() == 1) letters.add(text.front(), text.front(), text);
    });
    kept = std::make_shared<CodeMap>(std::move(letters));
  }
  std::erase_if(codes, [&](const auto& code) {
    return kept && code.first != U' ' && kept->find(code.first).empty();
  });
}

// /W has runs of two kinds: a code and a list of widths, or two codes and one width.
std::vector<double> widths_of_composite_font(const objects::Object& glyphs) {
  std::vector<double> widths(two_byte_codes, number_or(entry(glyphs, "/DW"), font_units));
  std::vector<objects::Object> runs = objects::as_list(entry(glyphs, "/W"));
  const auto code_at = [&](std::size_t at) {
    return std::clamp<std::int64_t>(objects::integer_of(runs[at]), 0, two_byte_codes - 1);
  };
  for (std::size_t at = 0; at + 1 < runs.size(); at += 2) {
    const auto start = widths.begin() + code_at(at);
    if (runs[at + 1].isArray()) {
      const std::vector<double> listed = numbers_of(runs[at + 1]);
      std::copy_n(listed.begin(), std::min(std::ssize(listed), widths.end() - start), start);
    } else if (at + 2 < runs.size()) {
      std::fill_n(start, code_at(at + 1) - code_at(at) + 1, number_or(runs[at + 2], 0));
      ++at;
    }
  }
  return widths;
}

Codes codes_of_composite_font(const objects::Object& font, const objects::FontEncoding& encoding,
                              std::size_t place) {
  const std::vector<objects::Object> glyphs = objects::as_list(entry(font, "/DescendantFonts"));
  if (glyphs.empty() || !has_program(glyphs.front()) || !encoding.has_unicode_map() ||
      name_of(entry(font, "/Encoding")) != "/Identity-H") {
    return {};
  }
  const std::vector<double> widths = widths_of_composite_font(glyphs.front());
  Codes codes;
  for (std::uint32_t code = 1; code < two_byte_codes; ++code) {
    if (const std::u32string text = encoding.characters_of(code); text.size() == 1) {
      codes.emplace(text.front(), FontSet::Code{place, two_bytes(code), widths[code] / font_units});
    }
  }
  return codes;
}

}  // namespace

bool is_in_standard_fonts(char32_t letter) {
  constexpr std::u32string_view beyond_latin_1 = U"€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ";
  return letter <= 0xFF || beyond_latin_1.find(letter) != beyond_latin_1.npos;
}

template <class Key>
std::size_t FontSet::place_of(Key Font::*member, const Key& key) {
  const auto place =
      static_cast<std::size_t>(std::ranges::find(fonts_, key, member) - fonts_.begin());
  if (place == fonts_.size()) {
    fonts_.push_back({.resource = "/SpoolFont" + std::to_string(place)});
    fonts_.back().*member = key;
  }
  return place;
}

const std::map<char32_t, FontSet::Code>& FontSet::in_own_font(const std::string& resource,
                                                              const objects::Object& font) {
  const std::size_t known = fonts_.size();
  const std::size_t place = place_of(&Font::resource, resource);
  Font& found = fonts_[place];
  if (place < known) return found.codes;
  found.own = font;
  // Nothing tells which letters a subset has kept.
  const bool is_subset = objects::base_font_name(font).find('+') != std::string::npos;
  const std::string type = name_of(entry(font, "/Subtype"));
  if (is_subset || type.empty() || type == "/Type3") return found.codes;
  const objects::FontEncoding encoding(font, known_);
  if (encoding.is_composite()) return found.codes = codes_of_composite_font(font, encoding, place);
  found.codes = codes_of_simple_font(font, encoding, place);
  drop_lost_letters(found.codes, entry(font, "/FontDescriptor"), known_);
  return found.codes;
}

FontSet::Code FontSet::in_standard_font(const std::string& name, char32_t letter) {
  return {place_of(&Font::standard, name), QUtil::utf8_to_win_ansi(layout::to_utf8({&letter, 1}))};
}

FontSet::Code FontSet::in_installed_font(const InstalledFont& installed, char32_t letter) {
  const std::size_t place = place_of(&Font::installed, &installed);
  Font& font = fonts_[place];
  const auto [known, is_new] = font.codes.try_emplace(letter);
  if (is_new) {
    font.letters += letter;
    const double advance = std::round(installed.outline_of(letter).advance * font_units);
    known->second = {place, two_bytes(font.letters.size()), advance / font_units};
  }
  return known->second;
}

}  // namespace spool::worker::appearances
