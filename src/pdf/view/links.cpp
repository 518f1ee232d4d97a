#include "pdf/view/links.hpp"

#include "base/text.hpp"

namespace spool::pdf::view {

std::optional<std::string> address_to_open(std::string_view uri) {
  const std::string lower = base::lower_case(uri);
  if (!lower.starts_with("http://") && !lower.starts_with("https://") &&
      !lower.starts_with("mailto:")) {
    return std::nullopt;
  }
  // Toolkits put the address on a command line, which must take it as one word.
  constexpr std::string_view unsafe = "\"'<>\\^`{|}";
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string address;
  for (const char letter : uri) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte > ' ' && byte < 0x7F && unsafe.find(letter) == std::string_view::npos) {
      address += letter;
    } else {
      address += {'%', digits[byte / 16U], digits[byte % 16U]};
    }
  }
  return address;
}

}  // namespace spool::pdf::view
