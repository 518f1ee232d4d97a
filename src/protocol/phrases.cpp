#include <spool/pdf/phrases.hpp>

#include <algorithm>

#include "base/text.hpp"

namespace spool::pdf {

bool Phrases::try_add(std::string_view phrase) noexcept {
  const std::string_view all(text_.data(), text_.size());
  const std::size_t used = empty() ? 0 : all.find_last_not_of('\0') + 2;
  if (base::trim(phrase).empty() || phrase.find('\0') != std::string_view::npos ||
      !base::valid_utf8(phrase) || phrase.size() >= capacity - used) {
    return false;
  }
  std::copy(phrase.begin(), phrase.end(), text_.data() + used);
  return true;
}

}  // namespace spool::pdf
