#include "image/damage/inflate.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <new>
#include <optional>

namespace spool::image {
namespace {

using Deflated = std::span<const std::uint8_t>;

Inflation check_sum(Deflated rest, std::uint32_t sum) {
  if (rest.size() < 4) return Inflation::whole;
  std::uint32_t stated = 0;
  for (const std::uint8_t byte : rest.first(4)) stated = stated << 8U | byte;
  return stated == sum ? Inflation::whole : Inflation::wrong_checksum;
}

// libdeflate starts much sooner than ISA-L, but needs room for all, and tells no more than "no".
std::optional<Inflation> inflate_at_once(Deflated data, Buffer& out, std::size_t room) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  std::uint8_t* const start = out.room(room);
  std::size_t used = 0;
  std::size_t made = 0;
  if (libdeflate_deflate_decompress_ex(inflater.get(), data.data(), data.size(), start, room, &used,
                                       &made) != LIBDEFLATE_SUCCESS) {
    return std::nullopt;
  }
  out.resize(out.size() + made);
  return check_sum(data.subspan(used), libdeflate_adler32(1, start, made));
}

Inflation inflate_in_steps(Deflated data, Buffer& out, bool keep, std::size_t most_bytes) {
  constexpr std::uint32_t step = 256U << 10U;
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->next_in = const_cast<std::uint8_t*>(data.data());
  state->avail_in = static_cast<std::uint32_t>(data.size());
  std::uint32_t sum = 1;
  std::size_t total = 0;
  do {
    std::uint8_t* const start = out.room(step);
    state->next_out = start;
    state->avail_out = step;
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return Inflation::broken;
    const std::size_t made = step - state->avail_out;
    total += made;
    if (total > most_bytes) return Inflation::too_long;
    sum = libdeflate_adler32(sum, start, made);
    if (keep) out.resize(out.size() + made);
  } while (state->block_state != ISAL_BLOCK_FINISH && state->avail_out == 0);
  if (state->block_state == ISAL_BLOCK_FINISH) {
    const auto read_ahead = static_cast<std::size_t>(std::max(state->read_in_length, 0)) / 8;
    return check_sum(data.last(std::min(data.size(), state->avail_in + read_ahead)), sum);
  }
  // Some writers flush and never finish. The end of a line may follow.
  constexpr std::array<std::uint8_t, 4> flush{0, 0, 0xFF, 0xFF};
  const Deflated end = data.last(std::min(data.size(), flush.size() + 2));
  return std::search(end.begin(), end.end(), flush.begin(), flush.end()) == end.end()
             ? Inflation::broken
             : Inflation::whole;
}

}  // namespace

Inflation inflate(Deflated data, Buffer* out, std::size_t most_bytes) {
  if (data.size() <= 2 || (data[0] & 0x0FU) != 8 || (data[0] * 256 + data[1]) % 31 != 0) {
    return Inflation::broken;
  }
  if (data.size() > std::numeric_limits<std::uint32_t>::max()) return Inflation::too_long;
  data = data.subspan(2);
  Buffer discarded;
  Buffer& target = out != nullptr ? *out : discarded;
  constexpr std::size_t largest_at_once = 64U << 10U;  // Above this, ISA-L's start costs little.
  constexpr std::size_t usual_ratio = 24;              // Few streams grow by more.
  if (data.size() <= largest_at_once) {
    const std::size_t room = std::min(most_bytes, usual_ratio * data.size() + 4096);
    if (const auto result = inflate_at_once(data, target, room)) return *result;
  }
  return inflate_in_steps(data, target, out != nullptr, most_bytes);
}

}  // namespace spool::image
