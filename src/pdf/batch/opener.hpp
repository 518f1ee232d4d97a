#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input_feed.hpp"
#include "pdf/batch/output/batch_item.hpp"
#include "pdf/batch/waker.hpp"

namespace spool::pdf::batch {

/// Opens a few inputs ahead of need, so that workers do not idle between documents.
class Opener {
 public:
  using Prepare = std::function<void(BatchItem&)>;

  struct Opening {
    std::shared_ptr<BatchItem> item;
    std::optional<Task<Document>> task;  ///< None if the input was bad from the start.
    std::chrono::steady_clock::time_point submitted;
  };

  /// With `in_order`, items come out in input order. Without it only those with equal clash keys
  /// do, so that an input that is slow to open holds up no other. `prepare`, if set, is given each
  /// item before it is opened.
  Opener(Renderer& renderer, const BatchOptions& options, InputFeed feed, const Waker& waker,
         Prepare prepare, bool in_order, bool outlines);
  Opener(const Opener&) = delete;
  Opener& operator=(const Opener&) = delete;
  ~Opener();

  /// Starts as many opens as there is room for. True if it took any input.
  bool start_opens();
  /// The next item that has opened or failed to, if there is one. Throws Cancelled if its open was.
  std::shared_ptr<BatchItem> next();

  bool ended() const { return ahead_.empty() && feed_.ended(); }
  std::size_t under_way() const { return ahead_.size(); }
  InputFeed& feed() { return feed_; }
  /// The earliest open that has not ended, or null.
  const Opening* oldest_unfinished() const;

 private:
  void start(Input input);
  bool may_go(std::vector<Opening>::const_iterator place) const;
  static std::uint64_t weight_of(const Opening& opening);

  Renderer& renderer_;
  const BatchOptions& options_;
  InputFeed feed_;
  const Waker& waker_;
  Prepare prepare_;
  bool in_order_;
  bool outlines_;
  std::size_t room_;
  /// A fed input holds a descriptor while it waits, which the renderer does not count yet.
  std::size_t room_if_fed_;
  std::vector<Opening> ahead_;
};

}  // namespace spool::pdf::batch
