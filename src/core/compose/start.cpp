// Starting a coroutine, a strand's task or a continuation.

#include <memory>
#include <optional>

#include <spool/detail/compose/follow_up.hpp>
#include <spool/detail/stepper.hpp>
#include <spool/strand.hpp>

#include "core/base/access.hpp"
#include "core/compose/chain_group.hpp"
#include "core/compose/driver.hpp"
#include "core/compose/strand_state.hpp"

namespace spool::detail {

Place::Place(const Executor& its_executor)
    : executor(Ref<ExecutorCore>::share(Access::core(its_executor))) {
  executor->check();
}

Place::Place(const Strand& its_strand)
    : executor(use(Access::state(its_strand)).executor), strand(Access::state(its_strand)) {}

Place::Place(const Dispatcher& dispatcher) : thread(Access::state(dispatcher)) { thread->check(); }

void start_steps(Unstarted unstarted, const Place& place, const TaskOptions& options) {
  Driver::start<Driver>(unstarted, Admission::or_throw, options, lane_for(Priority::normal),
                        TaskDriver::Role::work, place.executor, place)
      .drop_hold();
}

void post_follow_up(const Ref<ExecutorCore>& executor, Callback<> function) {
  // The function may run, and destroy the caller's reference, before this returns.
  const auto core = Ref<ExecutorCore>::share(executor.get());
  core->check();
  Section section(core->lock);
  if (core->cancelling || core->finished()) return;
  core->queue.push(std::move(function), lane_for(Priority::normal));
  ++core->counts.waiting;
  core->workers.wake_one(section);
}

void start_beside(Unstarted unstarted, Stepper& parent) {
  const Driver& driver = Driver::of(parent);
  const Place& place = driver.place();
  const TaskExtras* inherited = options_of(driver.task);
  const TaskOptions options{.reply_while =
                                inherited != nullptr ? inherited->reply_while : std::nullopt};
  Driver::start<Driver>(unstarted, Admission::uncharged, options,
                        driver.home().lane_of(driver.task), TaskDriver::Role::work,
                        place.executor ? place.executor : Ref<ExecutorCore>::share(&driver.home()),
                        place)
      .drop_hold();
}

void start_continuation(Unstarted unstarted, const TaskHandle& source, bool only_after_success,
                        const Place& place, const TaskOptions& options) {
  Driver::UnstartedGuard guard(&unstarted.task);
  TaskBase& followed = TaskAccess::checked(source);
  // A driver keeps its executor alive, which spares the lock over all executors.
  const Driver* earlier =
      followed.is(TaskBase::composed) ? &Driver::of(*followed.stepper()) : nullptr;
  Ref<ExecutorCore> home = earlier != nullptr ? Ref<ExecutorCore>::share(&earlier->home())
                                              : ExecutorCore::of_even_finished(followed);
  std::optional<Lane> lane;
  if (place.executor && place.executor != home) {
    lane = home ? home->lane_of(followed) : followed.lane;
    home = place.executor;
  }
  if (!home) {
    throw ShutDown("spool: the executor of " + describe_task(name_of(followed)) +
                   " has been shut down; give the continuation another to run on");
  }
  Place chosen = place;
  if (!place.executor && !place.thread && earlier != nullptr) {
    chosen.strand = earlier->first_strand();
    if (chosen.strand) chosen.executor = home;
  }
  std::unique_ptr<TaskOptions> in_group;  // GCC would clear an optional for every link.
  if (GroupHandle group = options.group ? GroupHandle() : inherit_group(unstarted.task, followed)) {
    in_group = std::make_unique<TaskOptions>(options);
    in_group->group = std::move(group);
  }
  static_cast<void>(guard.release());
  const auto role = only_after_success ? TaskDriver::Role::continuation : TaskDriver::Role::cleanup;
  Driver::start<Driver>(unstarted, Admission::uncharged, in_group ? *in_group : options, lane, role,
                        std::move(home), std::move(chosen), &followed)
      .follow(&followed, only_after_success);
}

}  // namespace spool::detail
