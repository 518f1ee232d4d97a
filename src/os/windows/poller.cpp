#include "os/poller.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <new>
#include <string>
#include <unordered_map>

#include "base/assert.hpp"
#include "os/thread.hpp"
#include "os/windows/win32.hpp"
// It needs <windows.h> first.
#include <winternl.h>

extern "C" NTSTATUS NTAPI NtQueryEvent(HANDLE event, int what, void* answer, ULONG size,
                                       ULONG* used);

namespace spool::os {
namespace {

/// Such as L"Event". Empty if the system does not say.
std::wstring object_type(int handle) {
  struct {
    UNICODE_STRING name;
    std::array<std::byte, 512> rest;
  } answer{};
  if (NtQueryObject(to_handle(handle), ObjectTypeInformation, &answer, sizeof answer, nullptr) <
      0) {
    return {};
  }
  return {answer.name.Buffer, answer.name.Length / sizeof(wchar_t)};
}

bool is_auto_reset_event(int handle) noexcept {
  constexpr LONG synchronization_event = 1;
  struct {
    LONG type;
    LONG state;
  } answer{};
  return NtQueryEvent(to_handle(handle), 0, &answer, sizeof answer, nullptr) >= 0 &&
         answer.type == synchronization_event;
}

/// A thread pool of our own with one thread, so that the program's work cannot hold up our waits.
class WaitPool {
 public:
  /// It is never destroyed, so static destructors can use it.
  static WaitPool& get() {
    static WaitPool& pool = *new WaitPool;
    return pool;
  }

  TP_CALLBACK_ENVIRON environment{};
  Flag never_raised;

 private:
  WaitPool() {
    TP_POOL* const pool = CreateThreadpool(nullptr);
    if (pool != nullptr) SetThreadpoolThreadMaximum(pool, 1);
    if (pool == nullptr || SetThreadpoolThreadMinimum(pool, 1) == 0) {
      const DWORD error = GetLastError();
      if (pool != nullptr) CloseThreadpool(pool);
      throw_win32(error, "spool: cannot make a thread pool");
    }
    InitializeThreadpoolEnvironment(&environment);
    SetThreadpoolCallbackPool(&environment, pool);
  }
};

HANDLE make_timer(Clock clock) noexcept {
  // A high-resolution timer would ring before the coarse wall clock shows its time. Windows has had
  // them since 2018.
  constexpr DWORD high_resolution = 2;
  const auto make = [](DWORD flags) {
    return CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_MANUAL_RESET | flags,
                                  TIMER_ALL_ACCESS);
  };
  HANDLE timer = clock == Clock::monotonic ? make(high_resolution) : nullptr;
  return timer != nullptr ? timer : make(0);
}

/// The process's one completion port, and the thread that reads it.
class CompletionPort {
 public:
  /// It is never destroyed, so static destructors can use it.
  static CompletionPort& get() {
    static CompletionPort& port = *new CompletionPort;
    return port;
  }

  HANDLE handle() const noexcept { return to_handle(port_.get()); }

  void add(Overlapped& operation) {
    const std::scoped_lock lock(mutex_);
    expected_.emplace(operation.get(), &operation);
  }
  /// Null for an operation that the program began by itself on a bound handle.
  Overlapped* take(const void* overlapped) noexcept {
    const std::scoped_lock lock(mutex_);
    const auto entry = expected_.extract(overlapped);
    return entry ? entry.mapped() : nullptr;
  }

 private:
  CompletionPort() {
    const Thread detached("spool-io", [this] {
      for (;;) complete_one();
    });
  }

  void complete_one() noexcept {
    DWORD bytes = 0;
    ULONG_PTR key = 0;
    OVERLAPPED* overlapped = nullptr;
    const std::error_code error =
        GetQueuedCompletionStatus(handle(), &bytes, &key, &overlapped, INFINITE) != 0
            ? std::error_code()
            : win32_error();
    if (Overlapped* operation = take(overlapped)) operation->complete(error, bytes);
  }

  const Fd port_ = checked_handle(CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 1),
                                  "spool: cannot make a completion port");
  std::mutex mutex_;
  std::unordered_map<const void*, Overlapped*> expected_;
};

std::uint32_t error_unless(BOOL succeeded) noexcept { return succeeded != 0 ? 0 : GetLastError(); }

}  // namespace

Poller::Poller() = default;

void Poller::watch_always(int fd, std::uint64_t tag) {
  SPOOL_ASSERT(handles_.size() < MAXIMUM_WAIT_OBJECTS);
  handles_.push_back(to_handle(fd));
  tags_.push_back(tag);
}

// A handle is neither readable nor writable. HandleWait takes the place of these two.
Poller::Outcome Poller::add(int /*fd*/, Readiness /*wanted*/, std::uint64_t /*tag*/) noexcept {
  errno = ENOTSUP;
  return Outcome::failed;
}

Poller::Outcome Poller::renew(int /*fd*/, Readiness /*wanted*/, std::uint64_t /*tag*/) noexcept {
  return Outcome::unknown;
}

std::span<Poller::Event> Poller::wait(std::span<Event, batch> events) noexcept {
  const DWORD first =
      WaitForMultipleObjects(static_cast<DWORD>(handles_.size()), handles_.data(), FALSE, INFINITE);
  // The system names only the first that is signalled, which could starve the others.
  std::size_t count = 0;
  for (std::size_t i = first; i < handles_.size(); ++i) {
    if (i == first || WaitForSingleObject(handles_[i], 0) == WAIT_OBJECT_0) {
      events[count++] = {tags_[i], {.read = true}};
    }
  }
  return events.first(count);
}

Alarm::Alarm(Clock clock)
    : fd_(checked_handle(make_timer(clock), "spool: cannot make a timer")), clock_(clock) {}

// Only setting a timer resets it, so `never` is a time like any other, some centuries away.
void Alarm::set(Time time) noexcept {
  constexpr Time tick = 100;
  constexpr Time unix_epoch = 116'444'736'000'000'000;
  const Time base = clock_ == Clock::wall ? 0 : read_clock(Clock::monotonic);
  const Time ticks = time <= base ? 1 : (time - base - 1) / tick + 1;
  LARGE_INTEGER due{};
  due.QuadPart = clock_ == Clock::wall ? unix_epoch + ticks : -ticks;
  SetWaitableTimer(to_handle(fd()), &due, 0, nullptr, nullptr, FALSE);
}

Flag::Flag()
    : fd_(checked_handle(CreateEventW(nullptr, TRUE, FALSE, nullptr),
                         "spool: cannot make an event")) {}

void Flag::raise() noexcept { SetEvent(to_handle(fd())); }

void Flag::lower() noexcept { ResetEvent(to_handle(fd())); }

bool is_ready(int fd, Readiness /*wanted*/) noexcept {
  return fd > 0 && WaitForSingleObject(to_handle(fd), 0) == WAIT_OBJECT_0;
}

Fd watch_process(int pid) {
  if (Fd fd(to_fd(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(pid)))); fd) return fd;
  const DWORD error = GetLastError();
  throw std::system_error(error == ERROR_INVALID_PARAMETER
                              ? std::make_error_code(std::errc::no_such_process)
                              : win32_error(error),
                          "spool: cannot watch process " + std::to_string(pid));
}

Fd duplicate_waitable(int handle) {
  Fd copy;
  try {
    copy = duplicate(handle);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "spool: cannot watch handle " + std::to_string(handle));
  }
  if (object_type(copy.get()) == L"Mutant") {
    throw std::system_error(std::make_error_code(std::errc::not_supported),
                            "spool: cannot watch a mutex, since no thread of yours would own it");
  }
  return copy;
}

bool take_signal(int handle) {
  const DWORD result = WaitForSingleObject(to_handle(handle), 0);
  if (result != WAIT_FAILED) return result == WAIT_OBJECT_0;
  const DWORD error = GetLastError();
  throw_win32(error, "spool: cannot wait for the handle");
}

void give_signal_back(int handle) noexcept {
  // Each of these fails, and does nothing, on an object of another type.
  if (is_auto_reset_event(handle)) {
    SetEvent(to_handle(handle));
  } else {
    ReleaseSemaphore(to_handle(handle), 1, nullptr);
  }
}

HandleWait::HandleWait(int handle, std::function<void()> on_signal)
    : on_signal_(std::move(on_signal)) {
  struct Callback {
    static void CALLBACK run(TP_CALLBACK_INSTANCE* /*instance*/, void* context, TP_WAIT* /*wait*/,
                             TP_WAIT_RESULT result) noexcept {
      auto& self = *static_cast<HandleWait*>(context);
      self.called_.store(1);
      futex_wake(&self.called_);
      if (result == WAIT_OBJECT_0) self.on_signal_();
    }
  };
  TP_WAIT* const wait = CreateThreadpoolWait(Callback::run, this, &WaitPool::get().environment);
  if (wait == nullptr) {
    const DWORD error = GetLastError();
    throw_win32(error, "spool: cannot watch a handle");
  }
  wait_ = wait;
  SetThreadpoolWait(wait, to_handle(handle), nullptr);
}

HandleWait::~HandleWait() {
  if (is_last_thread()) return;
  auto* const wait = static_cast<TP_WAIT*>(wait_);
  if (called_.load() == 0) {
    // A pool that waits on threads of its own, as Wine's does, may take the signal a moment after
    // the wait is cancelled, and tell nobody. Any callback proves that it has let go of the handle.
    FILETIME at_once{};
    SetThreadpoolWait(wait, to_handle(WaitPool::get().never_raised.fd()), &at_once);
    while (called_.load() == 0) futex_wait(called_, 0);
    SetThreadpoolWait(wait, nullptr, nullptr);
  }
  WaitForThreadpoolWaitCallbacks(wait, FALSE);
  CloseThreadpoolWait(wait);
}

void Overlapped::bind(void* handle) {
  if (CreateIoCompletionPort(handle, CompletionPort::get().handle(), 0, 0) == nullptr) {
    throw_last_error("spool: an Io needs an open, overlapped handle that is not bound already");
  }
}

Overlapped::Overlapped(std::uint64_t offset) {
  static_assert(sizeof(OVERLAPPED) <= sizeof storage_);
  auto* const overlapped = new (get()) OVERLAPPED{};
  overlapped->Offset = static_cast<DWORD>(offset);
  overlapped->OffsetHigh = static_cast<DWORD>(offset >> 32U);
  CompletionPort::get().add(*this);
}

Overlapped::~Overlapped() { CompletionPort::get().take(get()); }

void Overlapped::begun(std::uint32_t error) noexcept {
  if (error == 0 || error == ERROR_IO_PENDING) return;
  // The port also reports a call that ended with a warning status, such as a message cut to fit.
  constexpr ULONG warning_severity = 2;
  const auto status = static_cast<ULONG>(static_cast<OVERLAPPED*>(get())->Internal);
  if (status >> 30U == warning_severity) return;
  complete(error == ERROR_PIPE_CONNECTED ? std::error_code() : win32_error(error), 0);
}

void Overlapped::cancel(void* handle) noexcept {
  CancelIoEx(handle, static_cast<OVERLAPPED*>(get()));
}

std::uint32_t begin_read(void* handle, void* data, std::uint32_t size, void* overlapped) noexcept {
  return error_unless(ReadFile(handle, data, size, nullptr, static_cast<OVERLAPPED*>(overlapped)));
}

std::uint32_t begin_write(void* handle, const void* data, std::uint32_t size,
                          void* overlapped) noexcept {
  return error_unless(WriteFile(handle, data, size, nullptr, static_cast<OVERLAPPED*>(overlapped)));
}

std::uint32_t last_win32_error() noexcept { return GetLastError(); }

}  // namespace spool::os
