#include <taskflow/taskflow.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

class TaskflowPool {
 public:
  explicit TaskflowPool(int count) : executor_(static_cast<std::size_t>(count)) {}

  void post(auto task) { executor_.silent_async(task); }
  auto submit(auto task) { return executor_.async(task); }
  void finish() { executor_.wait_for_all(); }

 private:
  tf::Executor executor_;
};

const Cases taskflow_cases([] { add_pool_cases<TaskflowPool>("Taskflow"); });

}  // namespace
}  // namespace bench
