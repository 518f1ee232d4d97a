#include "pdf/wire/requests.hpp"

#include <cstddef>
#include <deque>
#include <string>

#include <spool/pdf/error.hpp>

#include "base/quote.hpp"
#include "os/file.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

// Small enough that a worker's unanswered requests never fill its socket.
constexpr std::size_t max_request_bytes = 4096;

/// Each worker searches all that is below a font folder, and follows links, even in a circle.
void refuse_vast_folder(const std::string& top) {
  constexpr std::size_t most_folders =
      20'000;  // The largest collections of fonts have a few thousand.
  std::deque<std::string> folders{top};
  for (std::size_t next = 0; next < folders.size(); ++next) {
    os::list_folder(folders[next], [&](const os::FolderEntry& entry) {
      using Kind = os::FolderEntry::Kind;
      const std::filesystem::path path = std::filesystem::path(folders[next]) / entry.name;
      const Kind kind = entry.kind();
      if (kind == Kind::folder || (kind == Kind::other && os::is_folder(path))) {
        folders.push_back(path.string());
      }
      return folders.size() <= most_folders;
    });
    if (folders.size() > most_folders) {
      throw OptionError("font_dir", base::in_quotes(top) + " has over " +
                                        std::to_string(most_folders) +
                                        " folders below it; name one that holds only fonts");
    }
  }
}

}  // namespace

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
  for (const std::string& folder : start.font_dirs) refuse_vast_folder(folder);
  return start;
}

std::vector<std::string> passwords_for_one_open(std::span<const std::string> passwords) {
  // PDF's own limit is 127 bytes, and PDFium spends long on hashing longer ones.
  constexpr std::size_t max_password = 512;
  std::vector<std::string> batch;
  std::size_t size = 0;
  for (const std::string& password : passwords) {
    if (size >= max_request_bytes) break;
    size += sizeof(std::uint32_t) + batch.emplace_back(password, 0, max_password).size();
  }
  return batch;
}

protocol::OutgoingPayload payload_for(const Export& wanted) {
  return protocol::make_payload({protocol::encode_details(wanted)}, max_request_bytes);
}

}  // namespace spool::pdf::detail
