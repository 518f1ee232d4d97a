#include "image/deflater.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <new>
#include <stdexcept>

namespace spool::image {

struct FastDeflater::State {
  isal_zstream stream;
  alignas(64) std::uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

FastDeflater::FastDeflater() : state_(std::make_unique_for_overwrite<State>()) {
  isal_zstream& stream = state_->stream;
  isal_deflate_init(&stream);
  stream.level = 2;
  stream.level_buf = state_->tables;
  stream.level_buf_size = sizeof state_->tables;
}

FastDeflater::~FastDeflater() = default;

void FastDeflater::add(std::span<const std::uint8_t> bytes, Buffer& out) {
  if (bytes.empty()) return;
  start(out);
  checksum_ = libdeflate_adler32(checksum_, bytes.data(), bytes.size());
  isal_zstream& stream = state_->stream;
  stream.next_in = const_cast<std::uint8_t*>(bytes.data());
  auto size = static_cast<std::uint32_t>(bytes.size());
  // ISA-L's main loop hashes the state's address when it starts a stream, so that now and then the
  // same input gives other bytes. A short first block avoids that loop.
  if (constexpr std::uint32_t first_block = 16; stream.total_in == 0 && size > first_block) {
    stream.avail_in = first_block;
    stream.flush = SYNC_FLUSH;
    run(out);
    stream.flush = NO_FLUSH;
    size -= first_block;
  }
  stream.avail_in = size;
  while (stream.avail_in > 0) run(out);
}

void FastDeflater::finish(Buffer& out) {
  start(out);
  isal_zstream& stream = state_->stream;
  stream.end_of_stream = 1;
  while (stream.internal_state.state != ZSTATE_END) run(out);
  isal_deflate_reset(&stream);
  stream.end_of_stream = 0;
  out.append_big_endian(checksum_);
}

// ISA-L could write the header and the checksum too, but libdeflate sums six times as fast.
void FastDeflater::start(Buffer& out) {
  if (state_->stream.total_in > 0) return;
  constexpr std::uint8_t header[] = {0x78, 0x5E};  // A window of 32 KB, and a fast level.
  out.append(header, sizeof header);
  checksum_ = 1;
}

void FastDeflater::run(Buffer& out) {
  constexpr std::uint32_t room = 512 * 1024;
  isal_zstream& stream = state_->stream;
  stream.next_out = out.room(room);
  stream.avail_out = room;
  if (isal_deflate(&stream) != COMP_OK) throw std::runtime_error("ISA-L failed to compress");
  out.resize(out.size() + room - stream.avail_out);
}

void deflate_small(std::span<const std::uint8_t> bytes, Buffer& out) {
  constexpr int level = 10;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t bound = libdeflate_zlib_compress_bound(compressor.get(), bytes.size());
  const std::size_t size = libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                                    out.room(bound), bound);
  out.resize(out.size() + size);
}

}  // namespace spool::image
