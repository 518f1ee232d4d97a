#pragma once

#include <atomic>
#include <utility>

#include <spool/detail/job.hpp>

namespace spool::detail {

/// Jobs on their way to one thread. Any thread pushes, with no lock, and the owner takes all at
/// once. Nothing is popped singly, so there is no ABA problem.
///
/// All of it is sequentially consistent. A sender pushes and then reads whether the owner wants an
/// alert, while the owner asks for one and then reads this; one of them must see the other.
class Inbox {
 public:
  enum class Pushed { first, behind_others, refused };

  Pushed push(Job& job) noexcept {
    Link* seen = newest_.load(std::memory_order_relaxed);
    do {
      if (seen == &closed_mark_) return Pushed::refused;
      job.next = seen;
    } while (!newest_.compare_exchange_weak(seen, &job));
    return seen == nullptr ? Pushed::first : Pushed::behind_others;
  }

  bool empty() const noexcept {
    const Link* newest = newest_.load();
    return newest == nullptr || newest == &closed_mark_;
  }

  /// Gives each job to `receive`, newest first. The inbox must not be closed yet.
  template <class Receive>
  void take_all(bool and_close, Receive receive) noexcept {
    Link* link = newest_.exchange(and_close ? &closed_mark_ : nullptr);
    while (link != nullptr) receive(*static_cast<Job*>(std::exchange(link, link->next)));
  }

 private:
  static inline Link closed_mark_;
  std::atomic<Link*> newest_{nullptr};
};

}  // namespace spool::detail
