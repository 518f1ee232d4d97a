#pragma once

#include <chrono>
#include <string>
#include <utility>

namespace spool::pdf::detail {

/// Decides when to stop starting workers, so that one that cannot start causes no loop.
class StartPolicy {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  /// A worker that dies before it is ready may just have been killed, so it gets more chances.
  static constexpr int max_deaths = 3;
  /// A long-lived host recovers by trying again after this long.
  static constexpr std::chrono::seconds pause{5};

  bool may_start(TimePoint now) const { return now >= paused_until_; }
  /// Why no worker may start.
  const std::string& reason() const { return reason_; }

  void started() { deaths_ = 0; }
  /// A worker that had started has exited, which frees the resources that a new one needs.
  void made_room() { paused_until_ = TimePoint::min(); }
  void died(std::string reason, TimePoint now) {
    if (++deaths_ >= max_deaths) refused(std::move(reason), now);
  }
  /// For a failure that would only happen again.
  void refused(std::string reason, TimePoint now) {
    reason_ = std::move(reason);
    paused_until_ = now + pause;
    in_shortage_ = false;
  }
  /// For a lack of descriptors, processes or memory, which may end at any moment.
  void ran_short(std::string reason, TimePoint now) {
    refused(std::move(reason), now);
    in_shortage_ = true;
  }
  /// All that waited for a worker has failed. So only a new call can try again, which is no loop.
  void gave_up() {
    if (in_shortage_) paused_until_ = TimePoint::min();
  }

 private:
  int deaths_ = 0;
  bool in_shortage_ = false;
  TimePoint paused_until_ = TimePoint::min();
  std::string reason_;
};

}  // namespace spool::pdf::detail
