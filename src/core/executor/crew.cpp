#include "core/executor/crew.hpp"

#include <algorithm>

#include "core/time/clock.hpp"

namespace spool::detail {

int Crew::free_slots() const noexcept {
  const int threads_left = static_cast<int>(workers_.size()) - blocked_ - busy_;
  return std::max(0, std::min(slots_ - busy_, threads_left));
}

void Crew::hire(ExecutorCore& core, const std::string& name, std::function<void(Worker&)> body) {
  const int number = static_cast<int>(workers_.size()) + 1;
  const bool spare = number > slots_;
  // The system keeps 15 bytes, and the end tells more than the rest of a long name.
  const std::string suffix = spare ? "-spare" : "-" + std::to_string(number);
  std::list<Worker> hired;
  Worker& worker = hired.emplace_back(core, spare);
  worker.tasks.reserve(16);
  worker.thread = os::Thread(name.substr(0, 15 - suffix.size()) + suffix,
                             [&worker, run = std::move(body)] { run(worker); });
  workers_.splice(workers_.end(), hired);
  ++summoned_;
}

void Crew::arrive(Worker& worker) noexcept {
  if (std::exchange(worker.summoned, false)) {
    --summoned_;
  } else {
    resting_.remove(worker);
  }
}

bool Crew::block() noexcept {
  --busy_;
  ++blocked_;
  return surplus() < 0 && static_cast<int>(workers_.size()) - slots_ < max_spares_;
}

void Crew::unblock(Wakeups& wakeups) noexcept {
  ++busy_;
  --blocked_;
  // A spare that went to rest while it was needed has no time-out. Let it set one.
  for (Worker* worker = resting_.front(); worker != nullptr;
       worker = List<Worker>::after(*worker)) {
    if (could_retire(*worker) && !std::exchange(worker->may_retire, true)) {
      return worker->state->parker.notify(wakeups);
    }
  }
}

void Crew::summon_last(Wakeups& wakeups) noexcept {
  Worker& worker = *resting_.back();
  resting_.remove(worker);
  worker.summoned = true;
  ++summoned_;
  worker.state->parker.notify(wakeups);
}

void Crew::wake_all(Wakeups& wakeups) noexcept {
  resting_.for_each([&](Worker& worker) { worker.state->parker.notify(wakeups); });
}

// A thread that somebody holds a Dispatcher to must stay, or its replies would be lost.
bool Crew::could_retire(const Worker& worker) const noexcept {
  return worker.spare && surplus() > 0 && !worker.state->shared() &&
         !worker.state->mailbox.has_mail();
}

bool Crew::linger(std::uint64_t streak, Section& section) noexcept {
  // It goes on only while a moment brings a stream's worth: a job every half microsecond.
  constexpr std::uint64_t stream = 16;
  constexpr Time moment = 8'000;
  if (streak < stream || summoned_ > 0 || !may_spin()) return false;
  ++summoned_;
  section.outside([] { pass_time(moment, true); });
  --summoned_;
  return true;
}

bool Crew::rest(Worker& worker, Section& section) noexcept {
  constexpr Time spare_lingers = 500'000'000;
  worker.may_retire = could_retire(worker);
  const Time limit = worker.may_retire ? now() + spare_lingers : os::never;
  resting_.push_back(worker);
  section.outside([&parker = worker.state->parker, limit] {
    spin_until([&] { return parker.has_notice(); });
    parker.park(limit);
  });
  const bool timed_out = !worker.summoned && limit != os::never && now() >= limit;
  arrive(worker);
  if (!timed_out || !could_retire(worker)) return true;

  os::Thread earlier = std::exchange(last_retired_, std::move(worker.thread));
  worker.state->worker = nullptr;
  workers_.remove_if([&](const Worker& other) { return &other == &worker; });
  section.outside([&] { earlier.join(); });
  return false;
}

std::vector<os::Thread> Crew::take_threads() {
  std::vector<os::Thread> threads;
  threads.reserve(workers_.size() + 1);
  for (Worker& worker : workers_) threads.push_back(std::move(worker.thread));
  threads.push_back(std::move(last_retired_));
  return threads;
}

}  // namespace spool::detail
