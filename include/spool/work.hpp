#pragma once

#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/detail/callback_handle.hpp>
#include <spool/environment.hpp>

namespace spool {

/// One callback to run many times, with no allocation and no refusal for lack of room. Its runs may
/// overlap, and Work objects in one lane take turns.
/// It also has wait_callbacks(), close() and a safe destructor: see detail/callback_handle.hpp.
class Work : public detail::CallbackHandle {
 public:
  Work() noexcept = default;
  template <detail::CallableWith F>
  Work(const Environment& environment, F&& callback) {
    create(environment, std::forward<F>(callback));
  }
  /// On Executor::shared().
  template <detail::CallableWith F>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a Work is not callable
  explicit Work(F&& callback) : Work(Environment{}, std::forward<F>(callback)) {}

  /// Queues one run. False if the handle is inert.
  bool submit() const;

 private:
  void create(const Environment& environment, detail::Callback<> callback);
};

}  // namespace spool
