#include "pdf/wire/requests.hpp"

#include <spool/pdf/error.hpp>

#include "os/file.hpp"

namespace spool::pdf::detail {

protocol::Start start_request(const RendererOptions& options) {
  protocol::Start start{.sandbox = options.sandbox,
                        .max_memory = static_cast<std::uint64_t>(options.max_memory)};
  std::size_t size = 0;
  for (const std::filesystem::path& folder : options.font_dirs) {
    size += sizeof(std::uint32_t) +
            start.font_dirs.emplace_back(os::absolute_path(folder).string()).size();
  }
  if (size > protocol::max_packet_size / 2) {
    throw OptionError("font_dir", "the paths must not pass 32 KiB in all");
  }
  return start;
}

std::vector<std::string> passwords_for_one_open(std::span<const std::string> passwords) {
  // Small enough that a worker's unanswered requests never fill its socket.
  constexpr std::size_t max_bytes = 4096;
  // PDF's own limit is 127 bytes, and PDFium spends long on hashing longer ones.
  constexpr std::size_t max_password = 512;
  std::vector<std::string> batch;
  std::size_t size = 0;
  for (const std::string& password : passwords) {
    if (size >= max_bytes) break;
    size += sizeof(std::uint32_t) + batch.emplace_back(password, 0, max_password).size();
  }
  return batch;
}

}  // namespace spool::pdf::detail
