#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace spool::fuzz {

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "broken property: %s\n", property);
  std::abort();
}

/// For LLVMFuzzerCustomMutator. Now and then it starts afresh from a valid sample, so that a short
/// run gets deep with no stored corpus to go stale.
template <class Samples>
std::size_t mutate(const Samples& samples, std::uint8_t* data, std::size_t size,
                   std::size_t max_size, unsigned seed) {
  if (seed % 16 == 0) {
    const auto& sample = samples[seed / 16 % samples.size()];
    size = std::min(sample.size(), max_size);
    std::memcpy(data, sample.data(), size);
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

}  // namespace spool::fuzz
