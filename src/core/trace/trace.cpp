#include "core/trace/trace.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

#include <spool/errors.hpp>
#include <spool/trace.hpp>

#include "base/quote.hpp"
#include "core/base/per_process.hpp"
#include "core/report/report.hpp"
#include "core/sync/lock.hpp"
#include "core/time/clock.hpp"
#include "core/trace/trace_json.hpp"
#include "os/self.hpp"
#include "os/thread.hpp"

namespace spool {
namespace detail {

std::atomic<bool> is_trace_on{false};

namespace {

/// The latest events of the process, and the files that they are for. One lock puts the events in
/// the order of their times.
class TraceRecorder {
 public:
  static TraceRecorder& get() { return per_process<TraceRecorder>(); }

  std::uint64_t open(const std::string& name) {
    // Absolute, since the program may change its folder.
    const auto path = std::filesystem::absolute(std::u8string(name.begin(), name.end()));
    const ScopedLock held(lock_);
    const File file{name, path, recorded_, now()};
    write(file);
    files_.emplace(++last_id_, file);
    next_write_ = 0;
    is_trace_on.store(true);
    return last_id_;
  }

  void write(std::uint64_t id) {
    const ScopedLock held(lock_);
    write(files_.at(id));
  }

  void close(std::uint64_t id) noexcept {
    const ScopedLock held(lock_);
    write_or_say_why(files_.extract(id).mapped());
    if (!files_.empty()) return;
    is_trace_on.store(false);
    events_ = {};
    threads_.clear();
  }

  /// Unless `always`, it does nothing within a second of the last time: one stuck thread can raise
  /// thousands of alarms.
  void write_all(bool always) noexcept {
    const ScopedLock held(lock_);
    if (!always && now() < next_write_) return;
    for (const auto& [id, file] : files_) write_or_say_why(file);
    next_write_ = now() + 1'000'000'000;
  }

  void add(TraceEvent event, std::string_view name = {}) noexcept {
    constexpr std::size_t most_events = 250'000;
    if (!name.empty())
      base::shortened(name, event.name.size() - 1).copy(event.name.data(), event.name.size());
    const ScopedLock held(lock_);
    if (files_.empty()) return;
    if (event.type != TraceEvent::Type::worker) {
      // A few nanoseconds apart at least, which leaves room for the ends of arrows.
      event.time = latest_ = std::max(now(), latest_ + 4);
      event.track = os::thread_id();
      Thread& thread = threads_[event.track];
      if (thread.events++ == 0) thread.name = os::thread_name(event.track);
    }
    events_.push_back(event);
    ++recorded_;
    if (events_.size() <= most_events) return;
    const TraceEvent& oldest = events_.front();
    if (oldest.type != TraceEvent::Type::worker && --threads_[oldest.track].events == 0) {
      threads_.erase(oldest.track);
    }
    events_.pop_front();
  }

 private:
  struct File {
    std::string name;
    std::filesystem::path path;
    std::uint64_t first_event;
    Time start;
  };
  struct Thread {
    std::string name;
    std::size_t events = 0;
  };

  void write(const File& file) const SPOOL_REQUIRES(lock_) {
    errno = 0;
    std::ofstream out(file.path, std::ios::binary);
    TraceJson json(out, file.start);
    for (const auto& [id, thread] : threads_) json.name_thread(id, thread.name);
    const std::uint64_t wanted = recorded_ - file.first_event;
    const auto kept = static_cast<std::size_t>(std::min<std::uint64_t>(wanted, events_.size()));
    for (std::size_t index = events_.size() - kept; index < events_.size(); ++index) {
      json.add(events_[index]);
    }
    json.finish(wanted - kept);
    out.close();
    if (out) return;
    throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                            "spool: cannot write the trace " + base::in_quotes(file.name));
  }

  void write_or_say_why(const File& file) const noexcept SPOOL_REQUIRES(lock_) {
    try {
      write(file);
    } catch (const std::exception& error) {
      print_line(error.what());
    }
  }

  Lock lock_;
  std::map<std::uint64_t, File> files_ SPOOL_GUARDED_BY(lock_);
  std::uint64_t last_id_ SPOOL_GUARDED_BY(lock_) = 0;
  std::deque<TraceEvent> events_ SPOOL_GUARDED_BY(lock_);
  std::uint64_t recorded_ SPOOL_GUARDED_BY(lock_) = 0;
  Time latest_ SPOOL_GUARDED_BY(lock_) = 0;
  Time next_write_ SPOOL_GUARDED_BY(lock_) = 0;
  std::map<int, Thread> threads_ SPOOL_GUARDED_BY(lock_);  // Those that have events.
};

}  // namespace

void trace_if_asked() noexcept {
  // The child of a fork inherits this, and so leaves its parent's file alone.
  static std::atomic<bool> looked{false};
  if (looked.exchange(true, std::memory_order_relaxed)) return;
  try {
    const std::string file = os::environment_variable("SPOOL_TRACE").value_or("");
    if (file.empty()) return;
    TraceRecorder::get().open(file);
    std::atexit([] { TraceRecorder::get().write_all(true); });
  } catch (const std::exception& error) {
    print_line(error.what());
  }
}

void TraceSlice::begin(const char* kind, std::string_view name, const void* task) noexcept {
  TraceRecorder::get().add({.type = TraceEvent::Type::begin, .kind = kind, .task = task}, name);
}

void TraceSlice::end() noexcept { TraceRecorder::get().add({.type = TraceEvent::Type::end}); }

void trace_worker(int process, const char* kind, std::string_view name,
                  std::chrono::steady_clock::time_point start, std::chrono::nanoseconds length,
                  const void* task) noexcept {
  TraceRecorder::get().add({.type = TraceEvent::Type::worker,
                            .track = process,
                            .time = std::chrono::nanoseconds(start.time_since_epoch()).count(),
                            .length = length.count(),
                            .kind = kind,
                            .task = task},
                           name);
}

void trace_submit(const void* task, std::string_view name) noexcept {
  TraceRecorder::get().add({.type = TraceEvent::Type::submit, .kind = "submit", .task = task},
                           name);
}

void trace_ready(const void* task, const void* source) noexcept {
  TraceRecorder::get().add(
      {.type = TraceEvent::Type::ready, .kind = "ready", .task = task, .source = source});
}

void trace_sleep(const void* task) noexcept {
  TraceRecorder::get().add({.type = TraceEvent::Type::wait,
                            .kind = task != nullptr ? "wait for task" : "wait",
                            .task = task});
}

void trace_waking() noexcept { TraceRecorder::get().add({.type = TraceEvent::Type::end}); }

void trace_alarm(const char* kind) noexcept {
  if (!tracing()) return;
  TraceRecorder::get().add({.type = TraceEvent::Type::alarm, .kind = kind});
  TraceRecorder::get().write_all(false);
}

void throw_deadlock(const std::string& message) {
  trace_alarm("deadlock");
  throw DeadlockError(message);
}

}  // namespace detail

Trace::Trace(const std::string& file) : id_(detail::TraceRecorder::get().open(file)) {}

Trace::~Trace() {
  if (!fork_guard_.inherited()) detail::TraceRecorder::get().close(id_);
}

void Trace::write() const {
  fork_guard_.check();
  detail::TraceRecorder::get().write(id_);
}

}  // namespace spool
