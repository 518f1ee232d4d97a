#pragma once

// Where exceptions become statuses.

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <spool/spool.h>

#include "capi/float_traps.hpp"

namespace spool::capi {

/// An exception that names its own status.
class Failure : public std::runtime_error {
 public:
  Failure(spool_status status, const std::string& message, int system_error = 0)
      : std::runtime_error(message), status_(status), system_error_(system_error) {}
  spool_status status() const noexcept { return status_; }
  /// The errno that goes with SPOOL_SYSTEM_ERROR.
  int system_error() const noexcept { return system_error_; }

  /// From spool_run_set_error. It goes with the failure to the tasks that follow.
  std::shared_ptr<void> attached;

 private:
  spool_status status_;
  int system_error_;
};

/// How a call ended. It does not own the message.
struct Outcome {
  spool_status status = SPOOL_OK;
  const char* message = "";
};

inline Outcome unless(bool done, spool_status status, const char* message) {
  return done ? Outcome{} : Outcome{status, message};
}
inline Outcome in_time(bool done) { return unless(done, SPOOL_TIMED_OUT, "the wait timed out"); }

/// Inside a catch block: what the exception means in C. The message lives as long as the exception.
Outcome translate_exception() noexcept;
/// Inside a catch block: sets this thread's message from the exception, and gives its status.
spool_status report_exception() noexcept;

/// Starts afresh, so that a task's body is not blamed for an earlier failure on its thread.
void forget_failure() noexcept;
/// A Failure with this thread's last message, if that came with `status`.
Failure recall_failure(spool_status status);

/// Runs the body of a C call, which returns nothing or an Outcome. The message is set after the
/// body's locals have gone, since a destroy function among them may make calls that fail.
template <class Body>
spool_status guard(Body body) noexcept {
  const LibraryScope library;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return SPOOL_OK;
    } else {
      const Outcome outcome = body();
      return outcome.status == SPOOL_OK ? SPOOL_OK : spool_fail(outcome.status, outcome.message);
    }
  } catch (...) {
    return report_exception();
  }
}

/// The body of a _free call.
template <class Handle>
void free_handle(Handle* handle) noexcept {
  const LibraryScope library;
  delete handle;
}

}  // namespace spool::capi
