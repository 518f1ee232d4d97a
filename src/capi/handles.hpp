#pragma once

// What is behind the opaque handles that several files use.

#include <memory>
#include <mutex>
#include <optional>

#include <spool/spool.h>
#include <spool/spool.hpp>

namespace spool::capi {

/// A cancellation in its C form. One never changes once it has happened, so the first copy serves
/// every later caller.
class CancellationView {
 public:
  /// `read` gives an optional<Cancellation>. Null if that is empty, or cannot be had.
  template <class Read>
  const spool_cancellation* get(Read read) noexcept {
    try {
      std::optional<Cancellation> cancellation = read();
      if (!cancellation) return nullptr;
      std::call_once(once_, [&] { keep(std::move(*cancellation)); });
      return &view_;
    } catch (...) {
      return nullptr;
    }
  }

 private:
  void keep(Cancellation cancellation) noexcept;

  std::once_flag once_;
  std::string message_;
  spool_cancellation view_{};
};

}  // namespace spool::capi

struct spool_token {
  spool::CancelToken token;
  spool::capi::CancellationView cancellation{};
};

struct spool_dispatcher {
  spool::Dispatcher dispatcher;
};

struct spool_executor {
  spool::Executor& executor;
  std::shared_ptr<spool::Executor> owned{};  // Null for the shared executor. Batches watch it.
};

struct spool_event {
  spool::Event event;
};

struct spool_semaphore {
  spool::Semaphore semaphore;
};

struct spool_group {
  spool::CleanupGroup group;
};
