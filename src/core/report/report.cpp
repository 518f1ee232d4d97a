#include "core/report/report.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/per_process.hpp"
#include "core/sync/lock.hpp"
#include "os/terminal.hpp"

namespace spool {
namespace detail {
namespace {

struct ProcessErrorHandler {
  Lock lock;
  // Shared, since copying one is user code.
  std::shared_ptr<const ErrorHandler> handler SPOOL_GUARDED_BY(lock);
};

std::shared_ptr<const ErrorHandler> process_error_handler() {
  auto& slot = per_process<ProcessErrorHandler>();
  const ScopedLock lock(slot.lock);
  return slot.handler;
}

}  // namespace

void print_error(const std::exception_ptr& error, std::string_view origin) noexcept {
  std::string line = "spool: exception in " + std::string(origin);
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    line += std::string(": ") + known.what();
  } catch (...) {
    line += ", not derived from std::exception";
  }
  print_line(line);
}

void report_error(const std::exception_ptr& error, std::string_view origin,
                  const ErrorHandler& handler) noexcept {
  LockOrder::assert_none_held();
  try {
    if (handler) return handler(error);
    if (const auto fallback = process_error_handler()) return (*fallback)(error);
    print_error(error, origin);
  } catch (...) {
    print_error(std::current_exception(), "the error handler");
  }
}

void print_line(std::string_view text) noexcept {
  std::string line(text);
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  std::replace_if(line.begin(), line.end(), is_control, ' ');
  os::print_error_line(line);
}

}  // namespace detail

std::function<void(std::exception_ptr)> set_error_handler(ErrorHandler handler) {
  auto held = handler ? std::make_shared<const ErrorHandler>(std::move(handler)) : nullptr;
  {
    auto& slot = detail::per_process<detail::ProcessErrorHandler>();
    const detail::ScopedLock lock(slot.lock);
    slot.handler.swap(held);
  }
  if (!held) return nullptr;
  return static_cast<const ErrorHandler::Function&>(*held);
}

}  // namespace spool
