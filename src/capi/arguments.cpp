#include "capi/arguments.hpp"

namespace spool::capi {
namespace {

// A time is encoded as a duration of about -290 years: INT64_MIN + 2 * ticks + is_realtime.
constexpr std::int64_t tick = 100;  // Nanoseconds.
constexpr std::int64_t most_ticks = INT64_MAX / tick;

spool_duration encode_time(std::int64_t time, bool is_realtime) {
  const std::int64_t ticks = time <= 0 ? 0 : (time - 1) / tick + 1;  // Up, so never early.
  return ticks > most_ticks ? SPOOL_FOREVER : INT64_MIN + 2 * ticks + (is_realtime ? 1 : 0);
}

}  // namespace

Timeout after(spool_duration timeout) {
  using namespace std::chrono;
  if (timeout > INT64_MIN + 2 * most_ticks + 1) return nanoseconds(timeout);
  const std::int64_t code = timeout - INT64_MIN;
  const nanoseconds since(code / 2 * tick);
  if (code % 2 == 0) return steady_clock::time_point() + since;
  return system_clock::time_point() + since;
}

void refuse_size(const char* type) {
  throw Failure(SPOOL_INVALID_ARGUMENT,
                std::string(type) + ".size is wrong; set it to sizeof(" + type + ")");
}

void refuse_newer(const char* type) {
  throw Failure(SPOOL_UNSUPPORTED, std::string(type) + " sets something that libspool " +
                                       SPOOL_VERSION " does not know; zero it, or upgrade");
}

void refuse_value(int value, const char* type) {
  throw Failure(SPOOL_INVALID_ARGUMENT, std::to_string(value) + " is not a " + type);
}

void check_flags(std::uint64_t flags, std::uint64_t known, const char* type) {
  if ((flags & ~known) != 0) refuse_newer(type);
}

Priority convert(spool_priority priority) {
  switch (priority) {
    case SPOOL_PRIORITY_LOW: return Priority::low;
    case SPOOL_PRIORITY_NORMAL: return Priority::normal;
    case SPOOL_PRIORITY_HIGH: return Priority::high;
    case SPOOL_PRIORITY_CRITICAL: return Priority::critical;
  }
  refuse_value(priority, "spool_priority");
}

}  // namespace spool::capi

int64_t spool_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

spool_duration spool_at_monotonic(int64_t time) { return spool::capi::encode_time(time, false); }

spool_duration spool_at_realtime(int64_t time) { return spool::capi::encode_time(time, true); }
