#include <array>

#include <spool/enums.hpp>

namespace spool {
namespace {

template <class Enum, std::size_t count>
std::string_view spelling(Enum value, const std::array<const char*, count>& names) noexcept {
  const auto index = static_cast<std::size_t>(value);
  return index < count ? names[index] : "unknown";
}

}  // namespace

std::string_view to_string(Priority priority) noexcept {
  return spelling(priority, std::array{"low", "normal", "high", "critical"});
}

std::string_view to_string(TaskState state) noexcept {
  return spelling(state, std::array{"queued", "running", "succeeded", "failed", "cancelled"});
}

std::string_view to_string(CancelReason reason) noexcept {
  return spelling(reason, std::array{"user", "timeout", "shutdown", "group", "superseded"});
}

std::string_view to_string(WaitResult result) noexcept {
  return spelling(result, std::array{"signalled", "timed_out"});
}

}  // namespace spool
