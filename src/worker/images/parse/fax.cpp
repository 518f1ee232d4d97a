#include "worker/images/parse/fax.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "base/assert.hpp"

namespace spool::worker::images {
namespace {

// The codes of ITU-T T.4 for runs of 0 to 63, and then of the multiples of 64.
constexpr std::string_view white_codes =
    "00110101 000111 0111 1000 1011 1100 1110 1111 10011 10100 00111 01000 001000 000011 110100 "
    "110101 101010 101011 0100111 0001100 0001000 0010111 0000011 0000100 0101000 0101011 0010011 "
    "0100100 0011000 00000010 00000011 00011010 00011011 00010010 00010011 00010100 00010101 "
    "00010110 00010111 00101000 00101001 00101010 00101011 00101100 00101101 00000100 00000101 "
    "00001010 00001011 01010010 01010011 01010100 01010101 00100100 00100101 01011000 01011001 "
    "01011010 01011011 01001010 01001011 00110010 00110011 00110100 11011 10010 010111 0110111 "
    "00110110 00110111 01100100 01100101 01101000 01100111 011001100 011001101 011010010 "
    "011010011 011010100 011010101 011010110 011010111 011011000 011011001 011011010 011011011 "
    "010011000 010011001 010011010 011000 010011011 ";
constexpr std::string_view black_codes =
    "0000110111 010 11 10 011 0011 0010 00011 000101 000100 0000100 0000101 0000111 00000100 "
    "00000111 000011000 0000010111 0000011000 0000001000 00001100111 00001101000 00001101100 "
    "00000110111 00000101000 00000010111 00000011000 000011001010 000011001011 000011001100 "
    "000011001101 000001101000 000001101001 000001101010 000001101011 000011010010 000011010011 "
    "000011010100 000011010101 000011010110 000011010111 000001101100 000001101101 000011011010 "
    "000011011011 000001010100 000001010101 000001010110 000001010111 000001100100 000001100101 "
    "000001010010 000001010011 000000100100 000000110111 000000111000 000000100111 000000101000 "
    "000001011000 000001011001 000000101011 000000101100 000001011010 000001100110 000001100111 "
    "0000001111 000011001000 000011001001 000001011011 000000110011 000000110100 000000110101 "
    "0000001101100 0000001101101 0000001001010 0000001001011 0000001001100 0000001001101 "
    "0000001110010 0000001110011 0000001110100 0000001110101 0000001110110 0000001110111 "
    "0000001010010 0000001010011 0000001010100 0000001010101 0000001011010 0000001011011 "
    "0000001100100 0000001100101 ";
constexpr std::string_view long_codes =
    "00000001000 00000001100 00000001101 000000010010 000000010011 000000010100 000000010101 "
    "000000010110 000000010111 000000011100 000000011101 000000011110 000000011111 ";

// For any 13 bits: 16 times the run whose code they start with, plus the code's length. Or 0.
using RunTable = std::array<std::uint16_t, 1U << 13U>;

RunTable table_for(std::string_view own_codes) {
  RunTable table{};
  unsigned run = 0;
  unsigned code = 0;
  unsigned length = 0;
  for (const std::string_view codes : {own_codes, long_codes}) {
    for (const char digit : codes) {
      if (digit != ' ') {
        code = 2 * code + (digit == '1' ? 1 : 0);
        ++length;
        continue;
      }
      std::fill_n(&table[code << (13 - length)], 1U << (13 - length),
                  static_cast<std::uint16_t>(16 * run + length));
      run += run < 64 ? 1 : 64;
      code = length = 0;
    }
  }
  return table;
}

struct Mode {
  enum Kind : std::uint8_t { faulty, vertical, horizontal, pass };
  Kind kind = faulty;
  std::uint8_t length = 0;
  std::int16_t shift = 0;
};

// By the next 7 bits.
constexpr auto modes = [] {
  std::array<Mode, 128> table{};
  const auto add = [&](unsigned code, Mode mode) {
    std::fill_n(&table[code << (7U - mode.length)], 1U << (7U - mode.length), mode);
  };
  add(1, {Mode::vertical, 1, 0});
  add(1, {Mode::horizontal, 3});
  add(1, {Mode::pass, 4});
  add(3, {Mode::vertical, 3, 1});
  add(2, {Mode::vertical, 3, -1});
  add(3, {Mode::vertical, 6, 2});
  add(2, {Mode::vertical, 6, -2});
  add(3, {Mode::vertical, 7, 3});
  add(2, {Mode::vertical, 7, -3});
  return table;
}();

}  // namespace

FaxDecoder::FaxDecoder(std::span<const std::uint8_t> data, const Parameters& parameters)
    : data_(data),
      columns_(parameters.columns),
      parameters_(parameters),
      above_(static_cast<std::size_t>(columns_) + 3, columns_),
      row_(above_) {
  SPOOL_ASSERT(columns_ > 0 && columns_ <= 65535);
}

// The next 25 bits or more, from the top. Zeros follow the data.
std::uint32_t FaxDecoder::peek() const noexcept {
  const std::size_t at = position_ / 8;
  std::uint32_t bits = 0;
  if (at + 4 <= data_.size()) {
    const std::uint8_t* bytes = &data_[at];
    bits = std::uint32_t{bytes[0]} << 24U | std::uint32_t{bytes[1]} << 16U |
           std::uint32_t{bytes[2]} << 8U | bytes[3];
  } else {
    for (std::size_t i = at; i < at + 4; ++i)
      bits = bits << 8U | (i < data_.size() ? data_[i] : 0U);
  }
  return bits << position_ % 8;
}

int FaxDecoder::read_run(bool black) noexcept {
  static const std::array tables{table_for(white_codes), table_for(black_codes)};
  for (int total = 0; total <= columns_;) {
    const int entry = tables[black ? 1 : 0][peek() >> 19U];
    if (entry == 0) break;
    position_ += static_cast<std::size_t>(entry % 16);
    total += entry / 16;
    if (entry / 16 < 64) return total;
  }
  return -1;
}

// That is eleven zeros or more, and a one.
void FaxDecoder::skip_end_of_line() noexcept {
  if (std::countl_zero(peek()) < 11) return;
  while (peek() >> 31U == 0 && position_ < 8 * data_.size()) ++position_;
  ++position_;
}

std::optional<std::size_t> FaxDecoder::read_runs() noexcept {
  std::size_t count = 0;
  for (int column = 0;;) {
    const int run = read_run(count % 2 != 0);
    column += run;
    if (run < 0 || column > columns_ || (run == 0 && count > 0)) return std::nullopt;
    if (column == columns_) return count;
    row_[count++] = column;
  }
}

std::optional<std::size_t> FaxDecoder::read_differences() noexcept {
  std::size_t count = 0;  // Odd while the colour is black.
  int column = -1;
  const auto change_at = [&](int next) {
    if (next <= column || next > columns_) return false;
    if (next < columns_) row_[count++] = next;
    column = next;
    return true;
  };
  // The first change above that lies to the right, and is to the other colour.
  std::size_t guide = 0;
  while (column < columns_) {
    const Mode mode = modes[peek() >> 25U];
    position_ += mode.length;
    while (above_[guide] <= column) guide += 2;
    if (mode.kind == Mode::vertical) {
      if (!change_at(above_[guide] + mode.shift)) return std::nullopt;
      guide = guide == 0 ? 1 : guide - 1;
    } else if (mode.kind == Mode::horizontal) {
      const bool black = count % 2 != 0;
      const int first = read_run(black);
      const int second = read_run(!black);
      if (first < 0 || second < 0 || !change_at(std::max(column, 0) + first)) return std::nullopt;
      if (column == columns_ ? second != 0 : !change_at(column + second)) return std::nullopt;
    } else {
      if (mode.kind == Mode::faulty || above_[guide] == columns_) return std::nullopt;
      column = above_[guide + 1];
      if (column == columns_) return std::nullopt;
    }
  }
  return count;
}

// Between rows it takes PDFium's steps, in PDFium's order.
bool FaxDecoder::next_row() {
  if (parameters_.end_of_line && position_ > 0) skip_end_of_line();
  if (parameters_.byte_aligned && position_ % 8 != 0) {
    // Once a row is not aligned, no later one counts as such.
    parameters_.byte_aligned = peek() >> (24 + position_ % 8) == 0;
    if (parameters_.byte_aligned) position_ += 8 - position_ % 8;
  }
  skip_end_of_line();
  bool by_runs = parameters_.k == 0;
  if (parameters_.k > 0) {
    by_runs = peek() >> 31U != 0;
    ++position_;
  }
  const std::optional<std::size_t> count = by_runs ? read_runs() : read_differences();
  if (!count) return false;
  std::fill_n(&row_[*count], 3, columns_);
  row_.swap(above_);
  count_ = *count;
  return position_ <= 8 * data_.size();
}

}  // namespace spool::worker::images
