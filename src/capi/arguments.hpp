#pragma once

// Checks what C hands us, and turns it into C++.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <spool/spool.h>
#include <spool/enums.hpp>
#include <spool/timeout.hpp>

#include "capi/float_traps.hpp"
#include "capi/status.hpp"

namespace spool::capi {

/// Owns a user pointer. A call makes these first, so that no failure can skip a destroy function.
class UserData {
 public:
  UserData() noexcept = default;
  UserData(void* user, spool_destroy_fn destroy) noexcept : user_(user), destroy_(destroy) {}
  UserData(UserData&& other) noexcept
      : user_(other.user_), destroy_(std::exchange(other.destroy_, nullptr)) {}
  UserData& operator=(UserData other) noexcept {
    std::swap(user_, other.user_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~UserData() {
    if (destroy_ != nullptr) call_program(destroy_, user_);
  }

  void* get() const noexcept { return user_; }

 private:
  void* user_ = nullptr;
  spool_destroy_fn destroy_ = nullptr;
};

/// `function` with its user pointer as the first argument. Move-only.
template <class... Args>
auto bind_user(void (*function)(void*, Args...), UserData user) {
  return [function, user = std::move(user)](Args... args) {
    call_program(function, user.get(), args...);
  };
}

/// The same for std::function, which copies. Empty if `function` is null.
template <class... Args>
std::function<void(Args...)> bind_shared(void (*function)(void*, Args...), UserData user) {
  if (function == nullptr) return {};
  return [function, user = std::make_shared<UserData>(std::move(user))](Args... args) {
    call_program(function, user->get(), args...);
  };
}

/// What a pointer that must not be null points to.
template <class T>
T& need(T* pointer, const char* name) {
  if (pointer == nullptr) throw Failure(SPOOL_INVALID_ARGUMENT, std::string(name) + " is NULL");
  return *pointer;
}

/// A required out parameter, cleared so that it is empty if the call fails.
template <class T>
T& output(T* pointer, const char* name) {
  return need(pointer, name) = T{};
}

template <class T>
std::span<T> items(T* first, std::size_t count, const char* name) {
  return {count == 0 ? first : &need(first, name), count};
}

inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

[[noreturn]] void refuse_size(const char* type);
[[noreturn]] void refuse_newer(const char* type);

/// A struct's `size` covers itself and splits no field. The bound catches an uninitialised one.
constexpr bool is_plausible(std::size_t size) {
  return size >= sizeof(std::size_t) && size % sizeof(int) == 0 && size <= 4096;
}

/// The fields that both the caller and this library know, with the rest zero. It cannot fail, so
/// that user pointers can be owned before check_options runs.
template <class Options>
Options known_fields(const Options* given) noexcept {
  Options options{};
  if (given != nullptr && is_plausible(given->size)) {
    std::memcpy(&options, given, std::min(given->size, sizeof options));
  }
  return options;
}

/// A longer struct, from a later header, is fine as long as it asks for nothing new.
template <class Options>
void check_options(const Options* given, const char* type) {
  if (given == nullptr) return;
  if (!is_plausible(given->size)) refuse_size(type);
  const auto* const bytes = reinterpret_cast<const unsigned char*>(given);
  for (std::size_t at = sizeof(Options); at < given->size; ++at) {
    if (bytes[at] != 0) refuse_newer(type);
  }
}

template <class Options>
Options read_options(const Options* given, const char* type) {
  check_options(given, type);
  return known_fields(given);
}

/// Fills in a caller's struct as far as its `size` reaches, with zeros beyond the fields that we
/// know. If `make` throws, all is zero but the size.
template <class Struct, class Make>
void fill(Struct* out, const char* type, Make make) {
  const std::size_t size = need(out, type).size;
  if (!is_plausible(size)) refuse_size(type);
  std::memset(out, 0, size);
  out->size = size;
  Struct all = make();
  all.size = size;
  std::memcpy(out, &all, std::min(size, sizeof all));
}

void check_flags(std::uint64_t flags, std::uint64_t known, const char* type);

[[noreturn]] void refuse_value(int value, const char* type);

/// For a C enum whose values count from 0 as the C++ one's do.
template <class Enum>
Enum convert(int value, Enum last, const char* type) {
  if (value < 0 || value > static_cast<int>(last)) refuse_value(value, type);
  return static_cast<Enum>(value);
}

Priority convert(spool_priority priority);
inline Pending convert(spool_pending pending) {
  return convert(pending, Pending::cancel, "spool_pending");
}
inline CancelReason convert(spool_reason reason) {
  return convert(reason, CancelReason::superseded, "spool_reason");
}

/// A duration, SPOOL_FOREVER, or what spool_at_monotonic or spool_at_realtime gave.
Timeout after(spool_duration timeout);

}  // namespace spool::capi
