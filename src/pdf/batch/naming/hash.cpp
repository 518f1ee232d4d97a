#include "pdf/batch/naming/hash.hpp"

// Inlined, so that programs that link spool::pdf need no further library.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace spool::pdf::batch {

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed) noexcept {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace spool::pdf::batch
