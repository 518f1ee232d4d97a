#pragma once

#include <cstdint>
#include <memory>

#include <spool/detail/task_base.hpp>
#include <spool/task_options.hpp>

namespace spool::detail {

class RemoteOwner;

/// What a full or closed executor does to a submitter.
enum class Admission {
  or_throw,   ///< QueueFull or ShutDown.
  or_refuse,  ///< An empty result.
  blocking,   ///< Waits for room; ShutDown.
  uncharged   ///< Needs no room, and is refused only once the workers have nothing left; ShutDown.
};

/// Whether room was reserved, and whether the submitter had to wait its turn for it.
enum class Reserved { no, yes, in_turn, uncharged };

/// Room in an executor's queue. It is reserved before the task is built, so that a refusal leaves
/// the caller's body unmoved and no move constructor runs under a lock.
class Reservation {
 public:
  Reservation(ExecutorCore& core, Admission admission, const TaskOptions& options,
              bool remote = false);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  /// Gives the room back if it was not filled.
  ~Reservation();

  explicit operator bool() const noexcept { return static_cast<bool>(core_); }
  /// In place of the options' priority.
  void set_lane(std::uint8_t lane) noexcept { lane_ = lane; }
  /// Queues a new task. If this throws, it has deleted the task.
  void fill(TaskBase& task, const TaskOptions& options, std::shared_ptr<RemoteOwner> owner = {});

 private:
  Ref<ExecutorCore> core_;  // Owned, since a reply that runs during the wait may end the Executor.
  std::uint8_t lane_;
  Reserved reserved_ = Reserved::no;
};

/// True if the options need nothing stored but the priority.
inline bool is_plain(const TaskOptions& options) noexcept {
  return options.dispatch == Dispatch::queued && !options.reply_on && !options.reply_while &&
         options.token == CancelToken() && options.timeout.is_never() && !options.group &&
         options.name.empty();
}

}  // namespace spool::detail
