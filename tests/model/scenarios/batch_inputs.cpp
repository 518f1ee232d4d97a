// The queue that carries added inputs to the thread that runs a batch.

#include <optional>

#include "model/support.hpp"
#include "pdf/batch/inputs/input_queue.hpp"

namespace spool::model {
namespace {

/// Stands in for std::mutex, which the checker cannot see.
class SPOOL_CAPABILITY QueueMutex {
 public:
  void lock() SPOOL_ACQUIRE() SPOOL_UNCHECKED_LOCKING { free_.wait(); }
  void unlock() SPOOL_RELEASE() SPOOL_UNCHECKED_LOCKING { free_.release(); }

 private:
  Semaphore free_{1};
};

SPOOL_SCENARIO(a_batch_ends_only_with_every_input_and_frees_its_feeder, .seeds = 10'000) {
  constexpr int inputs = 3;
  const Event changed(Event::Reset::automatic);
  pdf::batch::InputQueue<int, QueueMutex> queue(changed);
  const bool stops = maybe();
  const Event stopped;
  Count taken;
  const Thread feeder([&] {
    for (int input = 0; input < inputs; ++input) {
      SPOOL_CHECK(queue.add(input));
      if (maybe() && queue.wait_for_room()) SPOOL_CHECK(taken == input + 1);
    }
    queue.close();
  });
  const Thread canceller([&] {
    if (!stops) return;
    queue.stop();
    stopped.set();
    changed.set();
  });
  while (!queue.ended() && !stopped.is_set()) {
    if (const std::optional<int> input = queue.take()) {
      SPOOL_CHECK(*input == taken);
      ++taken;
    } else if (!queue.ended()) {
      changed.wait();
    }
  }
  SPOOL_CHECK(queue.ended() ? taken == inputs : stops);
}

}  // namespace
}  // namespace spool::model
