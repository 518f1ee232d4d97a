#include "worker/layout/page/spellings.hpp"

#include <algorithm>
#include <cstddef>

#include "worker/layout/unicode.hpp"

namespace spool::worker::layout {
namespace {

// Those of FNV-1a.
constexpr std::uint64_t hash_basis = 0xCBF29CE484222325;
constexpr std::uint64_t hash_prime = 0x100000001B3;

// In letters. Shorter words meet by chance, as "in to" and "may be" do.
constexpr std::size_t shortest_open_half = 4;

std::uint64_t hash_on(std::uint64_t hash, std::u32string_view text) {
  for (const char32_t c : text) hash = (hash ^ lower_case(c)) * hash_prime;
  return hash;
}

std::u32string_view singular(std::u32string_view word) {
  return word.size() > 1 && lower_case(word.back()) == U's' ? word.substr(0, word.size() - 1)
                                                            : word;
}

}  // namespace

void Spellings::add(std::u32string_view text) {
  std::u32string_view between = U" ";
  for (std::size_t from = 0, to = 0; from < text.size(); from = to) {
    while (to < text.size() && is_part_of_word(text[to])) ++to;
    if (to == from) {
      const char32_t c = text[to++];
      const bool joins = is_hyphen(c) && from > 0 && is_part_of_word(text[from - 1]) &&
                         to < text.size() && is_part_of_word(text[to]);
      between = joins ? U"-" : U" ";
      if (!joins && kind_of(c) != Kind::space) previous_ = 0;
      continue;
    }
    const std::u32string_view word = text.substr(from, to - from);
    hashes_.push_back(hash_on(hash_basis, singular(word)));
    if (previous_ != 0) hashes_.push_back(hash_on(hash_on(previous_, between), singular(word)));
    previous_ = hash_on(hash_basis, word);
  }
}

void Spellings::finish() { std::ranges::sort(hashes_); }

bool Spellings::has_word(std::u32string_view letters) const {
  return std::ranges::binary_search(hashes_, hash_on(hash_basis, singular(letters)));
}

Spellings::Compound Spellings::compound_of(std::u32string_view left,
                                           std::u32string_view right) const {
  const auto count_with = [&](std::u32string_view between) {
    const std::uint64_t hash =
        hash_on(hash_on(hash_on(hash_basis, left), between), singular(right));
    const auto [first, last] = std::equal_range(hashes_.begin(), hashes_.end(), hash);
    return static_cast<std::size_t>(last - first);
  };
  const std::size_t solid = count_with(U"");
  if (count_with(U"-") > solid) return Compound::hyphenated;
  if (solid > 0) return Compound::solid;
  // Who writes "in mixed mode" also writes "a mixed-mode system".
  const bool open =
      std::min(left.size(), right.size()) >= shortest_open_half && count_with(U" ") > 0;
  return open ? Compound::hyphenated : Compound::unknown;
}

}  // namespace spool::worker::layout
