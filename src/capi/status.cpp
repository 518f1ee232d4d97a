#include "capi/status.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>
#include <system_error>

#include <spool/cancel.hpp>
#include <spool/errors.hpp>
#ifdef SPOOL_WITH_PDF
#include <spool/pdf/error.hpp>
#endif

#include "os/thread.hpp"

namespace spool::capi {
namespace {

// A thread_local string would be dead by the time that atexit handlers and other runtimes' thread
// clean-up make their last calls. A ThreadSlot may be set again then, and is freed again.
class MessageSlot {
 public:
  MessageSlot() noexcept {
    try {
      slot_ = new os::ThreadSlot(std::free);
    } catch (const std::exception&) {
      slot_ = nullptr;  // Calls then report their status with no message.
    }
  }

  char* get() const noexcept {
    return slot_ != nullptr ? static_cast<char*>(slot_->get()) : nullptr;
  }
  /// `message` may be null, or the current one.
  void set(const char* message) const noexcept {
    if (slot_ == nullptr) return;
    char* const previous = get();
    char* const copy = message != nullptr ? strdup(message) : nullptr;
    std::free(slot_->set(copy) ? previous : copy);
  }

 private:
  const os::ThreadSlot* slot_;  // Never deleted, so that it outlasts every atexit handler.
};

const MessageSlot& message_slot() noexcept {
  static const MessageSlot slot;
  return slot;
}

thread_local spool_status last_status = SPOOL_OK;
thread_local int last_errno = 0;

}  // namespace

Outcome translate_exception() noexcept {
  try {
    throw;
  } catch (const Failure& error) {
    if (error.status() == SPOOL_SYSTEM_ERROR) errno = error.system_error();
    return {error.status(), error.what()};
#ifdef SPOOL_WITH_PDF
  } catch (const pdf::Error& error) {
    static_assert(SPOOL_PDF_INVALID_VALUE - SPOOL_PDF_NOT_FOUND ==
                  static_cast<int>(pdf::ErrorCode::invalid_value));
    return {spool_status{SPOOL_PDF_NOT_FOUND + static_cast<int>(error.code())}, error.what()};
#endif
  } catch (const Cancelled& error) {
    return {SPOOL_CANCELLED, error.what()};
  } catch (const QueueFull& error) {
    return {SPOOL_QUEUE_FULL, error.what()};
  } catch (const ShutDown& error) {
    return {SPOOL_CLOSED, error.what()};
  } catch (const DeadlockError& error) {
    return {SPOOL_DEADLOCK, error.what()};
  } catch (const std::invalid_argument& error) {
    return {SPOOL_INVALID_ARGUMENT, error.what()};
  } catch (const std::overflow_error& error) {
    return {SPOOL_INVALID_ARGUMENT, error.what()};
  } catch (const std::length_error& error) {
    return {SPOOL_INVALID_ARGUMENT, error.what()};
  } catch (const std::logic_error& error) {
    return {SPOOL_MISUSE, error.what()};
  } catch (const std::bad_alloc&) {
    return {SPOOL_NO_MEMORY, "out of memory"};
  } catch (const std::system_error& error) {
    errno = error.code().default_error_condition().value();  // Not the code, on Windows.
    return {SPOOL_SYSTEM_ERROR, error.what()};
  } catch (const std::exception& error) {
    return {SPOOL_FAILED, error.what()};
  } catch (...) {
    return {SPOOL_FAILED, "an unknown exception was thrown"};
  }
}

spool_status report_exception() noexcept {
  const Outcome outcome = translate_exception();
  return spool_fail(outcome.status, outcome.message);
}

void forget_failure() noexcept { last_status = SPOOL_OK; }

Failure recall_failure(spool_status status) {
  if (last_status == status) return {status, spool_last_message(), last_errno};
  const int left_by_the_body = errno;
  return {status,
          "the task failed with status " + std::to_string(status) + " (" +
              spool_status_name(status) + ")",
          left_by_the_body};
}

}  // namespace spool::capi

const char* spool_version() { return SPOOL_VERSION; }

const char* spool_status_name(spool_status status) {
  switch (status) {
    case SPOOL_OK: return "ok";
    case SPOOL_FAILED: return "failed";
    case SPOOL_CANCELLED: return "cancelled";
    case SPOOL_TIMED_OUT: return "timed_out";
    case SPOOL_TOO_LATE: return "too_late";
    case SPOOL_QUEUE_FULL: return "queue_full";
    case SPOOL_CLOSED: return "closed";
    case SPOOL_DEADLOCK: return "deadlock";
    case SPOOL_INVALID_ARGUMENT: return "invalid_argument";
    case SPOOL_MISUSE: return "misuse";
    case SPOOL_UNSUPPORTED: return "unsupported";
    case SPOOL_NO_MEMORY: return "no_memory";
    case SPOOL_SYSTEM_ERROR: return "system_error";
    case SPOOL_PDF_NOT_FOUND: return "not_found";
    case SPOOL_PDF_NOT_PDF: return "not_pdf";
    case SPOOL_PDF_DAMAGED: return "damaged";
    case SPOOL_PDF_PASSWORD_REQUIRED: return "password_required";
    case SPOOL_PDF_WRONG_PASSWORD: return "wrong_password";
    case SPOOL_PDF_PAGE_OUT_OF_RANGE: return "page_out_of_range";
    case SPOOL_PDF_TOO_LARGE: return "too_large";
    case SPOOL_PDF_TIMEOUT: return "timeout";
    case SPOOL_PDF_OUT_OF_MEMORY: return "out_of_memory";
    case SPOOL_PDF_CRASHED: return "crashed";
    case SPOOL_PDF_NAME_CLASH: return "name_clash";
    case SPOOL_PDF_IO: return "io";
    case SPOOL_PDF_WORKER_UNAVAILABLE: return "worker_unavailable";
    case SPOOL_PDF_INVALID_VALUE: return "invalid_value";
    case SPOOL_FIRST_USER_STATUS: break;
  }
  return "unknown";
}

const char* spool_last_message() {
  const char* const message = spool::capi::message_slot().get();
  return message != nullptr ? message : spool_status_name(spool::capi::last_status);
}

int spool_last_errno() {
  return spool::capi::last_status == SPOOL_SYSTEM_ERROR ? spool::capi::last_errno : 0;
}

spool_status spool_fail(spool_status status, const char* message) {
  spool::capi::last_errno = errno;
  spool::capi::message_slot().set(message);
  errno = spool::capi::last_errno;
  spool::capi::last_status = status;
  return status;
}
