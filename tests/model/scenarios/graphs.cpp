// Random graphs of composed tasks, under random cancels, throws and full queues.

#include <stdexcept>
#include <vector>

#include "model/support.hpp"

namespace spool::model {
namespace {

/// Held by every function and frame, to show that each is destroyed once.
class Capture {
 public:
  explicit Capture(Count& live) noexcept : live_(live) { ++live_; }
  Capture(const Capture& other) noexcept : Capture(other.live_) {}
  Capture& operator=(const Capture&) = delete;
  ~Capture() { SPOOL_CHECK(--live_ >= 0); }

 private:
  Count& live_;
};

ExecutorOptions forgiving_options(std::optional<int> capacity, int workers) {
  ExecutorOptions options = pool_options(capacity, workers);
  options.on_unobserved = [](const std::exception_ptr&) {};
  return options;
}

/// Each new task may depend on any earlier ones, so there is no cycle.
class Graph {
 public:
  void run() {
    for (int count = 2 + choose(5); count > 0; --count) {
      try {
        tasks_.push_back(make_task());
      } catch (const QueueFull&) {
      }
    }
    {
      const PumpedThread other([this] { interfere(), interfere(); });
      interfere();
    }
    if (maybe()) promises_.clear();
    const bool pool_first = maybe();
    (pool_first ? pool_ : other_).shutdown(any_pending());
    (pool_first ? other_ : pool_).shutdown(any_pending());
    for (const Task<void>& task : tasks_) task.wait();
    // What follows a when_all of nothing has no executor, and so no on_unobserved.
    for (const Task<void>& task : tasks_) task.snapshot();
    Dispatcher::current().pump();
    check_idle(pool_);
    check_idle(other_);
    SPOOL_CHECK(live_ == 0 && replies_ == replies_due_);
  }

 private:
  auto body() {
    return [capture = Capture(live_), throws = choose(5) == 0](auto&&...) {
      if (throws) throw std::runtime_error("planned");
    };
  }
  Task<void> earlier() const {
    return tasks_[static_cast<std::size_t>(choose(static_cast<int>(tasks_.size())))];
  }
  TaskOptions options(Dispatch dispatch = Dispatch::queued) const {
    return {.priority = any_priority(),
            .dispatch = dispatch,
            .timeout = choose(6) == 0 ? Timeout(a_moment()) : Timeout::never()};
  }
  detail::Place place() const {
    const detail::Place places[] = {pool_, other_, strand_, Dispatcher::current()};
    return places[choose(4)];
  }
  auto reply() {
    return [this](Task<void>&) { ++replies_; };
  }
  Task<void> replying(Task<void> task) {
    ++replies_due_;
    return task;
  }

  Task<void> make_task() {
    switch (choose(tasks_.empty() ? 4 : 12)) {
      case 0: return replying(pool_.submit(body(), reply(), options(any_dispatch())));
      case 1: return replying(strand_.submit(body(), reply(), options(any_dispatch())));
      case 2: return pool_.bulk(static_cast<std::size_t>(choose(3)), body(), options());
      case 3: return promises_.emplace_back(maybe() ? pool_ : other_, options()).task();
      case 4: return earlier().then(place(), body(), options());
      case 5: return earlier().finally(place(), body(), options());
      case 6: return earlier().then([inner = earlier(), call = body()] { return call(), inner; });
      case 7: return when_all(std::vector{earlier(), earlier()});
      case 8: return when_any(std::vector{earlier(), earlier()}).then(body());
      case 9: return when_all(std::vector<Task<void>>());
      default:
        return replying(pool_.spawn(wander(earlier(), place(), Capture(live_)), reply(),
                                    options(any_dispatch())));
    }
  }

  static Coroutine<> wander(Task<void> awaited, detail::Place place, Capture capture) {
    const std::optional<Capture> in_frame(capture);
    for (int count = choose(4); count > 0; --count) {
      const int choice = choose(4);
      if (choice == 0) co_await awaited;
      if (choice == 1) co_await resume_on(place);
      if (choice == 2) co_await delay(a_moment());
      if (choice == 3) co_await until(awaited, a_moment());
    }
  }

  void interfere() {
    const int choice = tasks_.empty() ? -1 : choose(5);
    if (choice == 0) earlier().cancel();
    if (choice == 1) earlier().set_priority(any_priority());
    if (choice == 2) earlier().wait(a_moment());
    if (choice == 3 && !promises_.empty()) promises_.front().set_value();
  }

  Count live_;
  Count replies_;
  int replies_due_ = 0;
  Executor other_{forgiving_options({}, 1)};
  Executor pool_{forgiving_options(one_of<std::optional<int>>(std::nullopt, 0, 1), one_of(1, 2))};
  const Strand strand_{pool_};
  std::vector<Promise<>> promises_;
  std::vector<Task<void>> tasks_;
};

SPOOL_SCENARIO(every_task_ends_once_and_every_frame_is_destroyed_once, .seeds = 40'000) {
  Graph().run();
}

}  // namespace
}  // namespace spool::model
