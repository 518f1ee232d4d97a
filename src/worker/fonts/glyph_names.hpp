#pragma once

#include <string>
#include <string_view>

namespace spool::worker {

/// What a glyph's name stands for by Adobe's rules, as `eacute`, `uni0416`, `f_i` and `one.sups`
/// do, or in TeX's mathematical fonts. Empty if it is not known.
std::u32string characters_named(std::string_view name);

/// The sign that the Symbol font shows for a character, which is that character itself unless the
/// font has no such thing: it is then one of the font's codes, perhaps moved up by U+F000.
char32_t sign_of_symbol_font(char32_t character);

/// The ideograph that a CJK radical looks like. Any other character is returned as it is.
char32_t ideograph_for(char32_t character);

/// Adobe's fonts have small capitals, old-style digits and pieces of brackets at private-use
/// characters. This gives the ordinary character, and returns any other as it is.
char32_t without_adobe_variant(char32_t character);

constexpr bool is_private_use(char32_t c) { return (c >= 0xE000 && c <= 0xF8FF) || c >= 0xF0000; }

}  // namespace spool::worker
