#pragma once

#include <cstdint>
#include <string_view>

namespace spool::pdf::batch {

/// XXH3, 64 bits. The same on every machine and in every version, so it may be stored.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) noexcept;

}  // namespace spool::pdf::batch
