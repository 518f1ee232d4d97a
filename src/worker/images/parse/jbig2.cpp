#include "worker/images/parse/jbig2.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

#include "base/assert.hpp"
#include "worker/images/parse/jbig2_states.hpp"

namespace spool::worker::images {
namespace {

using namespace std::string_view_literals;
using std::size_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  /// Fewer at the end.
  std::string_view take(size_t size) {
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  uint32_t number(size_t size) {
    uint32_t value = 0;
    for (const char byte : take(size)) value = value << 8U | static_cast<uint8_t>(byte);
    return value;
  }

  /// Takes the next segment if it has this type, is on page 1 and refers to no other.
  std::optional<Fields> segment(uint32_t type) {
    Fields next = *this;
    next.take(4);
    if (rest_.size() < 11 || next.number(1) != type || next.number(1) > 1 || next.number(1) != 1) {
      return std::nullopt;
    }
    const size_t size = next.number(4);
    if (size > next.rest_.size()) return std::nullopt;
    const Fields data(next.take(size));
    *this = next;
    return data;
  }

 private:
  std::string_view rest_;
};

struct Region {
  std::string_view coded;  // It ends with the end marker.
  bool marks_repeated_rows;
};

std::optional<Region> find_region(Fields stream, uint32_t width, uint32_t height) {
  enum Type : uint8_t { lossy = 38, lossless = 39, page_information = 48, end_of_page = 49 };
  std::optional<Fields> page = stream.segment(page_information);
  std::optional<Fields> region = stream.segment(lossy);
  if (!region) region = stream.segment(lossless);
  stream.segment(end_of_page);
  if (!page || !region || !stream.rest().empty() || page->rest().size() != 19) return std::nullopt;

  if (page->number(4) != width || page->number(4) != height) return std::nullopt;
  page->take(8);  // Its resolution.
  // It must start out white, take regions by OR or XOR, and have neither colours nor stripes.
  if ((page->number(1) & 0x8CU) != 0 || page->number(2) != 0) return std::nullopt;

  if (region->number(4) != width || region->number(4) != height || region->number(4) != 0 ||
      region->number(4) != 0) {
    return std::nullopt;
  }
  const uint32_t combination = region->number(1);  // On white, OR, XOR and REPLACE are alike.
  const uint32_t flags = region->number(1);
  constexpr std::string_view usual_template = "\x03\xFF\xFD\xFF\x02\xFE\xFE\xFE";
  if (combination > 4 || combination % 2 != 0 || (flags != 0 && flags != 8) ||
      region->take(8) != usual_template || !region->rest().ends_with("\xFF\xAC"sv)) {
    return std::nullopt;
  }
  return Region{region->rest(), flags != 0};
}

// Annex E of T.88. A context is twice the number of its state, plus its likely bit.
class ArithmeticDecoder {
 public:
  /// The data ends with a marker, which it never passes.
  explicit ArithmeticDecoder(std::string_view data)
      : next_(reinterpret_cast<const uint8_t*>(data.data())), code_((*next_ ^ 0xFFU) << 16U) {
    read_byte();
    code_ <<= 7U;
    bits_left_ -= 7;
  }

  /// It reads two bytes ahead. Decoders differ in how many more they make up.
  bool ran_out() const { return made_up_ > 2; }

  unsigned decode(uint8_t& context) {
    const Jbig2State& state = jbig2_states[context / 2U];
    const unsigned likely = context % 2U;
    range_ -= state.odds;
    bool rare = range_ < state.odds;
    if (code_ >> 16U >= range_) {
      code_ -= range_ << 16U;
      range_ = state.odds;
      rare = !rare;
    } else if (range_ >= half) {
      return likely;
    }
    context =
        static_cast<uint8_t>(rare ? 2U * state.after_rare + (state.swaps ? 1 - likely : likely)
                                  : 2U * state.after_likely + likely);
    for (; range_ < half; range_ <<= 1U, code_ <<= 1U, --bits_left_) {
      if (bits_left_ == 0) read_byte();
    }
    return rare ? 1 - likely : likely;
  }

  /// Takes up to `most` zeros at once: those that change nothing but the range. Returns how many.
  uint32_t skip_zeros(uint8_t context, uint32_t most) {
    const uint32_t least = std::max(half, (code_ >> 16U) + 1);
    if (context % 2 != 0 || range_ < least) return 0;
    const uint32_t odds = jbig2_states[context / 2U].odds;
    const uint32_t count = most * odds <= range_ - least ? most : (range_ - least) / odds;
    range_ -= count * odds;
    return count;
  }

 private:
  static constexpr uint32_t half = 0x8000;

  void read_byte() {
    bits_left_ = 8;
    if (*next_ != 0xFF) {
      code_ += 0xFF00 - (uint32_t{*++next_} << 8U);
    } else if (next_[1] <= 0x8F) {
      code_ += 0xFE00 - (uint32_t{*++next_} << 9U);
      bits_left_ = 7;
    } else {
      ++made_up_;
    }
  }

  const uint8_t* next_;
  uint32_t code_;
  uint32_t range_ = half;
  int bits_left_ = 0;
  size_t made_up_ = 0;
};

// The row's pixel 0 is its bit 8.
constexpr size_t margin = 8;

// 57 bits or more, from the top.
uint64_t bits_at(const uint8_t* row, size_t bit) {
  const uint8_t* b = row + bit / 8;
  return (uint64_t{b[0]} << 56U | uint64_t{b[1]} << 48U | uint64_t{b[2]} << 40U |
          uint64_t{b[3]} << 32U | uint64_t{b[4]} << 24U | uint64_t{b[5]} << 16U |
          uint64_t{b[6]} << 8U | b[7])
         << bit % 8;
}

// A pixel's context is five pixels of the row two above, seven of the row above, and the four
// before it. On paper all are white, and such stretches are skipped.
void decode_row(ArithmeticDecoder& shared, uint8_t* contexts, uint8_t* row, size_t stride,
                size_t width) {
  ArithmeticDecoder decoder = shared;  // A copy can stay in registers while bytes are written.
  unsigned before = 0;
  for (size_t x = 0; x < width;) {
    const uint64_t two_above = bits_at(row - 2 * stride, margin + x - 2);
    const uint64_t above = bits_at(row - stride, margin + x - 3);
    const size_t context = two_above >> 59U << 11U | above >> 57U << 4U | before;
    if (context == 0) {
      // The lone bit keeps the count within what has been read.
      const auto white =
          static_cast<size_t>(std::countl_zero(two_above << 4U | above << 6U | 1U << 15U));
      const uint32_t skipped =
          decoder.skip_zeros(contexts[0], static_cast<uint32_t>(std::min(white, width - x)));
      x += skipped;
      if (skipped != 0) continue;
    }
    const unsigned bit = decoder.decode(contexts[context]);
    row[(margin + x) / 8] |= static_cast<uint8_t>(bit << (7 - x % 8));
    before = (2 * before + bit) % 16;
    ++x;
  }
  shared = decoder;
}

}  // namespace

Jbig2Image::Jbig2Image(size_t width, size_t height)
    : width_(width),
      stride_(1 + (width + 7) / 8 + 8),
      bits_((2 + height) * stride_),
      changes_(width) {}

std::optional<Jbig2Image> Jbig2Image::decode(std::span<const uint8_t> data, int width, int height,
                                             const std::function<void()>& poll) {
  SPOOL_ASSERT(std::min(width, height) > 0 && std::max(width, height) <= 65535);
  const auto columns = static_cast<uint32_t>(width);
  const auto rows = static_cast<uint32_t>(height);
  const std::optional<Region> region =
      find_region(Fields({reinterpret_cast<const char*>(data.data()), data.size()}), columns, rows);
  if (!region) return std::nullopt;

  Jbig2Image image(columns, rows);
  ArithmeticDecoder decoder(region->coded);
  std::vector<uint8_t> contexts(size_t{1} << 16U);
  constexpr size_t context_of_repeats = 0x9B25;
  unsigned repeated = 0;
  for (size_t y = 0; y < rows; ++y) {
    if (y % 32 == 0) poll();
    uint8_t* const row = &image.bits_[(2 + y) * image.stride_];
    if (region->marks_repeated_rows) repeated ^= decoder.decode(contexts[context_of_repeats]);
    if (repeated != 0) {
      std::copy(row - image.stride_, row, row);
    } else {
      decode_row(decoder, contexts.data(), row, image.stride_, columns);
    }
    if (decoder.ran_out()) return std::nullopt;
  }
  return image;
}

std::span<const std::int32_t> Jbig2Image::changes(size_t row) {
  const uint8_t* const bits = &bits_[(2 + row) * stride_];
  constexpr size_t step = 56;
  size_t count = 0;
  for (size_t x = 0; x < width_; x += step) {
    const uint64_t pixels = bits_at(bits, margin + x - 1);
    uint64_t changed = (pixels ^ pixels << 1U) & ~uint64_t{0} << (64 - std::min(step, width_ - x));
    while (changed != 0) {
      const auto offset = static_cast<size_t>(std::countl_zero(changed));
      changes_[count++] = static_cast<std::int32_t>(x + offset);
      changed ^= uint64_t{1} << (63 - offset);
    }
  }
  return {changes_.data(), count};
}

}  // namespace spool::worker::images
