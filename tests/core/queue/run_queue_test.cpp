#include "core/queue/run_queue.hpp"

#include <algorithm>
#include <deque>
#include <random>

#include <gtest/gtest.h>

namespace spool::test {
namespace {

struct NumberedJob : detail::Job {
  explicit NumberedJob(int its_number) : Job(Kind::task), number(its_number) {}
  int number;
};

/// A RunQueue beside its model: one list in order of arrival, searched for the highest lane.
class ModelledRunQueue {
 public:
  void post(detail::Lane lane) {
    const int number = next_number_++;
    queue_.push([this, number] { ran_ = number; }, lane);
    model_.push_back({number, lane, nullptr});
  }
  void submit(detail::Lane lane) { push(jobs_.emplace_back(next_number_++), lane); }

  /// Removes a job, if the choice falls on one that is queued, and perhaps queues it again.
  void move(std::size_t choice, std::optional<detail::Lane> lane) {
    if (jobs_.empty()) return;
    NumberedJob& job = jobs_[jobs_.size() - 1 - choice % jobs_.size()];
    const bool queued = std::erase_if(model_, [&](const Item& item) { return item.job == &job; });
    ASSERT_EQ(queue_.contains(job), queued);
    if (!queued) return;
    queue_.remove(job);
    if (lane) push(job, *lane);
  }

  bool pop() {
    EXPECT_EQ(queue_.empty(), model_.empty());
    if (queue_.empty() || model_.empty()) return false;
    const auto best = std::max_element(
        model_.begin(), model_.end(), [](const Item& a, const Item& b) { return a.lane < b.lane; });
    detail::Callback<> function;
    const auto* job = static_cast<NumberedJob*>(queue_.pop(function));
    if (job == nullptr) function();
    EXPECT_EQ(job != nullptr ? job->number : ran_, best->number);
    model_.erase(best);
    return true;
  }

  /// As a cancelling shutdown does: takes every function, and some of the jobs.
  void sweep() {
    detail::RunQueue::Posts posts;
    queue_.take_posts(posts);
    for (detail::Lane lane = 0; lane < detail::lane_count; ++lane) {
      for (detail::Job& job : queue_.jobs(lane)) {
        if (static_cast<NumberedJob&>(job).number % 2 == 0) queue_.remove(job);
      }
    }
    for (const Item& item : model_) {
      if (item.job != nullptr) continue;
      ASSERT_FALSE(posts[item.lane].empty());
      posts[item.lane].pop()();
      EXPECT_EQ(ran_, item.number);
    }
    std::erase_if(model_, [](const Item& item) { return !item.job || item.number % 2 == 0; });
  }

 private:
  struct Item {
    int number;
    detail::Lane lane;
    NumberedJob* job;
  };

  void push(NumberedJob& job, detail::Lane lane) {
    job.lane = lane;
    queue_.push(job);
    model_.push_back({job.number, lane, &job});
  }

  std::deque<NumberedJob> jobs_;
  detail::RunQueue queue_;
  std::vector<Item> model_;
  int next_number_ = 0;
  int ran_ = -1;
};

TEST(RunQueue, AgreesWithAPlainListUnderRandomOperations) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    ModelledRunQueue queue;
    const unsigned pops = 20 + seed * 2;  // Some seeds keep it long, and some nearly empty.
    for (int step = 0; step < 2000 && !HasFailure(); ++step) {
      const auto lane = static_cast<detail::Lane>(random() % detail::lane_count);
      if (random() % 100 < pops) {
        queue.pop();
      } else if (random() % 500 == 0) {
        queue.sweep();
      } else if (random() % 5 == 0) {
        queue.move(random() % 50, step % 2 == 0 ? std::optional(lane) : std::nullopt);
      } else {
        random() % 2 == 0 ? queue.post(lane) : queue.submit(lane);
      }
    }
    while (!HasFailure() && queue.pop()) continue;
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace spool::test
