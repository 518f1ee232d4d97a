#pragma once

namespace spool::pdf::batch {

/// The work of a batch. One thread at a time uses it, so it needs no lock.
class Run {
 public:
  enum class [[nodiscard]] Outcome{
      busy,  ///< There may be more to do at once.
      idle,  ///< There is nothing to do until `wake` is set, or Waker::longest_sleep has passed.
      ended};

  Run() = default;
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  /// Cancels what is under way.
  virtual ~Run() = default;

  /// Does what can be done now. It blocks only on a disk, a stream or a full queue of the executor.
  virtual Outcome advance() = 0;
};

}  // namespace spool::pdf::batch
