#include <spool/pdf/warning.hpp>

namespace spool::pdf {

std::string_view to_string(Warning warning) noexcept {
  switch (warning) {
    case Warning::missing_font: return "missing_font";
    case Warning::xfa: return "xfa";
    case Warning::portfolio: return "portfolio";
    case Warning::unmapped_letters: return "unmapped_letters";
    case Warning::broken_image: return "broken_image";
    case Warning::missing_annotation: return "missing_annotation";
    case Warning::truncated_file: return "truncated_file";
  }
  return "unknown";
}

}  // namespace spool::pdf
