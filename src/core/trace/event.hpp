#pragma once

#include <array>
#include <cstdint>

#include "os/clock.hpp"

namespace spool::detail {

/// One entry of a trace. It owns no memory, so the newest can simply overwrite the oldest.
struct TraceEvent {
  enum class Type : std::uint8_t {
    begin,   ///< Of a slice, on a thread.
    wait,    ///< The same, for a sleep until `task` ends.
    end,     ///< Of the thread's innermost slice.
    submit,  ///< `task` is new, whatever had its address before.
    ready,   ///< `task` can go on, because `source` has ended.
    alarm,   ///< A deadlock or a stall.
    worker   ///< A whole slice, in a worker process.
  };

  Type type = Type::end;
  int track = 0;  ///< The id of a thread, or of a worker process.
  os::Time time = 0;
  os::Time length = 0;
  const char* kind = "";
  const void* task = nullptr;
  const void* source = nullptr;
  std::array<char, 64> name{};  ///< Ends in a zero.
};

}  // namespace spool::detail
