#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <ratio>
#include <stdexcept>
#include <type_traits>

namespace spool {

namespace detail {
class Deadline;

/// Any duration, rounded up to whole nanoseconds. One that overflows is clamped.
class Nanoseconds {
 public:
  static constexpr std::int64_t longest = INT64_MAX;

  constexpr Nanoseconds() noexcept = default;
  template <class Rep, class Period>
  constexpr Nanoseconds(std::chrono::duration<Rep, Period> duration) {
    // A long double may have only 53 bits of precision, so this gives just the sign and the range.
    const long double rough = std::chrono::duration<long double, std::nano>(duration).count();
    const bool negative = rough < 0;
    if (!negative && !(rough >= 0))
      throw std::invalid_argument("spool: a duration is not a number");
    count_ = longest;
    if (-1e19L < rough && rough < 1e19L) {
      constexpr bool is_integer = std::is_integral_v<Rep> && sizeof(Rep) <= sizeof(std::uint64_t);
      using Ticks = std::conditional_t<is_integer, std::uint64_t, long double>;
      const auto ticks = static_cast<Ticks>(duration.count());
      const std::uint64_t size =
          convert<std::ratio_divide<Period, std::nano>>(negative ? 0 - ticks : ticks, !negative);
      if (size < static_cast<std::uint64_t>(longest)) count_ = static_cast<std::int64_t>(size);
    }
    if (negative) count_ = -count_;
  }

  constexpr std::int64_t count() const noexcept { return count_; }
  friend constexpr bool operator==(Nanoseconds, Nanoseconds) = default;

 private:
  /// Multiplies whole groups of Ratio::den ticks as integers, and only the rest as a fraction.
  template <class Ratio, class Ticks>
  static constexpr std::uint64_t convert(Ticks ticks, bool round_up) noexcept {
    constexpr auto group = static_cast<Ticks>(Ratio::den);
    const auto groups = static_cast<std::uint64_t>(ticks / group);
    const long double rest = static_cast<long double>(ticks - static_cast<Ticks>(groups) * group) *
                             Ratio::num / Ratio::den;
    auto rounded = static_cast<std::int64_t>(rest);
    if (round_up && static_cast<long double>(rounded) < rest) ++rounded;
    return groups * static_cast<std::uint64_t>(Ratio::num) + static_cast<std::uint64_t>(rounded);
  }

  std::int64_t count_ = 0;
};
}  // namespace detail

/// How long to wait, or until when. Nothing ends early, and a value that overflows means never.
class Timeout {
 public:
  /// Never.
  constexpr Timeout() noexcept = default;

  /// Counts from the call that it is passed to, on the monotonic clock, which stops in suspend.
  /// A negative one is the same as zero.
  template <class Rep, class Period>
  constexpr Timeout(std::chrono::duration<Rep, Period> duration)
      : Timeout(Kind::relative, detail::Nanoseconds(duration).count()) {}

  template <class Duration>
  constexpr Timeout(std::chrono::time_point<std::chrono::steady_clock, Duration> time)
      : Timeout(Kind::steady, detail::Nanoseconds(time.time_since_epoch()).count()) {}

  /// Follows the wall clock, through suspend and when the clock is set.
  template <class Duration>
  constexpr Timeout(std::chrono::time_point<std::chrono::system_clock, Duration> time)
      : Timeout(Kind::wall, detail::Nanoseconds(time.time_since_epoch()).count()) {}

  static constexpr Timeout never() noexcept { return {}; }

  /// A Win32 FILETIME, in units of 100 ns. A negative one is a duration, a positive one is a time
  /// on the wall clock since 1601, and zero is at once.
  static constexpr Timeout from_filetime(std::int64_t ticks) noexcept {
    constexpr std::int64_t unix_epoch = 116'444'736'000'000'000;
    constexpr std::int64_t most = detail::Nanoseconds::longest / 100;
    if (ticks < -most || (ticks > 0 && ticks - unix_epoch > most)) return never();
    if (ticks <= 0) return {Kind::relative, -ticks * 100};
    return {Kind::wall, ticks < unix_epoch ? 0 : (ticks - unix_epoch) * 100};
  }

  constexpr bool is_never() const noexcept { return kind_ == Kind::never; }
  friend constexpr bool operator==(Timeout, Timeout) = default;

 private:
  friend class detail::Deadline;
  enum class Kind { never, relative, steady, wall };

  constexpr Timeout(Kind kind, std::int64_t nanoseconds) noexcept {
    if (nanoseconds == detail::Nanoseconds::longest) return;
    kind_ = kind;
    nanoseconds_ = nanoseconds < 0 ? 0 : nanoseconds;
  }

  Kind kind_ = Kind::never;
  std::int64_t nanoseconds_ = 0;
};

}  // namespace spool
