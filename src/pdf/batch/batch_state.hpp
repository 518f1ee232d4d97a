#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <thread>

#include <spool/pdf/batch.hpp>

#include "base/mutex.hpp"
#include "pdf/batch/page_run.hpp"

namespace spool::pdf::detail {

/// What is behind a Batch. It lets any thread or task advance its Run, one at a time. The others
/// wait for their turn in spool, so a pool of one worker is enough.
class BatchState {
 public:
  /// `tiff_limit` is the most bytes in a joined TIFF file. Throws OptionError.
  BatchState(Renderer& renderer, const PageRequest& request, BatchOptions options,
             std::uint32_t tiff_limit = protocol::TiffJoiner::format_limit);

  const PageRequest& request() const { return request_; }
  batch::InputQueue<batch::Input>& inputs() { return inputs_; }

  std::optional<PageReport> next(Timeout timeout = Timeout::never());
  static Coroutine<std::optional<PageReport>> await_next(std::shared_ptr<BatchState> self);
  /// Gives every report to `on_page`.
  BatchSummary for_each(const PageCallback& on_page);

  void cancel();
  /// Cancels, and lets go of the renderer once nobody is in next().
  void abandon();
  bool ended() const { return ended_; }
  BatchSummary summary() const;

 private:
  class Turn;
  class Here;

  /// What step() leaves to its caller.
  enum class Then { report, again, wait, end };

  // These are for whoever has the turn.
  Then step();
  PageReport take_report();
  void end_run();

  const CancelSource stop_;
  const BatchOptions options_;
  const PageRequest request_;
  const Event wake_{Event::Reset::automatic};
  batch::InputQueue<batch::Input> inputs_{wake_};
  const CancelRegistration on_stop_ = options_.token.on_cancel([this] { inputs_.stop(); });

  const Semaphore turn_{1};
  /// The thread that has the turn now. A suspended task has it on none.
  std::atomic<std::thread::id> here_{};
  // The turn guards these three.
  batch::Reporter reporter_;
  std::unique_ptr<batch::Run> run_;  // Null once it has ended.
  std::exception_ptr failure_;       // Thrown after the reports that came before it.

  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> ended_ = false;
  mutable base::Mutex mutex_;
  BatchSummary summary_ SPOOL_GUARDED_BY(mutex_);
};

}  // namespace spool::pdf::detail
