#include <spool/pdf/warning.hpp>

namespace spool::pdf {

std::string_view to_string(Warning warning) noexcept {
  switch (warning) {
    case Warning::missing_font: return "missing_font";
    case Warning::xfa: return "xfa";
    case Warning::portfolio: return "portfolio";
  }
  return "unknown";
}

}  // namespace spool::pdf
