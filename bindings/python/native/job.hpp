#pragma once

// Work in the background, as Python waits for it. Nothing here touches the interpreter, so no
// thread of spool ever needs the GIL, and the interpreter may end while they run.

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <spool/pdf.hpp>

namespace spool::python {

using Seconds = std::chrono::duration<double>;

/// Tells one thread which jobs have an outcome, so that it can wake their event loops.
class Tickets {
 public:
  void push(std::uint64_t ticket);
  /// Blocks until there is a ticket, and takes all that there are.
  std::vector<std::uint64_t> take();

 private:
  std::mutex mutex_;
  std::condition_variable pushed_;
  std::vector<std::uint64_t> tickets_;  // Guarded by mutex_.
};

/// A renderer, and the executor that runs its replies.
struct Engine {
  explicit Engine(pdf::RendererOptions options) : renderer(executor, std::move(options)) {}

  Executor executor{{.workers = 1, .name = "spool-python"}};
  pdf::Renderer renderer;
};

/// A task has one outcome. A batch has a report for each page, and then a summary. An exception
/// ends either.
using Outcome = std::variant<pdf::Document, pdf::EncodedImage, pdf::PageText, pdf::PageInfo,
                             pdf::PageReport, pdf::BatchSummary, std::exception_ptr>;

/// What a job and Python share: a bounded queue in each direction. Any thread may call it.
class Exchange {
 public:
  /// `capacity` bounds the outcomes that wait to be taken.
  explicit Exchange(std::size_t capacity) : capacity_(capacity) {}

  // The job's side.
  /// Blocks while the queue is full. After cancel() it drops the outcome.
  void put(Outcome outcome);
  /// Says that the job has let go of everything, and will put no more.
  void end();
  void set_progress(const pdf::BatchProgress& progress);
  /// For a batch that takes its inputs from supply(). They must not outlive this object.
  pdf::detail::BatchHooks input_hooks();
  CancelToken token() const { return cancel_.token(); }

  // Python's side.
  /// Waits for an outcome or the end. False on time-out.
  bool wait(Seconds timeout);
  /// Pushes `ticket` once wait() would return true, which may be now.
  void notify(std::shared_ptr<Tickets> tickets, std::uint64_t ticket);
  std::optional<Outcome> take();
  bool ended();
  /// Pages done, and pages expected.
  std::pair<int, int> progress();
  void cancel();
  /// Blocks until the batch asks for another input, by when it has opened the files of all the
  /// earlier ones. False if it will take no more.
  bool wait_for_demand();
  /// Hands over an input, or with nothing says that there are no more.
  void supply(std::optional<pdf::detail::SuppliedInput> input);

 private:
  using Lock = std::unique_lock<std::mutex>;
  bool ready() const { return !outcomes_.empty() || ended_; }
  /// Unlocks, and then tells the waiters.
  void announce(Lock lock);

  const std::size_t capacity_;
  const CancelSource cancel_;
  const Event input_came_{Event::Reset::automatic};

  std::mutex mutex_;  // Guards all that follows, and is never held while another lock is taken.
  std::condition_variable changed_;
  std::deque<Outcome> outcomes_;
  std::deque<pdf::detail::SuppliedInput> inputs_;
  std::vector<std::pair<std::shared_ptr<Tickets>, std::uint64_t>> to_notify_;
  std::pair<int, int> progress_;
  bool input_wanted_ = false;
  bool inputs_ended_ = false;
  bool cancelled_ = false;
  bool ended_ = false;
};

/// Python's handle to a task or a batch. Dropping it cancels the work, and does not wait.
class Job {
 public:
  /// Calls `submit(reply, task_options)`, which starts one task of the engine's renderer.
  template <class Submit>
  static Job task(std::shared_ptr<Engine> engine, const Submit& submit) {
    Job job(std::move(engine), 1);
    const auto reply = [exchange = *job.exchange_](auto& task) {
      try {
        exchange->put(task.get());
      } catch (...) {
        exchange->put(std::current_exception());
      }
      exchange->end();
    };
    submit(reply, TaskOptions{.dispatch = Dispatch::worker, .token = job.exchange().token()});
    return job;
  }

  /// Runs a batch on a thread of its own. With `supplied`, its inputs come from Exchange::supply.
  static Job batch(std::shared_ptr<Engine> engine, pdf::BatchOptions options, bool images,
                   bool supplied, bool progress);

  Job(Job&&) noexcept = default;
  Job& operator=(Job&&) = delete;
  ~Job();

  /// Throws std::logic_error in the child of a fork.
  Exchange& exchange() const;
  /// In the child of a fork it does nothing.
  void cancel() const;

 private:
  Job(std::shared_ptr<Engine> engine, std::size_t capacity);

  detail::ForkGuard fork_guard_;
  std::shared_ptr<Engine> engine_;
  // Boxed, so that the child of a fork can abandon it: its lock may be held there for ever.
  std::unique_ptr<std::shared_ptr<Exchange>> exchange_;
};

}  // namespace spool::python
