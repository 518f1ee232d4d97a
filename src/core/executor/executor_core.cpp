#include "core/executor/executor_core.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>

#include "core/process/per_process.hpp"
#include "os/cpu_count.hpp"

namespace spool {

int usable_cpus() {
  const int affinity = os::affinity_cpus();
  return std::min(affinity, os::cgroup_cpu_limit().value_or(affinity));
}

namespace detail {
namespace {

/// No core is freed while this is held. It spares each task a reference to its core, which every
/// submitter and worker would contend for.
struct CoreDeletion {
  Lock lock;
};

struct QuotaAtFirstUse {
  std::optional<int> cpus = os::cgroup_cpu_limit();
};

void require_not_negative(std::int64_t value, const char* option) {
  if (value >= 0) return;
  throw std::invalid_argument(std::string("spool: ExecutorOptions::") + option +
                              " cannot be negative, and is " + std::to_string(value));
}

}  // namespace

Ref<ExecutorCore> ExecutorCore::start(ExecutorOptions options) {
  require_not_negative(options.workers, "workers");
  require_not_negative(options.queue_capacity.value_or(0), "queue_capacity");
  require_not_negative(options.max_spares, "max_spares");
  require_not_negative(options.stall_after.count(), "stall_after");
  const int affinity = os::affinity_cpus();
  spinning_cpus.store(std::min(affinity, per_process<QuotaAtFirstUse>().cpus.value_or(affinity)));

  const int workers = options.workers > 0 ? options.workers : usable_cpus();
  auto core = Ref<ExecutorCore>::make(std::move(options), workers);
  try {
    for (int count = 0; count < workers; ++count) {
      Section section(core->lock_);
      core->hire(section);
    }
  } catch (...) {
    core->abandon();
    throw;
  }
  return core;
}

ExecutorCore::ExecutorCore(ExecutorOptions options, int workers)
    : options_(std::move(options)),
      home_(Ref<ThreadState>::share(&ThreadState::current())),
      crew_(workers, options_.max_spares) {}

Ref<ExecutorCore> ExecutorCore::of(const TaskBase& task) noexcept {
  const std::scoped_lock lock(per_process<CoreDeletion>().lock);
  const bool finished =
      task.life.settled() && (!task.is(TaskBase::has_reply) || task.replied.load());
  return Ref<ExecutorCore>::adopt(!finished && task.core->try_retain() ? task.core : nullptr);
}

void ExecutorCore::dispose() noexcept {
  // From here on, of() sees that every task of ours has finished.
  { const std::scoped_lock pass_through(per_process<CoreDeletion>().lock); }
  delete this;
}

ExecutorStats ExecutorCore::stats() {
  const Section section(lock_);
  // Tasks were let in past the capacity only because a free worker is about to take them.
  const int beyond = waiting_ - options_.queue_capacity.value_or(waiting_);
  const int promised = std::clamp(beyond, 0, slots_for_tasks());
  return {.queued = waiting_ + callbacks_ - promised,
          .running = running_ + promised,
          .blocked = crew_.blocked(),
          .replies_pending = replies_pending(),
          .rejected = rejected_,
          .succeeded = succeeded_,
          .failed = failed_,
          .cancelled = cancelled_};
}

}  // namespace detail
}  // namespace spool
