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
}

void FileReader::read(std::uint64_t at, std::span<std::uint8_t> out) noexcept {
  bytes_read_ += out.size();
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
    filled = os::read_at(file_.get(), at, std::as_writable_bytes(out));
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
