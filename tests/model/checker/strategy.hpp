#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "model/checker/vector_clock.hpp"

namespace spool::model {

/// One bit for each ThreadId.
using ThreadSet = std::uint32_t;

constexpr ThreadSet only(ThreadId id) noexcept { return ThreadSet{1} << id; }
constexpr ThreadId nth_thread(ThreadSet set, int n) noexcept {
  for (; n > 0; --n) set &= set - 1;
  return static_cast<ThreadId>(std::countr_zero(set));
}

/// What may happen at a step besides a switch of threads.
enum class Disturbance : std::uint8_t { stale_load, spurious_wake, time_jump };

/// Makes every decision in a schedule. Nothing else is random, so a seed replays exactly.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Prepares the schedule with this seed. False if there is no such schedule.
  virtual bool begin(std::uint64_t seed) = 0;
  /// A number below `count`.
  virtual int choose(int count) noexcept = 0;
  /// 0 for no disturbance, or else one of the `count` that are possible, from 1.
  virtual int disturb(Disturbance kind, int count) noexcept = 0;
  /// One of `runnable`, which need not include `current`.
  virtual ThreadId next_thread(ThreadSet runnable, ThreadId current) noexcept = 0;
};

/// Depth-first search of all schedules in which pre-emptions and disturbances together number at
/// most `bound`. A seed is a position in that order, so seeds must be given in order, from 0.
class Exhaustive final : public Strategy {
 public:
  explicit Exhaustive(int bound);

  bool begin(std::uint64_t seed) override;
  int choose(int count) noexcept override;
  int disturb(Disturbance kind, int count) noexcept override;
  ThreadId next_thread(ThreadSet runnable, ThreadId current) noexcept override;

 private:
  struct Decision {
    int taken;
    int count;
  };
  int deviate(int count) noexcept;

  const int bound_;
  int deviations_ = 0;
  std::uint64_t seed_ = 0;
  std::vector<Decision> path_;
  std::size_t depth_ = 0;
};

/// Runs the runnable thread of highest priority, and now and then gives the running one a new
/// priority. The seed also sets how often, so that schedules range from a switch at every other
/// step to a few long delays. The long delays find the races that have a narrow window.
class Random final : public Strategy {
 public:
  bool begin(std::uint64_t seed) override;
  int choose(int count) noexcept override;
  int disturb(Disturbance kind, int count) noexcept override;
  ThreadId next_thread(ThreadSet runnable, ThreadId current) noexcept override;

 private:
  std::uint32_t draw() noexcept;

  std::uint64_t state_ = 0;
  std::array<std::int64_t, max_threads> priorities_{};
  bool demotes_ = false;  // Whether a new priority is the lowest yet, or else a random one.
  std::int64_t lowest_ = 0;
  // An event happens when a draw is below its threshold.
  std::uint32_t switch_threshold_ = 0;
  std::array<std::uint32_t, 3> disturbance_thresholds_{};
};

}  // namespace spool::model
