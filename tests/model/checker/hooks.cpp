// The functions that the compiler and the linker make the code under test call. It is built with
// -fsanitize=thread and -femulated-tls, and these take the place of those two runtimes.

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>

#include "model/checker/atomics.hpp"
#include "model/checker/scheduler.hpp"
#include "model/checker/shadow.hpp"

namespace spool::model {
namespace {

/// What -femulated-tls emits for each thread_local variable.
struct ThreadLocalVariable {
  std::size_t size;
  std::size_t alignment;
  void* reserved;
  const void* initial_value;
};

/// The standard library counts the references to an exception in code that is not instrumented.
/// This stands for that count, so that an exception's last user may destroy it.
void order_exception_users() noexcept {
  static VectorClock users;
  static std::uint32_t users_schedule = 0;
  if (scheduler::current == nullptr) return;
  const std::uint32_t number = scheduler::schedule_number();
  if (std::exchange(users_schedule, number) != number) users = {};
  scheduler::current->acquire(users);
  scheduler::current->release(users);
}

void* copy_memory(void* to, const void* from, std::size_t size, const void* caller) noexcept {
  shadow::access(from, size, shadow::Kind::read, caller);
  shadow::access(to, size, shadow::Kind::write, caller);
  return std::memmove(to, from, size);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the ABI sets the names
#define SPOOL_CALLER __builtin_return_address(0)

#define SPOOL_ACCESS_HOOK(name, size, kind)                          \
  [[gnu::flatten]] void __tsan_##name(const void* address) {         \
    shadow::access(address, size, shadow::Kind::kind, SPOOL_CALLER); \
  }
#define SPOOL_ACCESS_HOOKS(size)                      \
  SPOOL_ACCESS_HOOK(read##size, size, read)           \
  SPOOL_ACCESS_HOOK(write##size, size, write)         \
  SPOOL_ACCESS_HOOK(unaligned_read##size, size, read) \
  SPOOL_ACCESS_HOOK(unaligned_write##size, size, write)

#define SPOOL_MODIFY_HOOK(bits, T, name, result)                                               \
  T __tsan_atomic##bits##_##name(T* address, T value, std::memory_order order) {               \
    const auto combine = []([[maybe_unused]] atomics::Value before, atomics::Value argument) { \
      return result;                                                                           \
    };                                                                                         \
    return static_cast<T>(                                                                     \
        atomics::modify({address, sizeof(T), SPOOL_CALLER}, combine, value, order));           \
  }
#define SPOOL_ATOMIC_HOOKS(bits, T)                                                               \
  T __tsan_atomic##bits##_load(T* address, std::memory_order order) {                             \
    return static_cast<T>(atomics::load({address, sizeof(T), SPOOL_CALLER}, order));              \
  }                                                                                               \
  void __tsan_atomic##bits##_store(T* address, T value, std::memory_order order) {                \
    atomics::store({address, sizeof(T), SPOOL_CALLER}, value, order);                             \
  }                                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(                                                   \
      T* address, T expected, T desired, std::memory_order success, std::memory_order failure) {  \
    return static_cast<T>(atomics::compare_exchange({address, sizeof(T), SPOOL_CALLER}, expected, \
                                                    desired, success, failure));                  \
  }                                                                                               \
  SPOOL_MODIFY_HOOK(bits, T, exchange, argument)                                                  \
  SPOOL_MODIFY_HOOK(bits, T, fetch_add, before + argument)                                        \
  SPOOL_MODIFY_HOOK(bits, T, fetch_sub, before - argument)                                        \
  SPOOL_MODIFY_HOOK(bits, T, fetch_and, before& argument)                                         \
  SPOOL_MODIFY_HOOK(bits, T, fetch_or, before | argument)

extern "C" {

void __tsan_init() {}

SPOOL_ACCESS_HOOKS(1)
SPOOL_ACCESS_HOOKS(2)
SPOOL_ACCESS_HOOKS(4)
SPOOL_ACCESS_HOOKS(8)
SPOOL_ACCESS_HOOKS(16)
SPOOL_ACCESS_HOOK(vptr_read, sizeof(void*), read)

// A destructor begins by storing the pointer that is already there, which harms nobody.
void __tsan_vptr_update(void** address, void* value) {
  const auto kind = *address == value ? shadow::Kind::read : shadow::Kind::write;
  shadow::access(address, sizeof(void*), kind, SPOOL_CALLER);
}

SPOOL_ATOMIC_HOOKS(8, std::uint8_t)
SPOOL_ATOMIC_HOOKS(16, std::uint16_t)
SPOOL_ATOMIC_HOOKS(32, std::uint32_t)
SPOOL_ATOMIC_HOOKS(64, std::uint64_t)

void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
  return copy_memory(to, from, size, SPOOL_CALLER);
}
void* __tsan_memset(void* to, int byte, std::size_t size) {
  shadow::access(to, size, shadow::Kind::write, SPOOL_CALLER);
  return std::memset(to, byte, size);
}
[[gnu::alias("__tsan_memcpy")]] void* __tsan_memmove(void*, const void*, std::size_t);
// Older versions of Clang call the C library's functions, which the linker redirects.
[[gnu::alias("__tsan_memcpy")]] void* __wrap_memcpy(void*, const void*, std::size_t);
[[gnu::alias("__tsan_memcpy")]] void* __wrap_memmove(void*, const void*, std::size_t);
[[gnu::alias("__tsan_memset")]] void* __wrap_memset(void*, int, std::size_t);

void* __wrap___emutls_get_address(const ThreadLocalVariable* variable) {
  void*& value = scheduler::current->local(variable).value;
  if (value == nullptr) {
    value = ::operator new (variable->size, std::align_val_t{variable->alignment});
    std::memset(value, 0, variable->size);
    if (variable->initial_value != nullptr) {
      std::memcpy(value, variable->initial_value, variable->size);
    }
  }
  return value;
}

void __cxa_end_catch();
void __wrap___cxa_end_catch() {
  order_exception_users();
  __cxa_end_catch();
}

// std::exception_ptr::_M_release
void __wrap__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(std::exception_ptr* pointer) {
  order_exception_users();
  *pointer = nullptr;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace spool::model
