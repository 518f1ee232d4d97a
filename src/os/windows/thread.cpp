// Threads, and the small facilities that they use: clocks, and the number of CPUs.

#include "os/thread.hpp"

#include <process.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <chrono>
#include <memory>
#include <new>

#include "os/futex.hpp"
#include "os/quotas.hpp"
#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

void set_thread_name(HANDLE thread, const std::wstring& name) noexcept {
  using Set = HRESULT WINAPI(HANDLE, const wchar_t*);
  if (auto* set = find_function<Set>(L"kernelbase.dll", "SetThreadDescription")) {
    set(thread, name.c_str());
  }
}

/// Shared by a Thread and the thread that it has started.
struct ThreadRecord {
  enum : std::uint32_t { created, running, returned };

  void reach(std::uint32_t next) noexcept {
    stage.store(next);
    futex_wake(&stage);
  }
  void wait_for(std::uint32_t wanted, Time until) const noexcept {
    for (std::uint32_t seen = 0;
         (seen = stage.load()) < wanted && read_clock(Clock::monotonic) < until;) {
      futex_wait(stage, seen, until);
    }
  }
  void release() noexcept {
    if (--owners == 0) delete this;
  }

  std::function<void()> body;
  Fd thread{};
  Futex stage{created};
  std::atomic<int> owners{2};
};

unsigned WINAPI run_thread(void* argument) noexcept {
  auto& record = *static_cast<ThreadRecord*>(argument);
  record.reach(ThreadRecord::running);
  record.body();
  record.body = nullptr;
  record.reach(ThreadRecord::returned);
  record.release();
  return 0;
}

struct SlotRecord {
  DWORD index;
  std::atomic<void (*)(void*)> on_thread_exit;
};

struct SlotValue {
  const SlotRecord& slot;
  void* value = nullptr;
};

void NTAPI end_slot_value(void* pointer) {
  auto* held = static_cast<SlotValue*>(pointer);
  if (held == nullptr || is_last_thread()) return;
  // The function may set the slot again.
  const auto function = held->slot.on_thread_exit.load();
  while (function != nullptr && held->value != nullptr) {
    function(std::exchange(held->value, nullptr));
  }
  delete held;
}

}  // namespace

// The standard clocks themselves, so that nothing can seem early to a caller who reads those.
Time read_clock(Clock clock) noexcept {
  using std::chrono::nanoseconds;
  return clock == Clock::wall
             ? nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()
             : nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Thread::Thread(const std::string& name, std::function<void()> body, const ThreadOptions& options) {
  const std::wstring wide_name = to_utf16(name);
  std::unique_ptr<ThreadRecord> record(new ThreadRecord{std::move(body)});
  errno = is_last_thread() ? ECANCELED : ENOMEM;
  const std::uintptr_t thread =
      is_last_thread() || options.stack_size > MAXLONG
          ? 0
          : _beginthreadex(nullptr, static_cast<unsigned>(options.stack_size), run_thread,
                           record.get(), CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION,
                           nullptr);
  if (thread == 0) {
    const std::error_code error(errno, std::generic_category());
    throw std::system_error(error, "spool: cannot start thread '" + name + "'");
  }
  record->thread.reset(static_cast<int>(thread));
  set_thread_name(to_handle(record->thread.get()), wide_name);
  ResumeThread(to_handle(record->thread.get()));
  // A thread needs the loader lock to start. Once it has, even a DllMain can wait for its work.
  // The limit is for a DllMain on another thread that is waiting for a lock of our caller's.
  if (!holds_loader_lock()) {
    record->wait_for(ThreadRecord::running, read_clock(Clock::monotonic) + 2'000'000'000);
  }
  handle_ = reinterpret_cast<std::uintptr_t>(record.release());
}

Thread::~Thread() {
  if (handle_ != 0) reinterpret_cast<ThreadRecord*>(handle_)->release();
}

void Thread::join() noexcept {
  if (handle_ == 0) return;
  auto* record = reinterpret_cast<ThreadRecord*>(std::exchange(handle_, 0));
  if (holds_loader_lock() && !is_last_thread()) {
    record->wait_for(ThreadRecord::returned, never);  // It cannot end until the lock is free.
  } else {
    WaitForSingleObject(to_handle(record->thread.get()), INFINITE);
  }
  record->release();
}

int thread_id() noexcept { return static_cast<int>(GetCurrentThreadId()); }

std::int64_t thread_cpu_time(int id) noexcept {
  const Fd thread(
      to_fd(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(id))));
  FILETIME created{};
  FILETIME ended{};
  FILETIME kernel{};
  FILETIME user{};
  if (!thread || GetThreadTimes(to_handle(thread.get()), &created, &ended, &kernel, &user) == 0) {
    return -1;
  }
  const auto ticks = [](FILETIME time) {
    return (std::int64_t{time.dwHighDateTime} << 32) + time.dwLowDateTime;
  };
  return (ticks(kernel) + ticks(user)) * 100;
}

std::string thread_name(int id) {
  using Get = HRESULT WINAPI(HANDLE, wchar_t**);
  auto* get = find_function<Get>(L"kernelbase.dll", "GetThreadDescription");
  const Fd thread(
      to_fd(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(id))));
  wchar_t* name = nullptr;
  if (get == nullptr || !thread || FAILED(get(to_handle(thread.get()), &name))) return {};
  const std::unique_ptr<void, decltype(&LocalFree)> owner(name, LocalFree);
  return to_utf8(name);
}

// Fiber-local storage, because its callback runs outside the loader lock.
ThreadSlot::ThreadSlot(void (*on_thread_exit)(void*)) {
  const DWORD index = FlsAlloc(end_slot_value);
  if (index == FLS_OUT_OF_INDEXES) throw_win32(ERROR_NOT_ENOUGH_MEMORY, "spool: FlsAlloc");
  key_ = reinterpret_cast<std::uintptr_t>(new SlotRecord{index, on_thread_exit});
}

ThreadSlot::~ThreadSlot() {
  auto* slot = reinterpret_cast<SlotRecord*>(key_);
  slot->on_thread_exit.store(nullptr);  // FlsFree calls back for every thread's value.
  FlsFree(slot->index);
  delete slot;
}

void* ThreadSlot::get() const noexcept {
  const auto* held =
      static_cast<SlotValue*>(FlsGetValue(reinterpret_cast<SlotRecord*>(key_)->index));
  return held != nullptr ? held->value : nullptr;
}

bool ThreadSlot::set(void* value) const noexcept {
  const auto& slot = *reinterpret_cast<SlotRecord*>(key_);
  auto* held = static_cast<SlotValue*>(FlsGetValue(slot.index));
  if (held == nullptr) {
    listen_for_process_end();  // This thread may be older than the module.
    held = new (std::nothrow) SlotValue{slot};
    if (held == nullptr || FlsSetValue(slot.index, held) == 0) {
      delete held;
      return false;
    }
  }
  held->value = value;
  return true;
}

void yield() noexcept { SwitchToThread(); }

int affinity_cpus() noexcept {
  DWORD_PTR process = 0;
  DWORD_PTR system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
  // A mask covers one group of 64. A process that may use several groups has none, or a full one.
  USHORT groups = 0;
  GetProcessGroupAffinity(GetCurrentProcess(), &groups, nullptr);
  if (process == 0 || (process == system && groups > 1)) {
    return std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
  }
  return std::popcount(process);
}

std::optional<int> cgroup_cpu_limit(const std::filesystem::path& /*root*/) {
  // JOBOBJECT_CPU_RATE_CONTROL_INFORMATION, whose newer fields MinGW lacks.
  struct {
    DWORD flags;
    DWORD rate;
  } control{};
  if (QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &control,
                                sizeof control, nullptr) == 0) {
    return std::nullopt;
  }
  return job_cpu_limit(control.flags, control.rate,
                       static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

std::optional<std::int64_t> cgroup_memory_room(const std::filesystem::path& /*root*/) {
  return std::nullopt;
}

std::optional<int> job_cpu_limit(DWORD flags, DWORD rate, int machine_cpus) noexcept {
  constexpr DWORD min_max_rate = 0x10;
  constexpr int whole_machine = 10'000;
  const bool ranged = (flags & min_max_rate) != 0;
  const bool capped = ranged || (flags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP) != 0;
  if ((flags & JOB_OBJECT_CPU_RATE_CONTROL_ENABLE) == 0 || !capped) return std::nullopt;
  const auto share = static_cast<int>(ranged ? HIWORD(rate) : rate);
  return std::max(1, (share * machine_cpus + whole_machine - 1) / whole_machine);
}

}  // namespace spool::os
