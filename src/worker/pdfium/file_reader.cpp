#include "worker/pdfium/file_reader.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "worker/pdfium/failure.hpp"

namespace spool::worker {

FileReader::FileReader(os::Fd file) : file_(std::move(file)) {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0) error_ = errno;
  check();
  size_ = static_cast<std::uint64_t>(status.st_size);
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
  while (!out.empty()) {
    const ssize_t count = ::pread(file_.get(), out.data(), out.size(), static_cast<off_t>(at));
    if (count > 0) {
      out = out.subspan(static_cast<std::size_t>(count));
      at += static_cast<std::uint64_t>(count);
    } else if (count == 0 || errno != EINTR) {
      cut_short_ = cut_short_ || count == 0;
      if (count < 0) error_ = errno;
      return std::fill(out.begin(), out.end(), 0);
    }
  }
}

void FileReader::check() const {
  if (error_ != 0) {
    throw Failure(protocol::Code::io,
                  std::string("cannot read the file: ") + std::strerror(error_));
  }
  if (cut_short_) throw Failure(protocol::Code::io, "the file was cut short while it was open");
}

}  // namespace spool::worker
