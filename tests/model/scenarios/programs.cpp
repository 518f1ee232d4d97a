// Random programs: several threads make random calls on one executor. No call is made that could
// wait for ever by the documented rules, so every deadlock is spool's.

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>

#include "model/support.hpp"

namespace spool::model {
namespace {

class Program {
 public:
  Program() {
    for (Probe& probe : shared_probes()) submit(probe, Probe::Call::try_submit);
  }

  /// What a thread of the program does.
  void act(int calls) {
    for (; calls > 0; --calls) maybe() ? make_quick_call() : make_blocking_call();
  }

  /// Call it once the threads have ended.
  void finish() {
    if (maybe()) group_.close_members(any_pending());
    pool_.shutdown(any_pending());
    check_idle(pool_);
    int accepted = posted_;
    for (const Probe& probe : probes_) accepted += probe.task ? 1 : 0;
    const ExecutorStats stats = pool_.stats();
    SPOOL_CHECK(stats.succeeded + stats.failed + stats.cancelled == accepted);
    while (semaphore_.try_acquire()) --unclaimed_counts_;
    SPOOL_CHECK(unclaimed_counts_ == 0);
    finished_ = true;
  }

 private:
  /// These were submitted before the threads started, so any thread may use their handles.
  std::span<Probe> shared_probes() { return std::span(probes_).first(2); }
  const Task<int>& any_shared_task() { return probes_[maybe() ? 1 : 0].task; }
  static Timeout any_timeout() { return maybe() ? Timeout(a_moment()) : Timeout::never(); }
  static bool rarely() { return choose(4) == 0; }

  void submit(Probe& probe, Probe::Call call) {
    const bool is_shared = &probe <= &shared_probes().back();
    probe.has_reply = !rarely();
    probe.body = [this, is_shared](const CancelToken& token) { run_body(token, is_shared); };
    if (!is_shared && rarely()) probe.reply = [this] { make_nested_call(); };
    TaskOptions options{any_priority(), any_dispatch()};
    if (rarely()) options.token = source_.token();
    if (choose(8) == 0) options.timeout = a_moment();
    if (rarely()) options.group = &group_;
    if (rarely()) {
      options.reply_on = Dispatcher::current();
      probe.reply_may_be_dropped = true;
    }
    probe.submit(pool_, options, call);
  }

  /// Null once all are in use.
  Probe* submit_another(Probe::Call call) {
    const auto index = shared_probes().size() + static_cast<std::size_t>(++probes_used_ - 1);
    if (index >= probes_.size()) return nullptr;
    submit(probes_[index], call);
    return &probes_[index];
  }

  // The shared tasks wait for no other, so that waits form no cycle.
  void run_body(const CancelToken& token, bool is_shared) {
    switch (choose(12)) {
      case 0: throw std::runtime_error("on purpose");
      case 1: token.wait(a_moment()); [[fallthrough]];
      case 2: return token.throw_if_cancelled();
      case 3: return sleep_for(a_moment());
      case 4: {
        const BlockingScope blocking;
        return sleep_for(a_moment());
      }
      case 5:
      case 6:
      case 7: return is_shared ? step() : make_nested_call();
      default: return step();
    }
  }

  /// Calls that a body or a reply may make.
  void make_nested_call() {
    switch (choose(5)) {
      case 0: return wait_for(any_shared_task());
      case 1:
        if (const Probe* child = submit_another(Probe::Call::try_submit)) wait_for(child->task);
        return;
      case 2: submit_another(Probe::Call::submit_blocking); return;
      default: return make_quick_call();
    }
  }

  static void wait_for(const Task<int>& task) {
    if (task && task.wait(any_timeout())) SPOOL_CHECK(task.state() >= TaskState::succeeded);
  }

  void make_quick_call() {
    switch (choose(12)) {
      case 0: submit_another(Probe::Call::submit); return;
      case 1: submit_another(Probe::Call::try_submit); return;
      case 2: return post();
      case 3:
        if (const Task<int>& task = any_shared_task()) task.cancel();
        return;
      case 4:
        if (const Task<int>& task = any_shared_task()) task.set_priority(any_priority());
        return;
      case 5: source_.cancel(); return;
      case 6: return group_.cancel();
      case 7: work_.submit(); return;
      case 8: maybe() ? timer_.arm(a_moment(), {.window = a_moment()}) : timer_.disarm(); return;
      case 9: maybe() ? wait_.arm(semaphore_, any_timeout()) : wait_.disarm(); return;
      case 10:
        if (const Task<int>& task = any_shared_task()) task_wait_.arm(task);
        return;
      default: ++unclaimed_counts_; return semaphore_.release();
    }
  }

  void post() {
    try {
      pool_.post([this] { SPOOL_CHECK(!finished_); }, {any_priority()});
      ++posted_;
    } catch (const QueueFull&) {
    } catch (const ShutDown&) {
    }
  }

  void make_blocking_call() {
    switch (choose(10)) {
      case 0:
      case 1: submit_another(Probe::Call::submit_blocking); return;
      case 2: return wait_for(any_shared_task());
      case 3: pool_.wait_idle(any_timeout()); return;
      case 4: Dispatcher::current().pump(a_moment()); return;
      case 5: return group_.close_members(any_pending());
      case 6: return work_.wait_callbacks(any_pending());
      case 7: return wait_.wait_callbacks(any_pending());
      case 8: unclaimed_counts_ += semaphore_.wait(a_moment()) ? -1 : 0; return;
      default:
        if (maybe()) pool_.shutdown(any_pending());
    }
  }

  Environment any_environment() { return {pool_, maybe() ? &group_ : nullptr, any_priority()}; }

  std::array<Probe, 7> probes_;
  Count probes_used_;
  Count posted_;
  Count unclaimed_counts_;
  // These are plain, so that a callback that overlaps itself or comes too late is a race.
  bool finished_ = false;
  int ticks_ = 0;
  int waits_ended_ = 0;
  const CancelSource source_;
  const Semaphore semaphore_;
  Executor pool_{pool_options(one_of<std::optional<int>>(std::nullopt, std::nullopt, 0, 1, 2))};
  CleanupGroup group_;
  const Work work_{any_environment(), [this] { SPOOL_CHECK(!finished_); }};
  const Timer timer_{any_environment(), [this] { SPOOL_CHECK(!finished_ && ++ticks_ > 0); }};
  const Wait task_wait_{any_environment(), [this](WaitResult) { SPOOL_CHECK(!finished_); }};
  const Wait wait_{any_environment(), [this](WaitResult result) {
                     SPOOL_CHECK(!finished_ && ++waits_ended_ > 0);
                     if (result == WaitResult::signalled) --unclaimed_counts_;
                   }};
};

SPOOL_SCENARIO(two_threads_make_random_calls, .seeds = 100'000) {
  Program program;
  {
    const PumpedThread other([&] { program.act(3); });
    program.act(3);
  }
  program.finish();
}

SPOOL_SCENARIO(three_threads_make_more_random_calls, .seeds = 50'000) {
  Program program;
  {
    const PumpedThread first([&] { program.act(5); });
    const PumpedThread second([&] { program.act(5); });
    program.act(4);
  }
  program.finish();
}

}  // namespace
}  // namespace spool::model
