#include "os/lifetime.hpp"

#include <array>
#include <atomic>
#include <cstddef>

#include "base/assert.hpp"
#include "os/windows/win32.hpp"

extern "C" {
BOOLEAN NTAPI RtlDllShutdownInProgress();
ULONG NTAPI RtlIsCriticalSectionLockedByThread(CRITICAL_SECTION* section);

// The C runtime's own exit(), as the import table has it.
#ifdef _WIN64
extern void (*const imported_exit)(int) __asm__("__imp_exit");
#else
extern void (*const imported_exit)(int) __asm__("__imp__exit");
#endif
}

namespace spool::os {
namespace {

std::atomic<DWORD> exiting_thread{0};
std::array<void (*)(), 4> last_thread_hooks{};  // Set by static constructors.
DWORD process_end_slot = FLS_OUT_OF_INDEXES;

void run_hooks_if_last_thread() noexcept {
  if (!is_last_thread()) return;
  for (auto& hook : last_thread_hooks) {
    if (hook != nullptr) std::exchange(hook, nullptr)();
  }
}

// ExitProcess runs the exiting thread's FLS callbacks before any DllMain. So the hooks run even
// before the static destructors of a DLL that depends on ours.
void NTAPI on_fiber_end(void* /*value*/) { run_hooks_if_last_thread(); }

void NTAPI on_loader_event(void* /*module*/, DWORD reason, void* /*reserved*/) {
  if (reason == DLL_THREAD_ATTACH) listen_for_process_end();
  if (reason == DLL_PROCESS_DETACH) run_hooks_if_last_thread();
}

// The loader calls the functions of these sections in the order of their names, and then DllMain.
[[gnu::section(".CRT$XLAB"), gnu::used]] const PIMAGE_TLS_CALLBACK loader_hook = on_loader_event;

// FreeLibrary holds the loader lock, under which our threads could not be joined. So the module
// that holds this code stays loaded.
[[maybe_unused]] const bool module_is_pinned = [] {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&exiting_thread), &module);
  process_end_slot = FlsAlloc(on_fiber_end);
  listen_for_process_end();
  return true;
}();

std::atomic<void (*)()> exit_hook{nullptr};

struct LastStaticObject {
  ~LastStaticObject() {
    if (const auto hook = exit_hook.load(); hook != nullptr && !is_last_thread()) hook();
  }
};
[[gnu::init_priority(101)]] const LastStaticObject last_static_object;

}  // namespace

CRITICAL_SECTION* loader_lock() noexcept {
  // TEB::ProcessEnvironmentBlock and PEB::LoaderLock, which have not moved since Windows XP.
  constexpr std::size_t environment_at = sizeof(void*) == 8 ? 0x60 : 0x30;
  constexpr std::size_t lock_at = sizeof(void*) == 8 ? 0x110 : 0xA0;
  const auto follow = [](void* block, std::size_t offset) {
    return static_cast<void**>(block)[offset / sizeof(void*)];
  };
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"  // GCC takes the segment offset for an address.
  void* const lock = follow(follow(NtCurrentTeb(), environment_at), lock_at);
#pragma GCC diagnostic pop
  return static_cast<CRITICAL_SECTION*>(lock);
}

bool holds_loader_lock() noexcept { return RtlIsCriticalSectionLockedByThread(loader_lock()) != 0; }

bool is_last_thread() noexcept { return RtlDllShutdownInProgress() != 0; }

void listen_for_process_end() noexcept {
  if (process_end_slot != FLS_OUT_OF_INDEXES) FlsSetValue(process_end_slot, &process_end_slot);
}

void on_fork_in_child(void (*hook)()) noexcept {
  SPOOL_ASSERT(last_thread_hooks.back() == nullptr);
  for (auto& place : last_thread_hooks) {
    if (place == nullptr) place = std::exchange(hook, nullptr);
  }
}

bool is_exiting() noexcept {
  return exiting_thread.load() == GetCurrentThreadId() || is_last_thread();
}

void on_exit(void (*hook)()) noexcept { exit_hook.store(hook); }

void on_unload(void (* /*hook*/)()) noexcept {}

// The linker's --wrap=exit sends the program's calls here, also the one after main(). No walk of
// the stack could find exit(), which the C runtime leaves by a jump.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses the name.
extern "C" void __wrap_exit(int status) {
  exiting_thread.store(GetCurrentThreadId());
  imported_exit(status);
}

}  // namespace spool::os
