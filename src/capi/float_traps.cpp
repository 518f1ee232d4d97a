#include "capi/float_traps.hpp"

#include <atomic>

namespace spool::capi {
namespace {

#if defined(__x86_64__) || defined(__i386__)
/// The exceptions that are unmasked, as bits in the order of the control words.
struct alignas(2) Traps {
  std::uint8_t x87 = 0;
  std::uint8_t sse = 0;

  bool any() const noexcept { return (x87 | sse) != 0; }
};

// <cfenv> cannot read the masks, and saving the whole environment costs more than most calls do.
constexpr unsigned all_exceptions = 0x3F;
constexpr unsigned sse_mask_shift = 7;

struct ControlWords {
  ControlWords() noexcept { asm volatile("fnstcw %0; stmxcsr %1" : "=m"(x87), "=m"(sse)); }

  std::uint16_t x87 = 0;
  std::uint32_t sse = 0;
};

Traps read_traps() noexcept {
  const ControlWords words;
  return {static_cast<std::uint8_t>(~words.x87 & all_exceptions),
          static_cast<std::uint8_t>(~words.sse >> sse_mask_shift & all_exceptions)};
}

// This also clears the flags of past exceptions. Unmasking one of those would raise it on the x87.
void write_traps(Traps traps) noexcept {
  ControlWords words;
  words.x87 = static_cast<std::uint16_t>((words.x87 | all_exceptions) & ~unsigned{traps.x87});
  words.sse |= all_exceptions << sse_mask_shift;
  words.sse &= ~(unsigned{traps.sse} << sse_mask_shift | traps.sse);
  asm volatile("fnclex; fldcw %0; ldmxcsr %1" : : "m"(words.x87), "m"(words.sse) : "memory");
}

void restore_traps(Traps traps) noexcept {
  if (traps.any()) write_traps(traps);
}
#elif defined(__aarch64__)
// Few such processors can trap. So Free Pascal also reads the flags after each of its own
// operations, and would raise any that we had left set.
struct alignas(2) Traps {
  std::uint8_t enabled = 0;
  std::uint8_t flags = 0;

  bool any() const noexcept { return enabled != 0; }
};

constexpr std::uint64_t all_exceptions = 0x9F;
constexpr unsigned enable_shift = 8;

struct Registers {
  Registers() noexcept { asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status)); }

  std::uint64_t control = 0;
  std::uint64_t status = 0;
};

Traps read_traps() noexcept {
  const Registers now;
  return {static_cast<std::uint8_t>(now.control >> enable_shift & all_exceptions),
          static_cast<std::uint8_t>(now.status & all_exceptions)};
}

// Writing either register may stall the processor.
void write_traps(Traps traps) noexcept {
  const Registers now;
  const std::uint64_t enabled = std::uint64_t{traps.enabled} << enable_shift;
  const std::uint64_t control = (now.control & ~(all_exceptions << enable_shift)) | enabled;
  const std::uint64_t status = (now.status & ~all_exceptions) | traps.flags;
  if (status != now.status) asm volatile("msr fpsr, %0" : : "r"(status) : "memory");
  if (control != now.control) asm volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

void restore_traps(Traps traps) noexcept { write_traps(traps); }
#else
// Most other processors cannot trap on these exceptions.
struct Traps {
  static bool any() noexcept { return false; }
};

Traps read_traps() noexcept { return {}; }
void write_traps(Traps /*traps*/) noexcept {}
void restore_traps(Traps /*traps*/) noexcept {}
#endif

struct ThreadTraps {
  /// Returns the side that the thread was on.
  Side enter_library() noexcept {
    const Side before = side;
    side = Side::library;
    if (before == Side::library) return before;
    program = read_traps();
    if (program.any()) write_traps({});
    return before;
  }

  void leave_library() noexcept {
    side = Side::program;
    restore_traps(program);
  }

  Side side = Side::unknown;
  Traps program;  // Valid while the side is the library.
};

thread_local ThreadTraps thread_traps;
std::atomic<Traps> workers_traps;

}  // namespace

LibraryScope::LibraryScope() noexcept : outer_(thread_traps.enter_library()) {}

LibraryScope::~LibraryScope() {
  if (outer_ != Side::library) thread_traps.leave_library();
}

ProgramScope::ProgramScope() noexcept : outer_(thread_traps.side) {
  ThreadTraps& thread = thread_traps;
  // Only spool's own threads get here without having called it, and they start with no traps.
  if (outer_ == Side::unknown && !read_traps().any()) {
    outer_ = Side::library;
    thread.program = workers_traps.load(std::memory_order_relaxed);
  }
  if (outer_ == Side::library) thread.leave_library();
}

ProgramScope::~ProgramScope() {
  if (outer_ == Side::library) thread_traps.enter_library();
}

void share_traps_with_workers() noexcept {
  workers_traps.store(thread_traps.program, std::memory_order_relaxed);
}

}  // namespace spool::capi
