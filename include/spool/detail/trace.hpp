#pragma once

#include <atomic>
#include <chrono>
#include <string_view>

// What spool's own code tells a Trace. `kind` is a string literal. Arrows join the slices that name
// the same `task`, whose address is all that is kept.

namespace spool::detail {

extern std::atomic<bool> is_trace_on;

/// Relaxed, since the recorder has a lock of its own.
inline bool tracing() noexcept { return is_trace_on.load(std::memory_order_relaxed); }

/// A stretch of the calling thread's time.
class TraceSlice {
 public:
  explicit TraceSlice(const char* kind, std::string_view name = {},
                      const void* task = nullptr) noexcept
      : began_(tracing()) {
    if (began_) [[unlikely]] {
      begin(kind, name, task);
    }
  }
  TraceSlice(const TraceSlice&) = delete;
  TraceSlice& operator=(const TraceSlice&) = delete;
  ~TraceSlice() {
    if (began_) [[unlikely]] {
      end();
    }
  }

 private:
  static void begin(const char* kind, std::string_view name, const void* task) noexcept;
  static void end() noexcept;

  const bool began_;
};

/// Adds a stretch of a worker process's time, once it is over. Give an outer one before its parts.
void trace_worker(int process, const char* kind, std::string_view name,
                  std::chrono::steady_clock::time_point start, std::chrono::nanoseconds length,
                  const void* task = nullptr) noexcept;

}  // namespace spool::detail
