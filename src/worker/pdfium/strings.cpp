#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

bool is_high_half(char32_t c) { return c >= 0xD800 && c < 0xDC00; }
bool is_low_half(char32_t c) { return c >= 0xDC00 && c < 0xE000; }

void append_utf8(std::string& out, char32_t c) {
  const unsigned trailing = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
  constexpr unsigned leads[] = {0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(leads[trailing] | c >> (6 * trailing));
  for (unsigned i = trailing; i-- > 0;) out += static_cast<char>(0x80U | (c >> (6 * i) & 0x3FU));
}

}  // namespace

std::string to_utf8(std::u32string_view characters) {
  std::string out;
  for (std::size_t at = 0; at < characters.size(); ++at) {
    char32_t c = characters[at];
    if (is_high_half(c) && at + 1 < characters.size() && is_low_half(characters[at + 1])) {
      c = 0x10000 + ((c - 0xD800) << 10U) + (characters[++at] - 0xDC00);
    }
    append_utf8(out, is_high_half(c) || is_low_half(c) || c > 0x10FFFF ? replacement_character : c);
  }
  return out;
}

}  // namespace spool::worker
