#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <future>
#include <memory>

#include "workloads.hpp"

namespace bench {
namespace {

/// An arena with no slot kept for the caller, so that it has as many workers as the others.
class TbbPool {
 public:
  explicit TbbPool(int count)
      : limit_(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(count) + 1),
        arena_(count, 0) {
    arena_.initialize();
  }

  void post(auto task) { arena_.enqueue(group_.defer(task)); }
  /// From a task: the work-stealing path, which keeps no order.
  void post_child(auto task) { group_.run(task); }
  auto submit(auto task) {
    auto packaged = std::make_shared<std::packaged_task<decltype(task())()>>(task);
    auto result = packaged->get_future();
    post([packaged] { (*packaged)(); });
    return result;
  }
  void finish() {
    arena_.execute([&] { group_.wait(); });
  }

 private:
  tbb::global_control limit_;
  tbb::task_arena arena_;
  tbb::task_group group_;
};

/// Children go through the arena's shared queue, which is roughly first in, first out.
struct TbbQueue : TbbPool {
  using TbbPool::TbbPool;
  void post_child(auto task) { post(task); }
};

/// Here the caller is one of the workers, as is usual for parallel_for.
void tbb_bulk(Run& run, bool skewed) {
  tbb::task_arena arena(workers);
  run_items(run, skewed, [&](std::size_t count, auto item) {
    arena.execute([&] { tbb::parallel_for(std::size_t{0}, count, item); });
  });
}

const Cases tbb_cases([] {
  add_pool_cases<TbbPool>("oneTBB");
  add_case("tree_in_order", "oneTBB", post_tree<TbbQueue>);
  add_case("bulk_even", "oneTBB", [](Run& run) { tbb_bulk(run, false); });
  add_case("bulk_skewed", "oneTBB", [](Run& run) { tbb_bulk(run, true); });
});

}  // namespace
}  // namespace bench
