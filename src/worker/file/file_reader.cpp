#include "worker/file/file_reader.hpp"

#include <algorithm>
#include <cstring>

#include "os/input_file.hpp"
#include "worker/file/failure.hpp"

namespace spool::worker {

FileReader::FileReader(os::Fd file) : file_(std::move(file)) {
  try {
    size_ = os::stamp_of(file_.get()).size;
  } catch (const std::system_error& error) {
    error_ = error.code();
  }
  check();
  extents_.push_back({size_, {0, size_}});
}

void FileReader::locate(Piece part, const auto& visit) const {
  auto extent = std::ranges::upper_bound(extents_, part.start, {}, &Extent::end);
  for (; part.size > 0 && extent != extents_.end(); ++extent) {
    const std::uint64_t left = extent->end - part.start;
    const std::uint64_t count = std::min(part.size, left);
    visit(Piece{extent->source.start + extent->source.size - left, count});
    part = {part.start + count, part.size - count};
  }
}

void FileReader::narrow(std::span<const Piece> pieces) {
  std::vector<Extent> extents;
  size_ = 0;
  for (const Piece piece : pieces) {
    locate(piece, [&](Piece source) { extents.push_back({size_ += source.size, source}); });
  }
  extents_ = std::move(extents);
  for (Block& block : blocks_) block.number = UINT64_MAX;
}

void FileReader::read(std::uint64_t at, std::span<std::uint8_t> out) noexcept {
  if (out.size() >= block_size || at + out.size() > size_) return read_through(at, out);
  while (!out.empty()) {
    const std::uint64_t number = at / block_size;
    const std::uint64_t start = number * block_size;
    Block& block = blocks_[number % blocks_.size()];
    if (block.number != number) {
      read_through(start, std::span(block.bytes).first(std::min(block_size, size_ - start)));
      block.number = number;
    }
    const std::size_t count = std::min(out.size(), start + block_size - at);
    std::memcpy(out.data(), &block.bytes[at - start], count);
    out = out.subspan(count);
    at += count;
  }
}

void FileReader::read_through(std::uint64_t at, std::span<std::uint8_t> out) noexcept {
  std::size_t filled = 0;
  try {
    locate({at, out.size()}, [&](Piece source) {
      filled += os::read_at(file_.get(), source.start,
                            std::as_writable_bytes(out.subspan(filled, source.size)));
    });
    if (filled < out.size()) cut_short_ = true;
  } catch (const std::system_error& error) {
    error_ = error.code();
  }
  std::ranges::fill(out.subspan(filled), 0);
}

void FileReader::check() const {
  if (error_) throw Failure(protocol::Code::io, "cannot read the file: " + error_.message());
  if (cut_short_) throw Failure(protocol::Code::io, "the file was cut short while it was open");
}

}  // namespace spool::worker
