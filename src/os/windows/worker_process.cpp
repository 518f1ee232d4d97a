#include "os/worker_process.hpp"

#include <string_view>

#include "os/windows/win32.hpp"
// It needs <windows.h> first.
#include <psapi.h>

namespace spool::os {
namespace {

void (*exhaustion_handler)() noexcept = nullptr;

void* checked_allocation(void* memory) noexcept {
  if (memory == nullptr && exhaustion_handler != nullptr) exhaustion_handler();
  return memory;
}

void* WINAPI checked_heap_alloc(HANDLE heap, DWORD flags, SIZE_T size) {
  return checked_allocation(HeapAlloc(heap, flags, size));
}

void* WINAPI checked_heap_realloc(HANDLE heap, DWORD flags, void* memory, SIZE_T size) {
  void* moved = HeapReAlloc(heap, flags, memory, size);
  return (flags & HEAP_REALLOC_IN_PLACE_ONLY) != 0 ? moved : checked_allocation(moved);
}

/// Makes the calls of `module` to a function that it imports go to `replacement`.
void replace_import(HMODULE module, std::string_view function, void* replacement) {
  auto* const base = reinterpret_cast<char*>(module);
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<const IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const DWORD imports =
      headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (const auto* library = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(base + imports);
       imports != 0 && library->OriginalFirstThunk != 0; ++library) {
    const auto* name = reinterpret_cast<const ULONG_PTR*>(base + library->OriginalFirstThunk);
    auto* address = reinterpret_cast<void**>(base + library->FirstThunk);
    for (; *name != 0; ++name, ++address) {
      if (IMAGE_SNAP_BY_ORDINAL(*name) || function != base + *name + sizeof(WORD)) continue;
      DWORD protection = 0;
      if (VirtualProtect(address, sizeof *address, PAGE_READWRITE, &protection) == 0) {
        throw_last_error("cannot watch the worker's memory");
      }
      *address = replacement;
      VirtualProtect(address, sizeof *address, protection, &protection);
    }
  }
}

LONG WINAPI end_with_exception(EXCEPTION_POINTERS* exception) {
  TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

}  // namespace

bool inherited_channel(int /*fd*/) noexcept {
  DWORD flags = 0;
  return GetNamedPipeInfo(GetStdHandle(STD_INPUT_HANDLE), &flags, nullptr, nullptr, nullptr) != 0 &&
         (flags & PIPE_TYPE_MESSAGE) != 0;
}

// The parent's job ends this process with it.
void set_up_worker_process(int /*channel*/) {
  // A crash must open no dialog and write no report, which would hold the document and its
  // password.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter(end_with_exception);
}

// The parent's job has the limit. PDFium has a malloc of its own, which draws on the system's heap.
void configure_memory(std::uint64_t /*limit*/) {
  HMODULE pdfium = GetModuleHandleA(pdfium_library_name);
  if (pdfium == nullptr) return;
  replace_import(pdfium, "HeapAlloc", reinterpret_cast<void*>(checked_heap_alloc));
  replace_import(pdfium, "HeapReAlloc", reinterpret_cast<void*>(checked_heap_realloc));
}

// The system's heap does this by itself.
void trim_memory() noexcept {}

void on_memory_exhausted(void (*handler)() noexcept) noexcept { exhaustion_handler = handler; }

std::chrono::microseconds cpu_time() noexcept {
  FILETIME unused{};
  FILETIME kernel{};
  FILETIME user{};
  GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
  const auto ticks = [](FILETIME time) {  // Of 100 ns.
    return std::int64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime;
  };
  return std::chrono::microseconds((ticks(kernel) + ticks(user)) / 10);
}

MemoryGauge::MemoryGauge() = default;

std::uint64_t MemoryGauge::resident_bytes() const noexcept {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.WorkingSetSize;
}

}  // namespace spool::os
