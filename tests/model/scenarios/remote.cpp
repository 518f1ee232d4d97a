// Tasks whose work is done outside the executor, as the renderer's pages are.

#include <memory>
#include <optional>

#include <spool/detail/remote_task.hpp>

#include "model/support.hpp"

namespace spool::model {
namespace {

struct Producer final : detail::RemoteOwner {
  void on_cancelled() noexcept override { ++cancels; }
  void on_priority_changed() noexcept override {}
  void on_released() noexcept override { ++releases; }

  Count cancels;
  Count releases;
};

SPOOL_SCENARIO(a_remote_task_is_cancelled_or_released_once, .seeds = 20'000) {
  const auto producer = std::make_shared<Producer>();
  Probe local;
  Count replies;
  Count successes;
  Executor pool(pool_options(one_of<std::optional<int>>(std::nullopt, 0, 1)));
  CleanupGroup group;
  const auto remote = *detail::RemoteTask<int>::accept(
      pool, detail::Admission::blocking, producer, [&](Task<int>&) { ++replies; },
      {.dispatch = any_dispatch(), .group = maybe() ? &group : nullptr});
  {
    const Thread working([&] {
      if (remote.start() && remote.succeed(42)) ++successes;
    });
    const Thread submitter([&] { local.submit(pool, {}, Probe::Call::submit_blocking); });
    switch (choose(4)) {
      case 0: remote.task().cancel(); break;
      case 1: remote.task().set_priority(Priority::high); break;
      case 2: group.close_members(any_pending()); break;
      default: pool.shutdown(any_pending());
    }
  }
  pool.wait_idle();
  check_idle(pool);
  SPOOL_CHECK(replies == 1 && producer->releases == successes);
  SPOOL_CHECK(producer->cancels == 1 - successes);
  SPOOL_CHECK(remote.task().state() ==
              (successes == 1 ? TaskState::succeeded : TaskState::cancelled));
}

}  // namespace
}  // namespace spool::model
