#pragma once

#include <exception>
#include <functional>
#include <stdexcept>

#include <spool/detail/hook.hpp>

namespace spool {

/// The executor already holds `queue_capacity` waiting tasks.
class QueueFull : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The executor has been shut down.
class ShutDown : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wait could never end. The message names the parties and the way out.
class DeadlockError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Told of an exception that has no task to hold it. It runs on the thread that caught the
/// exception, perhaps on several at once.
using ErrorHandler = detail::Hook<std::exception_ptr>;

/// Sets the handler for cancel callbacks, for Dispatcher::post, and for executors that have no
/// `on_error` of their own. An empty one restores the default, which writes a line to stderr.
/// Returns the previous one, which may still be running.
std::function<void(std::exception_ptr)> set_error_handler(ErrorHandler handler);

}  // namespace spool
