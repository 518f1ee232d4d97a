#include "worker/layout/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

namespace spool::worker::layout {
namespace {

utf8proc_int32_t code_point(char32_t c) { return static_cast<utf8proc_int32_t>(c); }

// Korean is as wide as Chinese, but has spaces.
bool is_hangul(const utf8proc_property_t& property) {
  return property.boundclass >= UTF8PROC_BOUNDCLASS_L &&
         property.boundclass <= UTF8PROC_BOUNDCLASS_LVT;
}

constexpr char32_t ascii_end = 0x80;

}  // namespace

char32_t lower_case(char32_t c) {
  if (c < ascii_end) return c >= U'A' && c <= U'Z' ? c + (U'a' - U'A') : c;
  return static_cast<char32_t>(utf8proc_tolower(code_point(c)));
}

Kind kind_of(char32_t c) {
  if (c >= U'a' && c <= U'z') return Kind::lower;
  const utf8proc_property_t& property = *utf8proc_get_property(code_point(c));
  switch (property.category) {
    case UTF8PROC_CATEGORY_LL: return Kind::lower;
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT: return Kind::upper;
    case UTF8PROC_CATEGORY_ND: return Kind::digit;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_ME: return Kind::mark;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP: return Kind::space;
    case UTF8PROC_CATEGORY_CC:
      return c == U'\t' || c == U'\n' || c == U'\r' ? Kind::space : Kind::control;
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_MC:
      if (property.bidi_class == UTF8PROC_BIDI_CLASS_R ||
          property.bidi_class == UTF8PROC_BIDI_CLASS_AL) {
        return Kind::right_to_left;
      }
      return property.charwidth == 2 && !is_hangul(property) ? Kind::wide : Kind::caseless;
    default:
      if (c == 0xFFFE || c == 0xFFFF) return Kind::control;
      return property.charwidth == 2 && c >= 0x3000 && c <= 0xFFFF ? Kind::wide : Kind::other;
  }
}

char32_t combining_form(char32_t accent) {
  switch (accent) {  // Unicode does not relate these to their combining forms.
    case U'`':
    case 0x2CB: return 0x300;
    case 0x2CA: return 0x301;
    case U'^':
    case 0x2C6: return 0x302;
    case U'~': return 0x303;
    case 0x2C9: return 0x304;
    case 0x2C7: return 0x30C;
    case U'/':
    case 0x2215: return negation_slash;
    default: break;
  }
  if (accent < 0xA8 || utf8proc_category(code_point(accent)) != UTF8PROC_CATEGORY_SK) return 0;
  std::array<utf8proc_int32_t, 2> parts{};
  const auto count = utf8proc_decompose_char(
      code_point(accent), parts.data(), parts.size(),
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT), nullptr);
  return count == 2 && parts[0] == ' ' ? static_cast<char32_t>(parts[1]) : 0;
}

std::u32string composed(std::u32string_view text) {
  std::vector<utf8proc_int32_t> codes(text.begin(), text.end());
  const auto count =
      utf8proc_normalize_utf32(codes.data(), std::ssize(codes),
                               static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  return {codes.begin(), codes.begin() + count};
}

std::u32string whole_characters(std::u32string_view units) {
  std::u32string out;
  for (std::size_t at = 0; at < units.size(); ++at) {
    char32_t c = units[at];
    if (c >> 10U == 0x36 && at + 1 < units.size() && units[at + 1] >> 10U == 0x37) {
      c = 0x10000 + ((c - 0xD800) << 10U) + (units[++at] - 0xDC00);
    }
    out += c < ascii_end || utf8proc_codepoint_valid(code_point(c)) ? c : replacement_character;
  }
  return out;
}

std::string to_utf8(std::u32string_view characters) {
  constexpr std::size_t most_bytes = 4;
  const auto is_ascii = [](char32_t c) { return c < ascii_end; };
  std::string out;
  while (!characters.empty()) {
    const auto first = characters.begin();
    const auto other = std::find_if_not(first, characters.end(), is_ascii);
    const auto last = std::find_if(other, characters.end(), is_ascii);
    out.append(first, other);
    for (const char32_t c : whole_characters({other, last})) {
      std::array<utf8proc_uint8_t, most_bytes> bytes{};
      const auto size = static_cast<std::size_t>(utf8proc_encode_char(code_point(c), bytes.data()));
      out.append(reinterpret_cast<const char*>(bytes.data()), size);
    }
    characters = {last, characters.end()};
  }
  return out;
}

}  // namespace spool::worker::layout
