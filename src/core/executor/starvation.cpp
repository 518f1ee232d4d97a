#include "core/executor/starvation.hpp"

#include <system_error>

#include "core/cancel/deadline_thread.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/stall.hpp"
#include "core/reactor/reactor.hpp"

namespace spool::detail {

void StarvationWatch::start(Section& section) noexcept {
  if (armed_ || now() < retry_at_) return;
  const Deadline first_look = Deadline::after(stall_period(core_.options()));
  if (first_look.is_never()) return;
  armed_ = true;
  seen_at_ = core_.queue.empty() ? std::nullopt : std::optional(core_.workers.jobs_begun());
  bool failed = false;
  section.outside([&] {
    try {
      DeadlineThread::get().start();
      timers_ = &Reactor::get().timers();
      timers_->add(*this, first_look);
    } catch (const std::system_error&) {
      failed = true;
    }
  });
  if (!failed) return;
  armed_ = false;
  retry_at_ = first_look.at();  // The system is short of threads, and spares need them more.
}

void StarvationWatch::stop() noexcept {
  if (timers_ != nullptr) std::exchange(timers_, nullptr)->remove(*this);
}

Time StarvationWatch::expire(Wakeups& wakeups) noexcept {
  const Section section(core_.lock);
  armed_ = core_.workers.all_blocked();
  if (!armed_) return 0;
  const auto begun = core_.queue.empty() ? std::nullopt : std::optional(core_.workers.jobs_begun());
  // Workers may be waiting for remote tasks, which end with no worker's help.
  if (begun && begun == seen_at_ && begun != reported_at_ && core_.remote_tasks.empty()) {
    reported_at_ = begun;
    ++core_.counts.ending;  // So that the handler does not outlive the executor.
    DeadlineThread::get().call([this] { report(); }, wakeups);
  }
  seen_at_ = begun;
  return stall_period(core_.options());
}

void StarvationWatch::report() noexcept {
  const auto core = Ref<ExecutorCore>::share(&core_);
  {
    const Frame frame(Frame::Kind::callback, nullptr, core.get());
    Stall stall = describe_work(*core);
    stall.message = "executor '" + core->options().name +
                    "' has had queued work and no thread to run it for " +
                    stall_time(core->options()) + ": " + stall.message +
                    "; raise max_spares, or go on in a continuation instead of waiting";
    report_stall(core->options(), std::move(stall));
  }
  Section section(core->lock);
  --core->counts.ending;
  core->notify_progress(section);
}

}  // namespace spool::detail
