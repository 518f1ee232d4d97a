// when_all and when_any.

#include <limits>
#include <stdexcept>
#include <vector>

#include "core/base/per_process.hpp"
#include "core/compose/chain_group.hpp"
#include "core/compose/driver.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

/// Its one step runs inline, since the workers may all be busy with its inputs. For `all` each
/// input has a hold. For `any` there is one, which the first input to end drops.
class JoinDriver final : public Driver {
 public:
  JoinDriver(TaskBase& its_task, Join join, Ref<ExecutorCore> home, std::size_t count)
      : Driver(its_task, join == Join::any ? Role::any : Role::all, std::move(home), {}),
        inputs_(count) {
    runs_inline_ = join != Join::all_then_worker;
    add_holds(join == Join::any ? 1 : count);
    for (Dependency& input : inputs_) input.dependent = this;
  }

  void follow_all(std::span<const TaskHandle* const> tasks) noexcept {
    std::vector<std::size_t> ended;
    Canceller canceller;
    {
      WaitGraph graph;
      sources = inputs_;
      for (std::size_t index = 0; index < tasks.size() && !detached_; ++index) {
        TaskBase* const input = TaskAccess::task(*tasks[index]);
        inputs_[index].link = input;
        if (!graph.add(inputs_[index], *input)) ended.push_back(index);
      }
      // Which of these ended first is not known, and a failure tells more than a cancellation.
      for (const std::size_t index : ended) {
        if (role == Role::all && tasks[index]->state() == TaskState::failed) decide(index);
      }
      for (const std::size_t index : ended) note_ending(inputs_[index], tasks[index]->state());
      const Cancellation* cancellation = cancellation_of(task);
      if (cancellation != nullptr && role == Role::all)
        cancel_sources(graph, *cancellation, canceller);
    }
    canceller.run();
    for (const std::size_t index : ended) {
      on_source_ended(inputs_[index], tasks[index]->state(), nullptr);
    }
    drop_hold();
  }

  std::size_t deciding_input() const noexcept { return deciding_.load(); }

 private:
  static constexpr std::size_t undecided = std::numeric_limits<std::size_t>::max();

  void decide(std::size_t index) noexcept {
    std::size_t seen = undecided;
    deciding_.compare_exchange_strong(seen, index);
  }
  std::size_t index_of(const Dependency& input) const noexcept {
    return static_cast<std::size_t>(&input - inputs_.data());
  }

  void note_ending(const Dependency& input, TaskState outcome) noexcept override {
    if (input.upstream) return;
    if (role == Role::any || outcome != TaskState::succeeded) decide(index_of(input));
  }

  bool pass_cancel_on(WaitGraph& graph, std::vector<TaskBase*>& next) noexcept override
      SPOOL_REQUIRES(graph_lock) {
    if (role != Role::any) return true;
    // The awaiter must get the index, to know that it has the other inputs to see to.
    if (deciding_.load() != undecided) return false;
    if (detached_ || unwinding_ != Unwinding::no) return true;
    unwinding_ = Unwinding::for_await;
    int count = 0;
    for (Dependency& input : inputs_) {
      if (is_promise(*input.source) || GraphSearch(graph, task).holds_for(*input.source)) {
        graph.remove(input);
        continue;
      }
      next.push_back(input.source);
      ++count;
    }
    outlasted.store(count);
    return true;
  }

  void on_source_ended(const Dependency& input, TaskState /*outcome*/,
                       const ExecutorCore* /*idle_on*/) noexcept override {
    if (outlasted.load() > 0 && (!outlasts_first_.load() || deciding_.load() == index_of(input))) {
      return outlast(input);
    }
    const bool decides = !input.upstream && deciding_.load() == index_of(input);
    if (role == Role::any) {
      if (!decides) return;
      if (unfinished_link(*input.link) != nullptr) return outlast_first(input);
      detach_sources();
    } else if (decides) {
      Canceller canceller;
      {
        WaitGraph graph;
        cancel_sources(graph,
                       cancelled_now(CancelReason::superseded, "another input of when_all failed"),
                       canceller);
      }
      canceller.run_or_hand_over();
    }
    if (!await_upstream(inputs_[index_of(input)])) drop_hold();
  }

  void outlast(const Dependency& input) noexcept {
    if (!await_upstream(inputs_[index_of(input)]) && outlasted.fetch_sub(1) == 1) drop_hold();
  }

  /// The first input of a when_any has ended before the earlier links of its chain.
  void outlast_first(const Dependency& first) noexcept {
    {
      WaitGraph graph;
      for (Dependency& input : inputs_) graph.remove(input);
      outlasts_first_.store(true);  // First, since another input's ending may be on its way.
      outlasted.store(1);
    }
    outlast(first);
  }

  std::vector<Dependency> inputs_;
  std::atomic<bool> outlasts_first_{false};
  std::atomic<std::size_t> deciding_{undecided};
};

/// The home of a join whose inputs have none, and of what follows it. It has no threads, so each
/// step runs on the thread that makes it ready.
struct ThreadlessExecutor {
  Ref<ExecutorCore> core = Ref<ExecutorCore>::make(ExecutorOptions{.max_spares = 0}, 0);
};

}  // namespace

void start_join(Unstarted unstarted, Join join, std::span<const TaskHandle* const> inputs) {
  Driver::UnstartedGuard guard(&unstarted.task);
  if (join == Join::any && inputs.empty()) {
    throw std::invalid_argument("spool: when_any() needs at least one task");
  }
  for (const TaskHandle* input : inputs) TaskAccess::checked(*input);
  pass_group_on(unstarted.task, inputs);

  // The reservation keeps the chosen executor from finishing before it has accepted the join.
  Ref<ExecutorCore> home;
  Lane lane = lane_for(Priority::normal);
  for (const TaskHandle* input : inputs) {
    home = ExecutorCore::of_even_finished(*TaskAccess::task(*input));
    if (home && home->slots() > 0 && home->try_reserve_uncharged()) {
      lane = home->lane_of(*TaskAccess::task(*input));
      break;
    }
    home = {};
  }
  const auto unreserve = [](ExecutorCore* core) { core->unreserve(Reserved::uncharged); };
  const std::unique_ptr<ExecutorCore, decltype(unreserve)> reserved(home.get());
  const Ref<ExecutorCore> chosen =
      home ? home : per_process<ThreadlessExecutor, UnloadStage::shared_executor>().core;
  static_cast<void>(guard.release());
  Driver::start<JoinDriver>(unstarted, Admission::uncharged, {}, lane, join, chosen, inputs.size())
      .follow_all(inputs);
}

std::size_t Stepper::deciding_input() const noexcept {
  return static_cast<const JoinDriver&>(*this).deciding_input();
}

}  // namespace spool::detail
