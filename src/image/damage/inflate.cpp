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

bool has_zlib_header(Deflated data) {
  return data.size() > 2 && (data[0] & 0x0FU) == 8 && (data[0] * 256 + data[1]) % 31 == 0;
}

// Some writers flush and never finish. The end of a line may follow.
bool ends_in_flush(Deflated data) {
  constexpr std::array<std::uint8_t, 4> flush{0, 0, 0xFF, 0xFF};
  const Deflated end = data.last(std::min(data.size(), flush.size() + 2));
  return std::search(end.begin(), end.end(), flush.begin(), flush.end()) != end.end();
}

Inflation inflate_in_steps(Deflated data, Buffer& out, bool keep, std::size_t most_bytes) {
  Inflater inflater(data);
  for (std::size_t total = 0;;) {
    const std::size_t made = inflater.read({out.room(Inflater::step), Inflater::step});
    total += made;
    if (total > most_bytes) return Inflation::too_long;
    if (keep) out.resize(out.size() + made);
    if (const auto result = inflater.result()) return *result;
  }
}

}  // namespace

Inflater::Inflater(Deflated data) : state_(std::make_unique<inflate_state>()) {
  if (!has_zlib_header(data)) {
    result_ = Inflation::broken;
  } else if (data.size() > std::numeric_limits<std::uint32_t>::max()) {
    result_ = Inflation::too_long;
  } else {
    data_ = data.subspan(2);
    isal_inflate_init(state_.get());
    state_->next_in = const_cast<std::uint8_t*>(data_.data());
    state_->avail_in = static_cast<std::uint32_t>(data_.size());
  }
}

Inflater::~Inflater() = default;

std::size_t Inflater::read(std::span<std::uint8_t> out) {
  if (result_) return 0;
  state_->next_out = out.data();
  state_->avail_out = static_cast<std::uint32_t>(out.size());
  if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) {
    result_ = Inflation::broken;
    return 0;
  }
  const std::size_t made = out.size() - state_->avail_out;
  sum_ = libdeflate_adler32(sum_, out.data(), made);
  if (state_->block_state == ISAL_BLOCK_FINISH) {
    const auto read_ahead = static_cast<std::size_t>(std::max(state_->read_in_length, 0)) / 8;
    result_ = check_sum(data_.last(std::min(data_.size(), state_->avail_in + read_ahead)), sum_);
  } else if (made < out.size()) {
    result_ = ends_in_flush(data_) ? Inflation::whole : Inflation::broken;
  }
  return made;
}

Inflation inflate(Deflated data, Buffer* out, std::size_t most_bytes) {
  if (!has_zlib_header(data)) return Inflation::broken;
  Buffer discarded;
  Buffer& target = out != nullptr ? *out : discarded;
  constexpr std::size_t largest_at_once = 64U << 10U;  // Above this, ISA-L's start costs little.
  constexpr std::size_t usual_ratio = 24;              // Few streams grow by more.
  if (data.size() <= largest_at_once) {
    const std::size_t room = std::min(most_bytes, usual_ratio * data.size() + 4096);
    if (const auto result = inflate_at_once(data.subspan(2), target, room)) return *result;
  }
  return inflate_in_steps(data, target, out != nullptr, most_bytes);
}

}  // namespace spool::image
