#include "core/executor/worker_set.hpp"

#include <string>

#include "core/executor/executor_core.hpp"
#include "core/time/clock.hpp"

namespace spool::detail {
namespace {

os::Thread start_thread(Worker& worker, int number) {
  const ExecutorOptions& options = worker.core.options();
  // The system keeps 15 bytes, and the end tells more than the rest of a long name.
  const std::string suffix = worker.spare ? "-spare" : "-" + std::to_string(number);
  return {options.name.substr(0, 15 - suffix.size()) + suffix,
          [&worker, kept = Ref<ExecutorCore>::share(&worker.core)] { worker.run(); },
          {.stack_size = options.stack_size, .block_signals = options.block_signals}};
}

}  // namespace

int WorkerSet::free_slots() const noexcept {
  return std::max(0, std::min(slots_ - busy_, size() - blocked_ - busy_));
}

std::exception_ptr WorkerSet::add(ExecutorCore& core, Section& section) {
  const int number = size() + 1;
  Worker& worker = workers_.emplace_back(core, number > slots_);
  ++waking_;
  ++live_threads_;
  os::Thread thread;
  std::exception_ptr error;
  section.outside([&] {
    try {
      thread = start_thread(worker, number);
    } catch (...) {
      error = std::current_exception();
    }
  });
  if (thread) {
    worker.thread = std::move(thread);  // It is still there: it cannot retire without this.
    return nullptr;
  }
  erase(worker);
  --waking_;
  --live_threads_;
  if (!core.queue.empty()) wake_one(section);  // Others have counted on it meanwhile.
  return error;
}

void WorkerSet::arrive(Worker& worker) noexcept {
  if (std::exchange(worker.waking, false)) {
    --waking_;
  } else {
    idle_.remove(worker);
  }
  SPOOL_ASSERT(waking_ >= 0);
}

bool WorkerSet::block() noexcept {
  end_job();
  ++blocked_;
  return surplus() < 0 && size() - slots_ < max_spares_;
}

void WorkerSet::unblock(Wakeups& wakeups) noexcept {
  SPOOL_ASSERT(blocked_ > 0);
  ++busy_;
  --blocked_;
  // A spare that became idle while it was needed has no time-out. Let it set one.
  for (Worker& worker : idle_) {
    if (could_retire(worker) && !std::exchange(worker.may_retire, true)) {
      return worker.state->parker.notify(wakeups);
    }
  }
}

void WorkerSet::wake_last(Wakeups& wakeups) noexcept {
  Worker& worker = *idle_.back();
  idle_.remove(worker);
  worker.waking = true;
  ++waking_;
  worker.state->parker.notify(wakeups);
}

void WorkerSet::wake_all(Wakeups& wakeups) noexcept {
  for (Worker& worker : idle_) worker.state->parker.notify(wakeups);
}

// A thread that somebody holds a Dispatcher to must stay, or its replies would be lost.
bool WorkerSet::could_retire(const Worker& worker) const noexcept {
  return worker.spare && worker.thread && surplus() > 0 && !worker.state->shared() &&
         !worker.state->mailbox.has_mail();
}

void WorkerSet::erase(const Worker& worker) noexcept {
  workers_.remove_if([&](const Worker& other) { return &other == &worker; });
}

bool WorkerSet::back_off(std::uint64_t streak, Section& section) noexcept {
  // It goes on only while jobs come at one every half microsecond or faster.
  constexpr std::uint64_t stream = 16;
  constexpr Time moment = 8'000;
  if (streak < stream || waking_ > 0 || !may_spin()) return false;
  ++waking_;
  section.outside([] { pass_time(moment, true); });
  --waking_;
  return true;
}

bool WorkerSet::wait_for_work(Worker& worker, Section& section) noexcept {
  constexpr Time spare_lifetime = 500'000'000;
  worker.may_retire = could_retire(worker);
  const Time limit = worker.may_retire ? now() + spare_lifetime : os::never;
  idle_.push_back(worker);
  section.outside([&parker = worker.state->parker, limit] {
    spin_until([&] { return parker.has_notice(); });
    parker.park(limit);
  });
  const bool timed_out = !worker.waking && limit != os::never && now() >= limit;
  arrive(worker);
  if (!timed_out || !could_retire(worker)) return true;

  os::Thread earlier = std::exchange(last_retired_, std::move(worker.thread));
  worker.state->observer = nullptr;
  erase(worker);
  section.outside([&] { earlier.join(); });
  return false;
}

std::vector<os::Thread> WorkerSet::take_threads() {
  SPOOL_ASSERT(all_have_left() && busy_ == 0 && blocked_ == 0);
  std::vector<os::Thread> threads;
  threads.reserve(workers_.size() + 1);
  for (Worker& worker : workers_) threads.push_back(std::move(worker.thread));
  threads.push_back(std::move(last_retired_));
  return threads;
}

}  // namespace spool::detail
