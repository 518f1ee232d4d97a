#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <stdexcept>

#include <spool/enums.hpp>

#include "core/base/list.hpp"
#include "core/queue/post_queue.hpp"

namespace spool::detail {

using Lane = std::uint8_t;
inline constexpr Lane lane_count = 4;

inline Lane lane_for(Priority priority) {
  if (priority < Priority::low || priority > Priority::critical) {
    throw std::invalid_argument("spool: a priority must be low, normal, high or critical");
  }
  return static_cast<Lane>(priority);
}

/// Four strict lanes, each first in, first out. A plain structure, with no lock.
///
/// A lane keeps its jobs in a list, from which any can be removed, and its posted functions packed
/// in a queue. A job's stamp is the number of functions posted before it, which merges the two.
class RunQueue {
 public:
  using Posts = std::array<PostQueue, lane_count>;

  bool empty() const noexcept { return occupied_ == 0; }

  /// To the back of job.lane.
  void push(Job& job) noexcept {
    job.stamp = lanes_[job.lane].posts.pushed();
    lanes_[job.lane].jobs.push_back(job);
    occupied_ |= 1U << job.lane;
  }
  void push(Callback<>&& function, Lane lane) {
    lanes_[lane].posts.push(std::move(function));
    occupied_ |= 1U << lane;
  }

  bool contains(const Job& job) const noexcept { return lanes_[job.lane].jobs.contains(job); }
  void remove(Job& job) noexcept {
    lanes_[job.lane].jobs.remove(job);
    note_removal(job.lane);
  }

  /// Takes the next of a queue that is not empty: a job, or else null and a function.
  Job* pop(Callback<>& function) noexcept {
    SPOOL_ASSERT(!empty());
    const auto index = static_cast<Lane>(std::bit_width(occupied_) - 1);
    auto& [jobs, posts] = lanes_[index];
    Job* job = jobs.front();
    if (job != nullptr && (posts.empty() || job->stamp <= posts.popped())) {
      jobs.remove(*job);
    } else {
      job = nullptr;
      function = posts.pop();
    }
    note_removal(index);
    return job;
  }

  /// Moves all posted functions to `posts`, which is empty, and says how many there were.
  int take_posts(Posts& posts) noexcept {
    std::uint64_t count = 0;
    for (Lane index = 0; index < lane_count; ++index) {
      lanes_[index].posts.swap(posts[index]);
      count += posts[index].pushed() - posts[index].popped();
      for (Job& job : lanes_[index].jobs) job.stamp = 0;
      note_removal(index);
    }
    return static_cast<int>(count);
  }
  const List<Job>& jobs(Lane index) const noexcept { return lanes_[index].jobs; }

 private:
  struct LaneQueue {
    List<Job> jobs;
    PostQueue posts;
  };

  void note_removal(Lane index) noexcept {
    if (lanes_[index].jobs.empty() && lanes_[index].posts.empty()) occupied_ &= ~(1U << index);
  }

  unsigned occupied_ = 0;  // A bit for each lane that is not empty.
  std::array<LaneQueue, lane_count> lanes_;
};

}  // namespace spool::detail
