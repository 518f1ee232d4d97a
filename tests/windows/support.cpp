// The Windows half of core/support.hpp.
//
// Wine does not say which threads are asleep. So this puts wrappers into the program's own import
// table, around the calls in which spool and the C++ library block.

#include "core/support.hpp"

#include <malloc.h>

#include <cstring>
#include <map>

#include "os/thread.hpp"
#include "os/windows/win32.hpp"
// It needs <windows.h> first.
#include <tlhelp32.h>

#ifdef _WIN64
#define SPOOL_IMPORT(name, bytes) __asm__("__imp_" #name)
#else
#define SPOOL_IMPORT(name, bytes) __asm__("__imp__" #name "@" #bytes)
#endif
extern void* imported_wait_on_address SPOOL_IMPORT(WaitOnAddress, 16);
extern void* imported_wait_for_one SPOOL_IMPORT(WaitForSingleObject, 8);
extern void* imported_wait_for_many SPOOL_IMPORT(WaitForMultipleObjects, 16);
extern void* imported_sleep SPOOL_IMPORT(Sleep, 4);
extern void* imported_set_event SPOOL_IMPORT(SetEvent, 4);
extern void* imported_find_function SPOOL_IMPORT(GetProcAddress, 8);

namespace spool::test {
namespace {

struct Sleeper {
  bool asleep = false;
  int sleeps = 0;
  const os::Futex* word = nullptr;  // Once this differs from `expected`, the thread is waking.
  std::uint32_t expected = 0;
};

SRWLOCK sleepers_lock = SRWLOCK_INIT;  // A kind that the wrappers do not see.
auto& sleepers = *new std::map<int, Sleeper>;

template <class Action>
auto with_sleeper(int id, Action action) {
  AcquireSRWLockExclusive(&sleepers_lock);
  const std::unique_ptr<SRWLOCK, decltype(&ReleaseSRWLockExclusive)> held(&sleepers_lock,
                                                                          ReleaseSRWLockExclusive);
  return action(sleepers[id]);
}

class Asleep {
 public:
  explicit Asleep(DWORD milliseconds, const os::Futex* word = nullptr, std::uint32_t expected = 0)
      : counts_(milliseconds != 0 && !os::is_last_thread()) {
    if (!counts_) return;
    with_sleeper(thread_id(), [&](Sleeper& self) { self = {true, self.sleeps, word, expected}; });
  }
  ~Asleep() {
    if (counts_) with_sleeper(thread_id(), [](Sleeper& self) { self = {false, self.sleeps + 1}; });
  }

 private:
  const bool counts_;
};

decltype(&WaitOnAddress) real_wait_on_address;
decltype(&WaitForSingleObject) real_wait_for_one;
decltype(&WaitForMultipleObjects) real_wait_for_many;
decltype(&Sleep) real_sleep;
decltype(&SetEvent) real_set_event;
decltype(&GetProcAddress) real_find_function;
decltype(&MsgWaitForMultipleObjectsEx) real_wait_for_message;

/// Each becomes 1 when its event is set. Both happen under `sleepers_lock`.
os::Futex& word_of(HANDLE event) {
  static auto& words = *new std::map<HANDLE, os::Futex>;
  return words[event];
}

BOOL WINAPI set_event(HANDLE event) {
  if (os::is_last_thread()) return real_set_event(event);
  return with_sleeper(thread_id(), [&](Sleeper& /*self*/) {
    word_of(event) = 1;
    return real_set_event(event);
  });
}

DWORD WINAPI wait_for_message(DWORD count, const HANDLE* objects, DWORD limit, DWORD mask,
                              DWORD flags) {
  if (count != 1 || os::is_last_thread())
    return real_wait_for_message(count, objects, limit, mask, flags);
  const os::Futex* const word = with_sleeper(thread_id(), [&](Sleeper& /*self*/) {
    word_of(*objects) = 0;
    return real_wait_for_one(*objects, 0) == WAIT_OBJECT_0 ? nullptr : &word_of(*objects);
  });
  if (word == nullptr) return WAIT_OBJECT_0;
  const Asleep asleep(limit, word, 0);
  return real_wait_for_message(count, objects, limit, mask, flags);
}

// spool does not link user32.dll, so it looks that call up.
FARPROC WINAPI find_function(HMODULE module, const char* name) {
  const FARPROC found = real_find_function(module, name);
  if (IS_INTRESOURCE(name) || std::strcmp(name, "MsgWaitForMultipleObjectsEx") != 0) return found;
  real_wait_for_message =
      reinterpret_cast<decltype(real_wait_for_message)>(reinterpret_cast<void*>(found));
  return reinterpret_cast<FARPROC>(reinterpret_cast<void*>(wait_for_message));
}

BOOL WINAPI wait_on_address(volatile void* word, void* expected, SIZE_T size, DWORD limit) {
  const Asleep asleep(limit, static_cast<os::Futex*>(const_cast<void*>(word)),
                      *static_cast<std::uint32_t*>(expected));
  return real_wait_on_address(word, expected, size, limit);
}

DWORD WINAPI wait_for_one(HANDLE object, DWORD limit) {
  const Asleep asleep(limit);
  return real_wait_for_one(object, limit);
}

DWORD WINAPI wait_for_many(DWORD count, const HANDLE* objects, BOOL all, DWORD limit) {
  const Asleep asleep(limit);
  return real_wait_for_many(count, objects, all, limit);
}

void WINAPI sleep_for(DWORD limit) {
  const Asleep asleep(limit);
  real_sleep(limit);
}

template <class Function>
void wrap(void*& entry, Function* wrapper, Function*& real) {
  DWORD protection = 0;
  VirtualProtect(&entry, sizeof entry, PAGE_READWRITE, &protection);
  real = reinterpret_cast<Function*>(std::exchange(entry, reinterpret_cast<void*>(wrapper)));
}

// Before the library's own static initialisers.
[[gnu::constructor(101)]] void wrap_look_ups() {
  wrap(imported_find_function, find_function, real_find_function);
}

[[maybe_unused]] const bool wrapped = [] {
  wrap(imported_set_event, set_event, real_set_event);
  wrap(imported_wait_on_address, wait_on_address, real_wait_on_address);
  wrap(imported_wait_for_one, wait_for_one, real_wait_for_one);
  wrap(imported_wait_for_many, wait_for_many, real_wait_for_many);
  wrap(imported_sleep, sleep_for, real_sleep);
  return true;
}();

}  // namespace

std::vector<int> thread_ids() {
  const os::Fd snapshot(os::to_fd(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)));
  std::vector<int> ids;
  THREADENTRY32 entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = Thread32First(os::to_handle(snapshot.get()), &entry); more != 0;
       more = Thread32Next(os::to_handle(snapshot.get()), &entry)) {
    if (entry.th32OwnerProcessID == GetCurrentProcessId()) {
      ids.push_back(static_cast<int>(entry.th32ThreadID));
    }
  }
  return ids;
}

void name_this_thread(const std::string& name) {
  using Set = HRESULT WINAPI(HANDLE, const wchar_t*);
  os::find_function<Set>(L"kernelbase.dll", "SetThreadDescription")(GetCurrentThread(),
                                                                    os::to_utf16(name).c_str());
}

bool is_named(int id) {
  const std::string name = os::thread_name(id);
  return !name.empty() && !name.starts_with("wine_");
}

bool is_asleep_or_gone(int id) {
  const os::Fd thread(os::to_fd(OpenThread(SYNCHRONIZE, FALSE, static_cast<DWORD>(id))));
  return !thread || is_readable(thread.get()) || with_sleeper(id, [](const Sleeper& other) {
    return other.asleep && (other.word == nullptr || *other.word == other.expected);
  });
}

std::string sleeps_of(int id) {
  return std::to_string(with_sleeper(id, [](const Sleeper& other) { return other.sleeps; }));
}

std::size_t stack_size() {
  ULONG_PTR low = 0;
  ULONG_PTR high = 0;
  GetCurrentThreadStackLimits(&low, &high);
  return high - low;
}

// Wine has no count to give. The values of handles are small multiples of four.
std::int64_t descriptors_in_use() {
  int count = 0;
  DWORD flags = 0;
  for (int fd = 4; fd < 4096; fd += 4) count += GetHandleInformation(os::to_handle(fd), &flags);
  return count;
}

std::int64_t heap_in_use() {
  const auto heap = reinterpret_cast<HANDLE>(_get_heap_handle());
  std::int64_t bytes = 0;
  HeapLock(heap);
  for (PROCESS_HEAP_ENTRY entry{}; HeapWalk(heap, &entry) != 0;) {
    if ((entry.wFlags & PROCESS_HEAP_ENTRY_BUSY) != 0) bytes += entry.cbData;
  }
  HeapUnlock(heap);
  return bytes;
}

}  // namespace spool::test
