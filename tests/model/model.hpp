#pragma once

// What a scenario needs from the model checker. See docs/internals/model-checking.md.

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "os/thread.hpp"

namespace spool::model {

enum class Fault { check, race, use_after_free, leak, deadlock, livelock, crash, limit };

/// How a scenario is explored. Give either `bound` or `seeds`.
struct Plan {
  /// Runs every schedule that has at most this many pre-emptions and other disturbances.
  int bound = 0;
  /// Runs this many random schedules.
  std::uint64_t seeds = 0;
  /// For tests of the checker: the scenario passes only if this fault is found.
  std::optional<Fault> finds{};
};

bool add_scenario(const char* file, const char* name, void (*body)(), Plan plan) noexcept;

/// Defines a scenario. The arguments after its name are the fields of a Plan.
#define SPOOL_SCENARIO(name, ...)                                         \
  void name();                                                            \
  [[maybe_unused]] const bool name##_added =                              \
      ::spool::model::add_scenario(__FILE__, #name, name, {__VA_ARGS__}); \
  void name()

/// Ends the schedule. No destructor runs, on any thread.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(Fault fault, const char* format, ...) noexcept;

#define SPOOL_CHECK(...)                                                                     \
  ((__VA_ARGS__) ? static_cast<void>(0)                                                      \
                 : ::spool::model::fail(::spool::model::Fault::check, "%s:%d: %s", __FILE__, \
                                        __LINE__, #__VA_ARGS__))

/// A number below `count` that is part of the schedule. An exhaustive search tries each.
int choose(int count) noexcept;
inline bool maybe() noexcept { return choose(2) == 1; }
template <class T, class... Rest>
T one_of(T first, Rest... rest) {
  const T all[] = {first, rest...};
  return all[choose(1 + sizeof...(rest))];
}

/// Lets another thread run here, as every atomic operation does.
void step() noexcept;
/// The virtual time. Reading it here is not a step.
std::chrono::nanoseconds now() noexcept;
void sleep_for(std::chrono::nanoseconds span) noexcept;

/// Returns at a moment when no other thread can run.
void wait_until_others_sleep() noexcept;
/// From now on, the system may refuse to start a thread.
void run_short_of_threads() noexcept;

/// A thread that is joined at the end of its scope.
class Thread {
 public:
  template <class F>
  explicit Thread(F body) : thread_("scenario", std::move(body)) {}
  ~Thread() { join(); }
  void join() noexcept { thread_.join(); }

 private:
  os::Thread thread_;
};

/// A number that any thread may use unseen by the checker, so that it orders nothing and hides no
/// race. To check that spool orders two accesses, use a plain variable instead.
class Count {
 public:
  [[clang::no_sanitize("thread")]] operator int() const noexcept { return value_; }
  [[clang::no_sanitize("thread")]] int operator+=(int change) noexcept {
    value_ = value_ + change;
    return value_;
  }
  int operator++() noexcept { return *this += 1; }
  int operator--() noexcept { return *this += -1; }

 private:
  volatile int value_ = 0;
};

}  // namespace spool::model
