#include "model/checker/scheduler.hpp"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "model/checker/memory.hpp"
#include "model/checker/shadow.hpp"
#include "model/checker/trace.hpp"

namespace spool::model {
namespace scheduler {
namespace {

constexpr os::Time start_time = 1'000'000'000;
constexpr os::Time step_time = 250;
/// A longer sleep, such as the wait before a stall is reported, may end by a time jump but is never
/// relied on: if nothing else is left to happen, that is a deadlock. Otherwise such a time-out
/// would hide a lost wake-up.
constexpr os::Time long_sleep = 9'000'000;

struct Schedule {
  Strategy* strategy = nullptr;
  std::size_t thread_count = 0;
  ThreadSet runnable = 0;
  ThreadSet may_wake_spuriously = 0;
  os::Time now = start_time;
  os::Time next_wake = os::never;
  int steps = 0;
  bool short_of_threads = false;
  std::optional<Fault> fault;
};

Schedule schedule;
std::uint32_t schedules_begun = 0;
std::array<ThreadRecord, max_threads> records;
std::array<char, 1024> failure_message;
Fiber host;

void find_next_wake() noexcept {
  schedule.next_wake = std::ranges::min_element(threads(), {}, &ThreadRecord::wakes_at)->wakes_at;
}

void make_runnable(ThreadRecord& thread) noexcept {
  schedule.runnable |= only(thread.id);
  schedule.may_wake_spuriously &= ~only(thread.id);
  thread.sleeps_on = nullptr;
  if (std::exchange(thread.wakes_at, os::never) != os::never) find_next_wake();
}

ThreadSet sleepers_on(const void* key) noexcept {
  ThreadSet found = 0;
  for (const ThreadRecord& thread : threads())
    found |= thread.sleeps_on == key ? only(thread.id) : 0;
  return found;
}

void jump_to_next_wake() noexcept {
  trace::record("time jumps by", nullptr, schedule.next_wake - schedule.now);
  pass_time(schedule.next_wake - schedule.now);
}

void disturb() noexcept {
  if (const ThreadSet sleepers = schedule.may_wake_spuriously) {
    if (const int which = strategy().disturb(Disturbance::spurious_wake, std::popcount(sleepers))) {
      trace::record("spurious wake-up of thread", nullptr, nth_thread(sleepers, which - 1));
      make_runnable(records[nth_thread(sleepers, which - 1)]);
    }
  }
  if (schedule.next_wake != os::never && strategy().disturb(Disturbance::time_jump, 1) != 0) {
    jump_to_next_wake();
  }
}

/// Gives the processor to the strategy's choice, or ends the schedule if no thread can have it.
void dispatch() noexcept {
  const auto sleeps_briefly = [](const ThreadRecord& thread) {
    return thread.wakes_at != os::never && !thread.sleeps_long;
  };
  while (schedule.runnable == 0 && std::ranges::any_of(threads(), sleeps_briefly)) {
    jump_to_next_wake();
  }
  if (schedule.runnable == 0) return current->fiber.switch_to(host);
  ThreadRecord& next = records[strategy().next_thread(schedule.runnable, current->id)];
  if (&next != current) std::exchange(current, &next)->fiber.switch_to(next.fiber);
}

void destroy_locals(ThreadRecord& thread) noexcept {
  const auto is_set_slot = [](const ThreadRecord::Local& local) {
    return local.on_exit != nullptr && local.value != nullptr;
  };
  // A slot's function may set a slot again.
  for (;;) {
    auto* const slot = std::ranges::find_if(thread.locals, is_set_slot);
    if (slot == thread.locals.end()) break;
    slot->on_exit(std::exchange(slot->value, nullptr));
  }
  for (ThreadRecord::Local& local : thread.locals)
    ::operator delete(std::exchange(local, {}).value);
}

void run_thread() noexcept {
  ThreadRecord& self = *current;
  (*self.body)();
  delete self.body;
  destroy_locals(self);
  trace::record("thread ends");
  self.body = nullptr;
  wake_all(&self);
  schedule.runnable &= ~only(self.id);
  dispatch();
}

ThreadRecord& add_thread(std::string_view name, std::function<void()> body) {
  if (schedule.thread_count == max_threads) fail(Fault::limit, "over %zu threads", max_threads);
  const auto id = static_cast<ThreadId>(schedule.thread_count++);
  ThreadRecord& thread = records[id] = {};
  thread.id = id;
  thread.clock.epochs[id] = 1;
  name.copy(thread.name.data(), thread.name.size() - 1);
  thread.body = new std::function<void()>(std::move(body));
  thread.fiber = Fiber(memory::stack(id), run_thread);
  schedule.runnable |= only(id);
  return thread;
}

/// spool's two shared threads never end. Any other that is left is stuck.
std::optional<Failure> find_stuck_threads() {
  std::string stuck;
  for (const ThreadRecord& thread : threads()) {
    const std::string name = thread.name.data();
    if (thread.body == nullptr || name == "spool-reactor" || name == "spool-deadline") continue;
    stuck += " " + std::to_string(thread.id) + " (" + name + ")";
  }
  if (stuck.empty()) return std::nullopt;
  return Failure{Fault::deadlock, "nothing will wake these threads:" + stuck};
}

}  // namespace

std::optional<Failure> run(void (*scenario)(), Strategy& strategy) {
  schedule = {.strategy = &strategy, .fault = std::nullopt};
  ++schedules_begun;
  shadow::begin();
  memory::begin();
  current = &add_thread("main", scenario);
  host.switch_to(current->fiber);
  current = nullptr;
  memory::end();

  if (schedule.fault) return Failure{*schedule.fault, failure_message.data()};
  if (auto deadlock = find_stuck_threads()) return deadlock;
  if (const memory::Block* leak = memory::find_leak(std::as_bytes(threads()))) {
    trace::mark("allocated at", leak->allocated_at);
    return Failure{Fault::leak, std::to_string(leak->size) + " bytes were never freed"};
  }
  return std::nullopt;
}

Strategy& strategy() noexcept { return *schedule.strategy; }

std::uint32_t schedule_number() noexcept { return schedules_begun; }

std::span<ThreadRecord> threads() noexcept { return {records.data(), schedule.thread_count}; }

ThreadId spawn(std::string_view name, std::function<void()> body) {
  step();
  if (schedule.short_of_threads && maybe()) {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
  ThreadRecord& thread = add_thread(name, std::move(body));
  trace::record("start thread", nullptr, thread.id);
  current->release(thread.clock);
  return thread.id;
}

void join(ThreadId id) noexcept {
  trace::record("join thread", nullptr, id);
  if (records[id].body != nullptr) sleep(&records[id]);
  current->acquire(records[id].clock);
}

void sleep(const void* key, os::Time until, Spurious wakes) noexcept {
  if (until <= schedule.now) return;
  trace::record("sleep");
  current->sleeps_on = key;
  current->wakes_at = until;
  current->sleeps_long = until - schedule.now > long_sleep;
  schedule.next_wake = std::min(schedule.next_wake, until);
  schedule.runnable &= ~only(current->id);
  if (wakes == Spurious::possible) schedule.may_wake_spuriously |= only(current->id);
  dispatch();
}

void wake_one(const void* key) noexcept {
  if (const ThreadSet sleepers = sleepers_on(key)) {
    make_runnable(records[nth_thread(sleepers, choose(std::popcount(sleepers)))]);
  }
}

void wake_all(const void* key) noexcept {
  for (ThreadRecord& thread : threads()) {
    if (thread.sleeps_on == key) make_runnable(thread);
  }
}

void pass_time(os::Time span) noexcept {
  schedule.now += span;
  if (schedule.now < schedule.next_wake) return;
  for (ThreadRecord& thread : threads()) {
    if (thread.wakes_at <= schedule.now) make_runnable(thread);
  }
}

}  // namespace scheduler

ThreadRecord::Local& ThreadRecord::local(const void* key) noexcept {
  for (Local& local : locals) {
    if (local.key == nullptr) local.key = key;
    if (local.key == key) return local;
  }
  fail(Fault::limit, "over %zu thread-local variables", locals.size());
}

void fail(Fault fault, const char* format, ...) noexcept {
  using namespace scheduler;
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(failure_message.data(), failure_message.size(), format, arguments);
  va_end(arguments);
  schedule.fault = fault;
  trace::record("FAILS");
  current->fiber.switch_to(host);
  std::abort();
}

void step() noexcept {
  using namespace scheduler;
  if (++schedule.steps > max_steps) fail(Fault::livelock, "no end after %d steps", max_steps);
  pass_time(step_time);
  disturb();
  if (schedule.runnable != only(current->id)) dispatch();
}

int choose(int count) noexcept { return scheduler::strategy().choose(count); }

std::chrono::nanoseconds now() noexcept {
  return std::chrono::nanoseconds(scheduler::schedule.now);
}

void wait_until_others_sleep() noexcept {
  using namespace scheduler;
  while (schedule.runnable != only(current->id)) sleep_for(std::chrono::milliseconds(1));
}

void run_short_of_threads() noexcept { scheduler::schedule.short_of_threads = true; }

void sleep_for(std::chrono::nanoseconds span) noexcept {
  scheduler::sleep(nullptr, (now() + span).count());
}

}  // namespace spool::model
