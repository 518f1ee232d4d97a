#include <spool/pdf/batch.hpp>

#include "base/text.hpp"
#include "pdf/batch/inputs/line_reader.hpp"

namespace spool::pdf {

std::vector<std::string> read_passwords(const std::filesystem::path& file) {
  constexpr std::size_t most_mebibytes = 1;
  batch::LineReader reader(file, batch::LineReader::Separator::line_end, most_mebibytes);
  std::vector<std::string> passwords;
  while (!reader.ended()) {
    if (const auto line = reader.next()) {
      passwords.push_back(*line);
      // Blanks around a password may be part of it or a mistake, and trying both is harmless.
      if (const std::string_view bare = base::trim(*line); bare != *line)
        passwords.emplace_back(bare);
    } else if (!reader.ended()) {
      reader.wait();
    }
  }
  return passwords;
}

}  // namespace spool::pdf
