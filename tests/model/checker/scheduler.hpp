#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/checker/fiber.hpp"
#include "model/checker/strategy.hpp"
#include "model/checker/vector_clock.hpp"
#include "model/model.hpp"
#include "os/clock.hpp"

// Runs a scenario's threads one at a time, as fibers, in virtual time.

namespace spool::model {

struct ThreadRecord {
  /// One thread_local variable or os::ThreadSlot.
  struct Local {
    const void* key = nullptr;
    void* value = nullptr;
    void (*on_exit)(void*) = nullptr;  // Null for a variable, whose value is on the heap.
  };

  Epoch epoch() const noexcept { return clock.epochs[id]; }
  void acquire(const VectorClock& from) noexcept { clock.merge(from); }
  void release(VectorClock& into) noexcept {
    into.merge(clock);
    ++clock.epochs[id];
  }
  /// Adds an empty one if there is none.
  Local& local(const void* key) noexcept;

  ThreadId id = 0;
  VectorClock clock;
  std::array<char, 16> name{};
  std::function<void()>* body = nullptr;  // Null once the thread has ended.
  std::array<Local, 16> locals{};
  const void* sleeps_on = nullptr;
  os::Time wakes_at = os::never;
  bool sleeps_long = false;
  Fiber fiber;
};

struct Failure {
  Fault fault;
  std::string message;
};

namespace scheduler {

/// Null between schedules.
inline ThreadRecord* current = nullptr;

/// Runs one schedule from a fresh state, until no thread can go on.
std::optional<Failure> run(void (*scenario)(), Strategy& strategy);
Strategy& strategy() noexcept;
/// Counts the schedules, so that other state can tell when to start afresh.
std::uint32_t schedule_number() noexcept;

/// All that this schedule has started, by id.
std::span<ThreadRecord> threads() noexcept;
/// Throws std::system_error only after run_short_of_threads().
ThreadId spawn(std::string_view name, std::function<void()> body);
void join(ThreadId id) noexcept;

enum class Spurious { never, possible };
/// Blocks until `key` is woken or the time has come.
void sleep(const void* key, os::Time until = os::never, Spurious wakes = Spurious::never) noexcept;
void wake_one(const void* key) noexcept;
void wake_all(const void* key) noexcept;
void pass_time(os::Time span) noexcept;

}  // namespace scheduler
}  // namespace spool::model
