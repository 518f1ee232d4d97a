#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "image/buffer.hpp"

namespace spool::image {

/// Writes one zlib stream very quickly, with ISA-L.
class FastDeflater {
 public:
  FastDeflater();
  ~FastDeflater();

  /// Both append to `out` whatever is ready.
  void add(std::span<const std::uint8_t> bytes, Buffer& out);
  /// Ends the stream. The next add() starts another.
  void finish(Buffer& out);

 private:
  void start(Buffer& out);
  void run(Buffer& out);

  struct State;
  std::unique_ptr<State> state_;
  std::uint32_t checksum_ = 1;
};

/// Appends a zlib stream that is about a quarter smaller, and takes a hundred times as long.
void deflate_small(std::span<const std::uint8_t> bytes, Buffer& out);

}  // namespace spool::image
