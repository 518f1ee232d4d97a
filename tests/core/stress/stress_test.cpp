// SPOOL_STRESS_SECONDS says how long to go on, and SPOOL_STRESS_SEED names the first round.
// A seed fixes each thread's calls but not their timing.

#include <cstdlib>
#include <iostream>

#include "core/stress/world.hpp"
#include "core/sync/race_point.hpp"

namespace spool::test {
namespace {

std::atomic<std::uint32_t> next_hook_seed{0};

void dawdle_at_a_race() {
  thread_local Dice dice(next_hook_seed.fetch_add(1, std::memory_order_relaxed));
  dice.dawdle();
}

std::uint32_t setting(const char* name, std::uint32_t fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : static_cast<std::uint32_t>(std::stoul(text));
}

TEST(Stress, EveryTaskEndsOnceEveryReplyRunsOnceAndNoSignalIsLost) {
  constexpr std::uint32_t least_rounds = 4;
  const std::uint32_t first_seed = setting("SPOOL_STRESS_SEED", 1);
  const auto end = Clock::now() + setting("SPOOL_STRESS_SECONDS", 4) * 1s;
  Totals totals;
  std::uint32_t rounds = 0;
  for (; (rounds < least_rounds || Clock::now() < end) && !HasFailure(); ++rounds) {
    const std::uint32_t seed = first_seed + rounds;
    next_hook_seed = seed << 10U;
    detail::set_race_hook(seed % 4 == 0 ? nullptr : dawdle_at_a_race);
    std::atomic<bool> done{false};
    const Thread round([&] {
      World(seed, totals).run();
      done = true;
    });
    await([&] { return done.load(); }, "the end of the round with seed " + std::to_string(seed));
    EXPECT_FALSE(HasFailure()) << "in the round with seed " << seed;
  }
  detail::set_race_hook(nullptr);
  std::cout << rounds << " rounds, " << totals.operations << " operations, " << totals.tasks
            << " tasks (" << totals.cancelled << " cancelled), " << totals.refused << " refusals, "
            << totals.replies << " replies, " << totals.callbacks << " callbacks, "
            << totals.signals << " signals\n";
  EXPECT_TRUE(totals.cancelled > 0 && totals.refused > 0 && totals.replies > 0 &&
              totals.callbacks > 0 && totals.signals > 0);
}

}  // namespace
}  // namespace spool::test
