#include "model/checker/strategy.hpp"

#include "model/model.hpp"

namespace spool::model {

// The path must not grow during a schedule, when memory comes from the scenario's heap.
Exhaustive::Exhaustive(int bound) : bound_(bound) { path_.reserve(std::size_t{8} * max_steps); }

bool Exhaustive::begin(std::uint64_t seed) {
  deviations_ = 0;
  depth_ = 0;
  if (std::exchange(seed_, seed) == seed) return true;
  while (!path_.empty() && ++path_.back().taken == path_.back().count) path_.pop_back();
  return !path_.empty();
}

int Exhaustive::choose(int count) noexcept {
  if (count == 1) return 0;
  if (depth_ == path_.capacity()) fail(Fault::limit, "too many decisions");
  if (depth_ == path_.size()) path_.push_back({.taken = 0, .count = count});
  if (path_[depth_].count != count) fail(Fault::limit, "the scenario is not deterministic");
  return path_[depth_++].taken;
}

int Exhaustive::deviate(int count) noexcept {
  const int taken = deviations_ < bound_ ? choose(count + 1) : 0;
  if (taken != 0) ++deviations_;
  return taken;
}

int Exhaustive::disturb(Disturbance /*kind*/, int count) noexcept { return deviate(count); }

ThreadId Exhaustive::next_thread(ThreadSet runnable, ThreadId current) noexcept {
  const ThreadSet others = runnable & ~only(current);
  if (others == runnable) return nth_thread(others, choose(std::popcount(others)));
  const int taken = deviate(std::popcount(others));
  return taken == 0 ? current : nth_thread(others, taken - 1);
}

bool Random::begin(std::uint64_t seed) {
  const auto one_in = [](std::uint32_t count) { return UINT32_MAX / count; };
  state_ = seed;
  for (std::int64_t& priority : priorities_) priority = draw();
  demotes_ = choose(2) == 1;
  lowest_ = 0;
  switch_threshold_ = one_in(2U << choose(7));
  // Many schedules have no early wake-ups, since one can make up for a wake-up that was lost.
  const auto sometimes = [&](std::uint32_t count) { return choose(2) == 1 ? one_in(count) : 0; };
  disturbance_thresholds_ = {sometimes(3), sometimes(128), sometimes(64)};
  return true;
}

// SplitMix64, which gives unrelated streams for neighbouring seeds and costs nothing to seed.
std::uint32_t Random::draw() noexcept {
  std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return static_cast<std::uint32_t>(bits >> 32);
}

int Random::choose(int count) noexcept {
  return static_cast<int>(draw() % static_cast<std::uint32_t>(count));
}

int Random::disturb(Disturbance kind, int count) noexcept {
  const std::uint32_t threshold = disturbance_thresholds_[static_cast<std::size_t>(kind)];
  return threshold != 0 && draw() < threshold ? 1 + choose(count) : 0;
}

ThreadId Random::next_thread(ThreadSet runnable, ThreadId current) noexcept {
  if (draw() < switch_threshold_) priorities_[current] = demotes_ ? --lowest_ : draw();
  ThreadId best = nth_thread(runnable, 0);
  while ((runnable &= runnable - 1) != 0) {
    const ThreadId other = nth_thread(runnable, 0);
    if (priorities_[other] > priorities_[best]) best = other;
  }
  return best;
}

}  // namespace spool::model
