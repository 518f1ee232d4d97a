#pragma once

// One line of a resume file. docs/internals/resume-format.md describes it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spool/pdf/parts.hpp>
#include <spool/pdf/warning.hpp>

#include "os/file.hpp"

namespace spool::pdf::batch {

/// Says that a page was written, what its files looked like then, and what was reported of it.
struct ResumeRecord {
  /// A hash of the input, the options, the page and its output name.
  std::uint64_t key = 0;
  os::SizeAndTime output{};
  /// Of the text file beside an image; all zero if there is none.
  os::SizeAndTime sidecar{};
  int width = 0;
  int height = 0;
  double dpi = 0;
  std::optional<int> chars{};
  std::vector<Warning> warnings{};
  /// A record with facts has the version spool3, and one without has spool1.
  std::optional<PageFacts> facts{};

  bool operator==(const ResumeRecord&) const = default;
};

/// No record is longer, with its line end.
inline constexpr std::size_t longest_resume_record = 512;

/// Without a line end.
std::string format_resume_record(const ResumeRecord& record);

/// Takes any bytes. Nothing if they are not a whole and unchanged record of a known version.
std::optional<ResumeRecord> parse_resume_record(std::string_view line);

/// The same, but for the checksum at the end, which a fuzzer would never get past.
std::optional<ResumeRecord> parse_resume_fields(std::string_view fields);

}  // namespace spool::pdf::batch
