#include "os/futex.hpp"

#include <algorithm>
#include <new>

#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

DWORD milliseconds_until(Time until) noexcept {
  if (until == never) return INFINITE;
  const Time now = read_clock(Clock::monotonic);
  if (until <= now) return 0;
  return static_cast<DWORD>(std::min<Time>((until - now - 1) / 1'000'000 + 1, MAXLONG));
}

// user32.dll is not linked, since a sandboxed process may be unable to load it. A process that has
// not loaded it has no windows.
std::atomic<decltype(&MsgWaitForMultipleObjectsEx)> wait_for_message{nullptr};
std::atomic<decltype(&PeekMessageW)> peek_message{nullptr};

bool find_user32() noexcept {
  if (wait_for_message.load() != nullptr) return true;
  // The search may need the loader lock, whose holder may be waiting for this thread.
  if (TryEnterCriticalSection(loader_lock()) == 0) return false;
  const wchar_t* const name = L"user32.dll";
  if (HMODULE module = nullptr; GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &module)) {
    peek_message = find_function<decltype(PeekMessageW)>(name, "PeekMessageW");
    wait_for_message =
        find_function<decltype(MsgWaitForMultipleObjectsEx)>(name, "MsgWaitForMultipleObjectsEx");
  }
  LeaveCriticalSection(loader_lock());
  return wait_for_message.load() != nullptr;
}

// A program that links user32.dll never depends on the loader lock being free.
[[maybe_unused]] const bool had_user32_at_start = find_user32();

SLIST_HEADER unused_events{};

}  // namespace

void futex_wait(const Futex& word, std::uint32_t expected, Time until) noexcept {
  if (const DWORD milliseconds = milliseconds_until(until); milliseconds != 0) {
    WaitOnAddress(const_cast<Futex*>(&word), &expected, sizeof expected, milliseconds);
  }
}

void futex_wake(const Futex* word) noexcept { WakeByAddressSingle(const_cast<Futex*>(word)); }

struct alignas(MEMORY_ALLOCATION_ALIGNMENT) MessageSleep::Event : SLIST_ENTRY {
  HANDLE handle = CreateEventW(nullptr, FALSE, FALSE, nullptr);
};

MessageSleep::MessageSleep() noexcept {
  if (!find_user32()) return;
  event_ = static_cast<Event*>(InterlockedPopEntrySList(&unused_events));
  if (event_ == nullptr) event_ = new (std::nothrow) Event;
  if (event_ != nullptr && event_->handle == nullptr) delete std::exchange(event_, nullptr);
}

MessageSleep::~MessageSleep() {
  if (event_ != nullptr) InterlockedPushEntrySList(&unused_events, event_);
}

std::uint32_t MessageSleep::id() const noexcept {
  return event_ != nullptr ? HandleToULong(event_->handle) : 0;
}

bool MessageSleep::sleep(Time until) const noexcept {
  return wait_for_message.load()(1, &event_->handle, milliseconds_until(until), QS_SENDMESSAGE,
                                 MWMO_INPUTAVAILABLE) == WAIT_OBJECT_0 + 1;
}

void MessageSleep::wake(std::uint32_t id) noexcept { SetEvent(ULongToHandle(id)); }

void MessageSleep::serve() noexcept {
  MSG message;
  peek_message.load()(&message, nullptr, 0, 0, PM_NOREMOVE | PM_QS_SENDMESSAGE);
}

}  // namespace spool::os
