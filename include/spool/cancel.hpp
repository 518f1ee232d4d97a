#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <version>

// Before version 20, libc++ has std::stop_token only with -fexperimental-library.
#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

#include <spool/detail/callback.hpp>
#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>
#include <spool/timeout.hpp>

namespace spool {

namespace detail {
class CancelState;
class CancelCallback;
}  // namespace detail

/// What the first canceller said, and when.
struct Cancellation {
  CancelReason reason = CancelReason::user;
  std::string message{};
  std::chrono::steady_clock::time_point at{};
};

/// A task that lets this escape ends as TaskState::cancelled, and its get() throws it.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : Cancelled(CancelReason::user) {}
  explicit Cancelled(CancelReason reason, std::string_view message = {});
  explicit Cancelled(Cancellation cancellation);

  const Cancellation& cancellation() const noexcept { return *cancellation_; }
  CancelReason reason() const noexcept { return cancellation_->reason; }

 private:
  std::shared_ptr<const Cancellation> cancellation_;  // Shared, so that copying cannot throw.
};

/// Keeps a callback of CancelToken::on_cancel registered.
class [[nodiscard]] CancelRegistration {
 public:
  CancelRegistration() noexcept = default;
  CancelRegistration(CancelRegistration&&) noexcept = default;
  CancelRegistration& operator=(CancelRegistration&& other) noexcept;
  ~CancelRegistration() { reset(); }

  /// Removes the callback. If that is running on another thread, waits for it to return, and runs
  /// no replies meanwhile. The callback itself may call this.
  void reset() noexcept;

 private:
  friend class CancelToken;
  detail::Ref<detail::CancelCallback> callback_;
};

/// Shows whether cancellation was asked for. A copyable handle that any thread may use.
class CancelToken {
 public:
  /// A token that is never cancelled.
  CancelToken() noexcept = default;
#ifdef __cpp_lib_jthread
  /// Cancelled, with CancelReason::user, when a stop is requested.
  explicit CancelToken(const std::stop_token& stop);
  /// A stop is requested when this is cancelled. The result keeps no deadline or link in force:
  /// for that, keep a CancelToken or the source as well.
  explicit operator std::stop_token() const;
#endif

  /// Whoever sees true also sees the whole cancellation().
  bool cancelled() const noexcept;
  std::optional<Cancellation> cancellation() const;
  void throw_if_cancelled() const;
  /// Blocks until cancelled. False on time-out.
  bool wait(Timeout timeout = Timeout::never()) const;

  /// The callback runs once, on the thread that cancels (for a deadline, on spool's deadline
  /// thread), or here and now if the token is already cancelled. If it throws, the error handler is
  /// told and the other callbacks still run.
  template <detail::CallableWith F>
  CancelRegistration on_cancel(F&& callback) const {
    return subscribe(std::forward<F>(callback));
  }

  friend bool operator==(const CancelToken&, const CancelToken&) = default;

 private:
  friend struct detail::Access;
  CancelRegistration subscribe(detail::Callback<> callback) const;

  detail::Ref<detail::CancelState> state_;
};

/// Cancels its tokens. A copyable handle that any thread may use. Destroying it cancels nothing,
/// and its deadline and links last as long as any of its tokens.
class CancelSource {
 public:
  CancelSource();
  /// Also cancels itself when the time is up, with CancelReason::timeout.
  explicit CancelSource(Timeout timeout);
  /// Also follows the first of `parents` to be cancelled, with that one's reason and message.
  static CancelSource linked(const std::vector<CancelToken>& parents,
                             Timeout timeout = Timeout::never());
  // Moving copies, so that a source is never empty.
  CancelSource(const CancelSource&) noexcept = default;
  CancelSource& operator=(const CancelSource&) noexcept = default;

  /// True for the first canceller, who runs the callbacks before this returns.
  bool cancel(CancelReason reason = CancelReason::user, std::string_view message = {}) const;
  bool cancelled() const noexcept { return token_.cancelled(); }
  CancelToken token() const noexcept { return token_; }

 private:
  explicit CancelSource(detail::Ref<detail::CancelState> state) noexcept;

  CancelToken token_;
};

}  // namespace spool
