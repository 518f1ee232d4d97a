#include "pdf/batch/naming/taken_names.hpp"

#include <algorithm>

#include "pdf/batch/inputs/text.hpp"
#include "pdf/batch/naming/hash.hpp"

namespace spool::pdf::batch {
namespace {

struct NameBit {
  std::uint64_t key = 0;
  std::uint64_t bit = 0;
};

/// Takes the last number in the name for the page's. Where that guess is wrong, names are told
/// apart all the same, and only cost more memory.
NameBit bit_of(std::string_view name) {
  constexpr std::size_t most_digits = 9;
  std::size_t end = name.size();
  while (end > 0 && !is_digit(name[end - 1])) --end;
  std::size_t start = end;
  while (start > 0 && end - start < most_digits && is_digit(name[start - 1])) --start;

  std::uint64_t number = 0;
  for (const char digit : name.substr(start, end - start)) {
    number = number * 10 + static_cast<std::uint64_t>(digit - '0');
  }
  const std::uint64_t block = number / 64 * (most_digits + 1) + (end - start);
  return {hash_of(name.substr(end), hash_of(name.substr(0, start), hash_of({}, block))),
          std::uint64_t{1} << number % 64};
}

}  // namespace

std::optional<std::string> TakenNames::owner_of(std::string_view name) const {
  const NameBit place = bit_of(name);
  for (auto [entry, end] = entries_.equal_range(place.key); entry != end; ++entry) {
    if ((entry->second.numbers & place.bit) == 0) continue;
    const auto file = files_.begin() + static_cast<std::ptrdiff_t>(entry->second.owner);
    return std::string(file, std::find(file, files_.end(), '\0'));
  }
  return std::nullopt;
}

void TakenNames::begin_owner(std::string_view file) {
  owner_ = files_.size();
  files_.insert(files_.end(), file.begin(), file.end());
  files_.push_back('\0');
}

void TakenNames::take(std::string_view name) {
  const NameBit place = bit_of(name);
  for (auto [entry, end] = entries_.equal_range(place.key); entry != end; ++entry) {
    if (entry->second.owner != owner_) continue;
    entry->second.numbers |= place.bit;
    return;
  }
  entries_.emplace(place.key, Entry{place.bit, owner_});
}

}  // namespace spool::pdf::batch
