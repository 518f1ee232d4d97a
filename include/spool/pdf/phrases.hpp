#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <vector>

namespace spool::pdf {

/// What to search for, in UTF-8: `{.find = "total"}` or `{.find = {"total", "amount due"}}`.
///
/// It holds its text in place, since a request must have no destructor; see
/// detail/not_in_await.hpp.
class Phrases {
 public:
  /// In bytes, with one more for each phrase.
  static constexpr std::size_t capacity = 2048;

  Phrases() noexcept = default;
  /// These throw as add() does.
  template <class Text>
  requires std::is_convertible_v<const Text&, std::string_view> Phrases(const Text& phrase) {
    add(phrase);
  }
  Phrases(std::initializer_list<std::string_view> phrases) {
    for (const std::string_view phrase : phrases) add(phrase);
  }

  /// Throws OptionError if it is blank or not UTF-8, or if there is no room for it.
  void add(std::string_view phrase);
  bool empty() const noexcept { return text_[0] == '\0'; }
  /// They refer to this object.
  std::vector<std::string_view> list() const {
    std::vector<std::string_view> all;
    for (const char* at = text_.data(); *at != '\0'; at += all.back().size() + 1) {
      all.emplace_back(at);
    }
    return all;
  }
  /// False, and nothing is added, where add() would throw.
  bool try_add(std::string_view phrase) noexcept;

  friend bool operator==(const Phrases&, const Phrases&) = default;

 private:
  std::array<char, capacity + 1> text_{};  // Each ends in a NUL, and the rest is all NULs.
};

}  // namespace spool::pdf
