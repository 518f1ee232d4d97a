#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <system_error>
#include <vector>

#include "os/fd.hpp"

namespace spool::worker {

/// Reads a file at any offset, and gathers a parser's many small reads into a few large ones.
/// It never moves the file's position, nor maps it: a mapping faults if the file shrinks.
class FileReader {
 public:
  struct Piece {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
  };

  /// Throws Failure.
  explicit FileReader(os::Fd file);

  std::uint64_t size() const noexcept { return size_; }
  /// From now on the file is just these pieces of what it was, none of them empty.
  void narrow(std::span<const Piece> pieces);

  /// PDFium aborts when a read fails, so this gives zeros instead, and check() tells afterwards.
  void read(std::uint64_t at, std::span<std::uint8_t> out) noexcept;
  /// Throws Failure if any read has failed.
  void check() const;

 private:
  static constexpr std::size_t block_size = 8192;
  struct Block {
    std::uint64_t number = UINT64_MAX;
    std::array<std::uint8_t, block_size> bytes;
  };

  struct Extent {
    std::uint64_t end = 0;  // In the narrowed file.
    Piece source{};         // In the real one.
  };

  /// Calls `visit` with each Piece of the real file that this part lies in.
  void locate(Piece part, const auto& visit) const;
  void read_through(std::uint64_t at, std::span<std::uint8_t> out) noexcept;

  os::Fd file_;
  std::uint64_t size_ = 0;
  std::vector<Extent> extents_;
  std::error_code error_;
  bool cut_short_ = false;
  std::array<Block, 8> blocks_;  // Block n lives in slot n % 8.
};

}  // namespace spool::worker
