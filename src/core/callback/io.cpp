#include <spool/io.hpp>

#include <algorithm>
#include <list>
#include <stdexcept>

#include <spool/detail/no_replies_scope.hpp>

#include "core/base/access.hpp"
#include "core/callback/callback_object.hpp"
#include "os/poller.hpp"

namespace spool {

#ifdef _WIN32
namespace detail {
namespace {

class IoObject final : public CallbackObject {
 public:
  struct Binding {
    void* handle;
    Callback<const IoResult&> function;
  };

  IoObject(const Environment& environment, Binding binding)
      : CallbackObject(environment, Overlap::never),
        handle_(binding.handle),
        function_(std::move(binding.function)) {
    os::Overlapped::bind(handle_);
    on_shutdown_ = core().closing_source().token().on_cancel([this] { disarm(); });
  }

  void* handle() const noexcept { return handle_; }

  bool start(const std::function<std::uint32_t(_OVERLAPPED*)>& begin, IoOptions options) {
    Operations made;
    Operation& operation = made.emplace_back(*this, options);
    operation.position = made.begin();
    {
      const ScopedLock lock(lock_);
      if (inert()) return false;
      pending_.splice(pending_.end(), made);
    }
    try {
      operation.begun(begin(static_cast<_OVERLAPPED*>(operation.get())));
    } catch (...) {
      operation.complete({}, 0);
      end_start(operation, true);
      throw;
    }
    end_start(operation, false);
    return true;
  }

  void cancel_operations() noexcept {
    const ScopedLock lock(lock_);
    for (Operation& operation : pending_) cancel_operation(operation);
  }

  bool disarm() noexcept override {
    {
      const ScopedLock lock(lock_);
      if (pending_.empty()) return false;
      for (Operation& operation : pending_) {
        operation.dropped = true;
        cancel_operation(operation);
      }
    }
    await_dropped();
    return true;
  }

 private:
  /// It is pending until the call that begins it has returned and Windows has reported its end,
  /// which may come first. The object's lock guards its fields.
  struct Operation final : os::Overlapped {
    Operation(IoObject& its_io, IoOptions options)
        : Overlapped(options.offset), io(its_io), result{.context = options.context} {}

    void complete(std::error_code error, std::size_t bytes) noexcept override {
      Wakeups wakeups;
      const ScopedLock lock(io.lock_);
      result.error = error;
      result.bytes = bytes;
      completed = true;
      io.finish_if_done(*this, wakeups);
    }

    IoObject& io;
    IoResult result;
    std::list<Operation>::iterator position{};
    int starter = os::thread_id();  // 0 once the call has returned.
    bool completed = false;
    bool cancelled = false;
    bool dropped = false;      // It gets no callback.
    std::uint32_t number = 0;  // Of its callback.
  };
  using Operations = std::list<Operation>;

  void cancel_operation(Operation& operation) noexcept {
    operation.cancelled = true;
    if (operation.starter == 0) operation.cancel(handle_);
  }

  void end_start(Operation& operation, bool threw) noexcept {
    bool dropped = false;
    {
      Wakeups wakeups;
      const ScopedLock lock(lock_);
      operation.starter = 0;
      dropped = operation.dropped |= threw;
      if (operation.cancelled && !operation.completed) operation.cancel(handle_);
      finish_if_done(operation, wakeups);
    }
    if (dropped) await_dropped();
  }

  void finish_if_done(Operation& operation, Wakeups& wakeups) noexcept {
    if (operation.starter != 0 || !operation.completed) return;
    const Section section(core().lock);
    closers_.notify(wakeups);
    if (operation.dropped || inert()) {
      pending_.erase(operation.position);
    } else {
      operation.number = next_number_++;
      finished_.splice(finished_.end(), pending_, operation.position);
      queue_one(wakeups);
    }
  }

  /// One that this thread is in the middle of starting is left for end_start().
  void await_dropped() noexcept {
    const NoRepliesScope no_replies;
    Blocker blocker({.name = "an Io's wait for its cancelled operations", .closes = true});
    const WaitList::Entry entry(closers_, core().lock, blocker.thread().parker);
    blocker.until([&] {
      const ScopedLock lock(lock_);
      return std::ranges::none_of(pending_, [&](const Operation& operation) {
        return operation.dropped && operation.starter != blocker.thread().id;
      });
    });
  }

  void call(WaitResult /*result*/) override {
    IoResult result;
    {
      const ScopedLock lock(lock_);
      const Section section(core().lock);
      // The callbacks of earlier ones were dropped from the queue.
      while (finished_.front().number != last_started()) finished_.pop_front();
      result = finished_.front().result;
      finished_.pop_front();
    }
    function_(result);
  }

  // The function may own the buffers, and a close on another thread may still be waiting for them.
  void destroy_function() noexcept override {
    on_shutdown_.reset();
    disarm();
    function_.reset();
  }

  void* const handle_;
  Callback<const IoResult&> function_;
  Lock lock_{LockRank::arming};  // Guards the next three.
  Operations pending_;
  Operations finished_;
  std::uint32_t next_number_ = 0;
  WaitList closers_;
  CancelRegistration on_shutdown_;
};

IoObject& as_io(const Ref<CallbackObject>& object) { return static_cast<IoObject&>(use(object)); }

std::uint32_t transfer_size(std::size_t size) {
  if (std::in_range<std::uint32_t>(size)) return static_cast<std::uint32_t>(size);
  throw std::length_error("spool: one read or write must be under 4 GiB");
}

}  // namespace
}  // namespace detail

void Io::create(const Environment& environment, void* handle,
                detail::Callback<const IoResult&> callback) {
  object_ = detail::CallbackObject::create<detail::IoObject>(
      environment, detail::IoObject::Binding{handle, std::move(callback)});
}

bool Io::start_operation(const std::function<std::uint32_t(_OVERLAPPED*)>& begin,
                         IoOptions options) const {
  const auto object = object_;  // The callback may destroy this handle before we return.
  return object && detail::as_io(object).start(begin, options);
}

bool Io::read(std::span<std::byte> buffer, IoOptions options) const {
  const std::uint32_t size = detail::transfer_size(buffer.size());
  const auto begin = [&](void* overlapped) {
    return os::begin_read(detail::as_io(object_).handle(), buffer.data(), size, overlapped);
  };
  return start_operation(begin, options);
}

bool Io::write(std::span<const std::byte> buffer, IoOptions options) const {
  const std::uint32_t size = detail::transfer_size(buffer.size());
  const auto begin = [&](void* overlapped) {
    return os::begin_write(detail::as_io(object_).handle(), buffer.data(), size, overlapped);
  };
  return start_operation(begin, options);
}

void Io::cancel() const {
  if (object_) detail::as_io(object_).cancel_operations();
}

std::uint32_t Io::last_error() noexcept { return os::last_win32_error(); }

#else

// No Io can be made here, so each one is inert.
// NOLINTBEGIN(readability-convert-member-functions-to-static,performance-unnecessary-value-param)
void Io::create(const Environment& /*environment*/, void* /*handle*/,
                detail::Callback<const IoResult&> /*callback*/) {
  throw std::system_error(std::make_error_code(std::errc::not_supported),
                          "spool: only Windows has an Io; arm a Wait on the descriptor instead");
}
bool Io::start_operation(const std::function<std::uint32_t(_OVERLAPPED*)>& /*begin*/,
                         IoOptions /*options*/) const {
  return false;
}
bool Io::read(std::span<std::byte> /*buffer*/, IoOptions /*options*/) const { return false; }
bool Io::write(std::span<const std::byte> /*buffer*/, IoOptions /*options*/) const { return false; }
void Io::cancel() const {}
std::uint32_t Io::last_error() noexcept { return 0; }
// NOLINTEND(readability-convert-member-functions-to-static,performance-unnecessary-value-param)

#endif

}  // namespace spool
