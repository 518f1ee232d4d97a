#include <algorithm>
#include <optional>
#include <string>

#include "core/compose/driver.hpp"
#include "core/report/report.hpp"

namespace spool::detail {
namespace {

/// Unlike other composed tasks, its step runs on several workers at once. It stays in the run queue
/// while indices and slots are left, so that each free worker joins in. A worker goes back to the
/// queue after a slice of time, which is where a higher priority overtakes it.
class BulkDriver final : public Driver {
 public:
  BulkDriver(TaskBase& its_task, const Place& place, std::size_t count, BulkRange range) noexcept
      : Driver(its_task, Role::work, place.executor, {}),
        range_(range),
        count_(count),
        largest_chunk_(std::clamp<std::size_t>(
            count / chunks_for_each_worker / static_cast<std::size_t>(home().slots()), 1,
            largest_chunk)) {}

 private:
  // Chunks are small enough that a costly stretch of indices is still shared out, and large enough
  // that taking one and reading the clock do not show.
  static constexpr std::size_t chunks_for_each_worker = 128;
  static constexpr std::size_t largest_chunk = 16'384;
  static constexpr Time chunk_time = 20'000;
  static constexpr Time slice_time = 200'000;

  void on_cancel(Canceller& canceller) noexcept override {
    stop_.store(true, std::memory_order_release);  // Whoever ends the task must see why.
    Driver::on_cancel(canceller);
  }

  bool has_more() const noexcept {
    return !stop_.load(std::memory_order_acquire) && next_.load(std::memory_order_relaxed) < count_;
  }

  void run(Worker& worker, Section& section) noexcept override SPOOL_REQUIRES(executor_lock) {
    ExecutorCore& core = worker.core;
    queued = Queued::no;
    if (begin(section) == Begin::cancel) {
      --core.counts.steps;
      return section.outside([&] { end_cancelled(task); });
    }
    if (++active_ < core.slots() && has_more()) enqueue(section, true);
    std::size_t chunk = chunk_;
    std::size_t called = 0;
    std::exception_ptr error;
    ++worker.running;
    section.outside([&] {
      const Frame frame(Frame::Kind::task, &task, &core);
      try {
        const TraceSlice slice = trace_slice("bulk", task);
        called = run_slice(chunk);
      } catch (...) {
        const bool first = !failed_.exchange(true);
        stop_.store(true, std::memory_order_release);
        first ? static_cast<void>(error = std::current_exception()) : report_further_failure();
      }
    });
    chunk_ = chunk;
    called_ += called;
    ++core.counts.bulk_slices;
    if (error) error_ = std::move(error);

    std::optional<Ending> ending;
    const bool more = has_more();
    if (!more) dequeue();
    if (--active_ == 0 && !more) {
      section.outside([&, first_error = std::move(error_), complete = called_ == count_] {
        const Frame frame(Frame::Kind::task, &task, &core);
        ending.emplace(task).prepare(outcome(first_error, complete));
      });
    }
    --worker.running;
    --core.counts.steps;
    if (ending) return end_on(worker, section, *ending);
    if (more && queued == Queued::no) enqueue(section, !worker.is_between_jobs());
  }

  /// Returns how many indices it has called, and adapts `chunk` to their cost.
  std::size_t run_slice(std::size_t& chunk) {
    std::size_t called = 0;
    const Time start = now();
    for (Time time = start; time - start < slice_time;) {
      if (cancellation_of(task) != nullptr) stop_.store(true, std::memory_order_release);
      std::size_t first = next_.load(std::memory_order_relaxed);
      std::size_t size = 0;
      do {
        size = std::min(chunk, count_ - first);
      } while (!next_.compare_exchange_weak(first, first + size, std::memory_order_relaxed));
      const std::size_t done = range_(task, first, first + size, stop_) - first;
      called += done;
      if (done < chunk) break;
      const Time spent = now() - time;
      time += spent;
      if (spent < chunk_time) chunk = std::min(chunk * 2, largest_chunk_);
      if (spent > 2 * chunk_time) {
        chunk = std::max<std::size_t>(chunk / static_cast<std::size_t>(spent / chunk_time), 1);
      }
    }
    return called;
  }

  /// In a catch block, when the task already has an exception to end with.
  void report_further_failure() const noexcept {
    try {
      throw;
    } catch (const Cancelled&) {
      return;  // It is no failure.
    } catch (...) {
      const std::string origin = "a further call of " + describe_task(name_of(task));
      const auto& handler = home().on_unobserved();
      handler ? report_error(std::current_exception(), origin, *handler)
              : print_error(std::current_exception(), origin);
    }
  }

  TaskState outcome(const std::exception_ptr& error, bool complete) noexcept {
    try {
      if (error) std::rethrow_exception(error);
    } catch (...) {
      return store_current_exception(task, extras_of(task).error);
    }
    return complete ? TaskState::succeeded : TaskState::cancelled;
  }

  const BulkRange range_;
  const std::size_t count_;
  const std::size_t largest_chunk_;
  std::atomic<bool> stop_{false};
  std::atomic<bool> failed_{false};

  // What workers write is kept off the cache line that each call reads.
  alignas(64) std::atomic<std::size_t> next_{0};
  int active_ SPOOL_GUARDED_BY(executor_lock) = 0;
  std::size_t chunk_ SPOOL_GUARDED_BY(executor_lock) = 1;
  std::size_t called_ SPOOL_GUARDED_BY(executor_lock) = 0;
  std::exception_ptr error_ SPOOL_GUARDED_BY(executor_lock);
};

}  // namespace

void start_bulk(Unstarted unstarted, const Executor& executor, std::size_t count, BulkRange range,
                const TaskOptions& options) {
  Driver::start<BulkDriver>(unstarted, Admission::or_throw, options, lane_for(Priority::normal),
                            executor, count, range)
      .drop_hold();
}

}  // namespace spool::detail
