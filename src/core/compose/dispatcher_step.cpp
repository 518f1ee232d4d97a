#include "core/compose/dispatcher_step.hpp"

#include <memory>
#include <string>
#include <system_error>

#include "core/executor/stall.hpp"
#include "core/reactor/reactor.hpp"

namespace spool::detail {
namespace {

/// The reactor runs no user code, so it hands the stall handler's call to a worker.
class StalledStep final : public Runnable {
 public:
  StalledStep(std::string task, int thread_id) noexcept
      : task_(std::move(task)), thread_id_(thread_id) {
    lane = lane_for(Priority::critical);
  }

 private:
  void run(Worker& worker, Section& section) noexcept override SPOOL_REQUIRES(executor_lock) {
    section.outside([&] {
      report_stalled_step(worker.core, task_, thread_id_);
      delete this;
    });
    --worker.core.counts.steps;
    worker.core.notify_progress(section);
  }

  const std::string task_;
  const int thread_id_;
};

/// It stays in the mailbox if its task is cancelled, and then does nothing.
class DispatcherStep final : public Mail, Timed {
 public:
  DispatcherStep(Driver& driver, Ref<ThreadState> thread) noexcept
      : Mail(Kind::step),
        driver_(driver),
        kept_(driver.task),
        thread_(std::move(thread)),
        deliveries_(thread_->mailbox.deliveries()) {
    if (driver.home().slots() == 0) return;  // No worker could report a stall.
    try {
      timers_ = &Reactor::get().timers();
      timers_->add(*this, Deadline::after(driver.home().options().stall_after.count()));
    } catch (const std::system_error&) {
      timers_ = nullptr;  // With no reactor the step still runs, but a stall goes unreported.
    }
  }

  bool deliver(const Mailbox& /*mailbox*/, bool run) noexcept override {
    const std::unique_ptr<DispatcherStep> self(this);
    driver_.mailed_to.store(0);
    if (timers_ != nullptr) timers_->remove(*this);
    const bool runs = run && !driver_.task.phase.has_ended();
    runs ? driver_.run_here() : give_up();
    return runs;
  }

  bool belongs_to(const void* task) const noexcept override { return task == &driver_.task; }

 private:
  void give_up() noexcept {
    if (!driver_.task.phase.has_ended()) driver_.lose_place("the dispatcher's thread has ended");
  }

  Time expire(Wakeups& wakeups) noexcept override {
    ExecutorCore& core = driver_.home();
    // A thread that is working through its mail will come to this.
    if (const auto seen = thread_->mailbox.deliveries(); std::exchange(deliveries_, seen) != seen) {
      return stall_period(core.options());
    }
    const Section section(core.lock);
    if (driver_.task.phase.is_claimed()) return 0;
    ++core.counts.steps;
    core.enqueue(*std::make_unique<StalledStep>(name_of(driver_.task), thread_->id).release(),
                 wakeups);
    return 0;
  }

  Driver& driver_;
  const TaskPin kept_;
  const Ref<ThreadState> thread_;
  std::uint32_t deliveries_;  // At the last look.
  Timers* timers_ = nullptr;
};

}  // namespace

void send_step(Driver& driver, ThreadState& thread) noexcept {
  const auto target = Ref<ThreadState>::share(&thread);  // The step may run, and change its place.
  auto* step = std::make_unique<DispatcherStep>(driver, target).release();
  driver.mailed_to.store(target->id);
  if (driver.home().exiting.load()) {
    WaitGraph graph;
    graph.tell_watchers();  // At exit, this leaves it stuck.
  }
  bool pushed = false;
  {
    Wakeups wakeups;
    pushed = target->mailbox.push(*step, wakeups);
  }
  if (!pushed) {
    step->deliver(target->mailbox, false);
  } else if (target->alerts.wanted()) {
    target->alerts.alert();
  }
}

}  // namespace spool::detail
