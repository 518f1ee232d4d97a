#pragma once

#include "core/base/list.hpp"
#include "core/queue/run_queue.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

/// A thread that waits in submit_blocking.
struct Submitter : Link {
  Submitter(Parker& its_parker, Lane its_lane, bool is_remote, bool is_own_worker) noexcept
      : parker(its_parker), lane(its_lane), remote(is_remote), own_worker(is_own_worker) {}

  Parker& parker;
  const Lane lane;
  const bool remote;      ///< Its task will need no worker.
  const bool own_worker;  ///< It is a worker of the executor that it submits to.
  bool granted = false;   ///< It has left the queue, and room is reserved for it.
};

/// Blocked submitters, highest priority first and then in order of arrival. A plain structure.
class SubmitterQueue {
 public:
  /// Which submitters there is room for.
  struct Room {
    bool local = false;
    bool remote = false;
    bool own_worker = false;
  };

  bool empty() const noexcept { return waiting_.empty(); }
  bool contains(const Submitter& submitter) const noexcept { return waiting_.contains(submitter); }
  bool is_first(const Submitter& submitter) const noexcept {
    return waiting_.front() == &submitter;
  }
  bool has_any_above(Lane lane) const noexcept { return !empty() && waiting_.front()->lane > lane; }

  void push(Submitter& submitter) noexcept {
    Submitter* ahead = waiting_.back();
    while (ahead != nullptr && ahead->lane < submitter.lane)
      ahead = List<Submitter>::before(*ahead);
    waiting_.insert_after(ahead, submitter);
    count(submitter, +1);
  }
  void remove(Submitter& submitter) noexcept {
    waiting_.remove(submitter);
    count(submitter, -1);
  }

  /// Removes the first that there is room for. Null, at constant cost, if there is none.
  Submitter* pop(Room room) noexcept {
    if (!(room.local && local_ > 0) && !(room.remote && remote_ > 0) &&
        !(room.own_worker && own_workers_ > 0)) {
      return nullptr;
    }
    Submitter* first = waiting_.front();
    while (!(first->remote ? room.remote : room.local) && !(first->own_worker && room.own_worker)) {
      first = List<Submitter>::after(*first);
    }
    remove(*first);
    return first;
  }

 private:
  void count(const Submitter& submitter, int change) noexcept {
    (submitter.remote ? remote_ : local_) += change;
    if (submitter.own_worker) own_workers_ += change;
  }

  List<Submitter> waiting_;
  int local_ = 0;
  int remote_ = 0;
  int own_workers_ = 0;
};

}  // namespace spool::detail
