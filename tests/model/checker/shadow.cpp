#include "model/checker/shadow.hpp"

#include <algorithm>
#include <array>

#include "model/checker/memory.hpp"
#include "model/checker/scheduler.hpp"
#include "model/checker/trace.hpp"

namespace spool::model::shadow {
namespace {

constexpr std::size_t word_size = 8;
constexpr std::size_t max_statics = 64 * std::size_t{1024};
constexpr std::size_t word_count = (sizeof(memory::arena) + max_statics) / word_size;
/// Ends a loop that takes no steps.
constexpr int max_accesses = 200 * max_steps;

struct Access {
  const void* caller;
  std::uint16_t next;  // The same word's next access in `accesses`, or 0.
  Epoch epoch;
  ThreadId thread;
  std::uint8_t bytes;  // One bit for each byte of the word.
  Kind kind;
  bool frees;
};

struct Word {
  std::uint32_t schedule;  // The rest is left over from an earlier schedule if this differs.
  std::uint16_t first_access;
  bool has_atomics;
};

std::array<Word, word_count> words;
std::array<std::array<std::uint16_t, word_size>, word_count> atomics;
std::array<Access, UINT16_MAX> accesses;
std::uint16_t accesses_used = 0;
std::uint16_t first_unused = 0;
int accesses_made = 0;
std::uint32_t this_schedule = 0;

constexpr bool writes(Kind kind) noexcept { return (static_cast<int>(kind) & 1) != 0; }
constexpr bool is_atomic(Kind kind) noexcept { return (static_cast<int>(kind) & 2) != 0; }
constexpr bool conflict(Kind one, Kind other) noexcept {
  return (writes(one) || writes(other)) && !(is_atomic(one) && is_atomic(other));
}
/// Whether all that conflicts with `earlier` also conflicts with `later`.
constexpr bool supersedes(Kind later, Kind earlier) noexcept {
  return (writes(later) || !writes(earlier)) && (!is_atomic(later) || is_atomic(earlier));
}

const char* describe(const Access& access) noexcept {
  constexpr std::array names{"read", "write", "atomic read", "atomic write"};
  return access.frees ? "free" : names[static_cast<std::size_t>(access.kind)];
}

Word* word_at(std::uintptr_t address) noexcept {
  std::size_t offset = address - reinterpret_cast<std::uintptr_t>(memory::arena);
  if (offset >= sizeof(memory::arena)) {
    offset = address - reinterpret_cast<std::uintptr_t>(memory::statics.data());
    if (offset >= memory::statics.size()) return nullptr;
    if (offset >= max_statics) fail(Fault::limit, "over %zu bytes of statics", max_statics);
    offset += sizeof(memory::arena);
  }
  Word& word = words[offset / word_size];
  if (word.schedule != this_schedule) word = {this_schedule, 0, false};
  return &word;
}

auto& atomics_of(const Word& word) noexcept {
  return atomics[static_cast<std::size_t>(&word - words.data())];
}

[[noreturn, gnu::cold]] void report(Access earlier, Access later) noexcept {
  trace::mark("the earlier access", earlier.caller);
  trace::mark("the later access", later.caller);
  fail(earlier.frees ? Fault::use_after_free : Fault::race, "%s by thread %d, %s %s by thread %d",
       describe(later), later.thread, earlier.frees ? "after" : "not ordered after",
       describe(earlier), earlier.thread);
}

void add(Word& word, Access access) noexcept {
  std::uint16_t index = first_unused;
  if (index != 0) {
    first_unused = accesses[index].next;
  } else if ((index = ++accesses_used) == accesses.size()) {
    fail(Fault::limit, "too much memory was touched");
  }
  access.next = std::exchange(word.first_access, index);
  accesses[index] = access;
}

[[gnu::noinline]] void check_and_add(Word& word, Access access) noexcept {
  const VectorClock& clock = scheduler::current->clock;
  for (std::uint16_t* link = &word.first_access; *link != 0;) {
    Access& earlier = accesses[*link];
    if ((earlier.bytes & access.bytes) != 0) {
      const bool ordered = clock.includes(earlier.thread, earlier.epoch);
      if (earlier.frees || (!ordered && conflict(earlier.kind, access.kind)))
        report(earlier, access);
      if (ordered && supersedes(access.kind, earlier.kind)) {
        earlier.bytes &= static_cast<std::uint8_t>(~access.bytes);
      }
    }
    if (earlier.bytes != 0) {
      link = &earlier.next;
    } else {
      const std::uint16_t index = std::exchange(*link, earlier.next);
      earlier.next = std::exchange(first_unused, index);
    }
  }
  add(word, access);
}

/// For bytes that lie in one word.
[[gnu::always_inline]] inline void visit_word(std::uintptr_t address, std::size_t size, Kind kind,
                                              bool frees, const void* caller) noexcept {
  Word* word = word_at(address);
  if (word == nullptr) return;
  const std::size_t first = address % word_size;
  if (word->has_atomics && kind == Kind::write) std::fill_n(&atomics_of(*word)[first], size, 0);
  const ThreadRecord& thread = *scheduler::current;
  const auto bytes = static_cast<std::uint8_t>(((1U << size) - 1) << first);
  const Access access{caller, 0, thread.epoch(), thread.id, bytes, kind, frees};
  if (word->first_access == 0) return add(*word, access);
  // The usual case: this thread was the last here, so the other accesses have been checked.
  if (Access& last = accesses[word->first_access];
      last.bytes == bytes && last.thread == thread.id && !last.frees && !frees) {
    if (last.epoch == access.epoch && supersedes(last.kind, kind)) return;
    if (last.kind == kind) {
      last.epoch = access.epoch;
      last.caller = caller;
      return;
    }
  }
  check_and_add(*word, access);
}

[[gnu::noinline]] void visit_words(std::uintptr_t address, std::size_t size, Kind kind, bool frees,
                                   const void* caller) noexcept {
  while (size > 0) {
    const std::size_t count = std::min(size, word_size - address % word_size);
    visit_word(address, count, kind, frees, caller);
    address += count;
    size -= count;
  }
}

}  // namespace

void begin() noexcept {
  this_schedule = scheduler::schedule_number();
  accesses_used = first_unused = 0;
  accesses_made = 0;
}

bool is_tracked(const void* address) noexcept {
  return scheduler::current != nullptr &&
         word_at(reinterpret_cast<std::uintptr_t>(address)) != nullptr;
}

void access(const void* address, std::size_t size, Kind kind, const void* caller) noexcept {
  if (scheduler::current == nullptr || size == 0) return;
  if (++accesses_made > max_accesses) fail(Fault::livelock, "a loop does not end");
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (at % word_size + size > word_size) return visit_words(at, size, kind, false, caller);
  visit_word(at, size, kind, false, caller);
}

void free(const void* address, std::size_t size, const void* caller) noexcept {
  visit_words(reinterpret_cast<std::uintptr_t>(address), size, Kind::write, true, caller);
}

std::uint16_t& atomic_index(const void* address) noexcept {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  Word& word = *word_at(at);
  if (!std::exchange(word.has_atomics, true)) atomics_of(word) = {};
  return atomics_of(word)[at % word_size];
}

}  // namespace spool::model::shadow
