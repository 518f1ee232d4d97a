#include "pdf/batch/resume/resume_record.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "pdf/batch/naming/hash.hpp"

namespace spool::pdf::batch {
namespace {

constexpr std::string_view plain_version = "spool1";
constexpr std::string_view version_without_hidden_chars = "spool2";
constexpr std::string_view version_with_facts = "spool3";
constexpr std::string_view absent = "-";
constexpr int hexadecimal = 16;

template <class Number, class... Base>
std::string digits_of(Number number, Base... base) {
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), number, base...).ptr};
}

template <class Number, class... Base>
bool read_digits(std::string_view text, Number& number, Base... base) {
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number, base...);
  return result.ec == std::errc() && result.ptr == end;
}

/// Cuts off what comes before the next separator, and the separator.
std::string_view cut(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

bool read_chars(std::string_view text, std::optional<int>& chars) {
  return text == absent || (read_digits(text, chars.emplace()) && *chars >= 0);
}

bool read_warnings(std::string_view text, std::vector<Warning>& warnings) {
  if (text == absent) return true;
  do {
    const std::optional<Warning> warning = from_string<Warning>(cut(text, ','));
    if (!warning) return false;
    warnings.push_back(*warning);
  } while (!text.empty());
  return true;
}

std::string format_facts(const PageFacts& facts) {
  // A new fact does not compile here, since it needs a new version of the record.
  const auto& [needs_ocr, coverage, dpi, invisible, unmapped, hidden] = facts;
  return digits_of(int{needs_ocr}) + ' ' + digits_of(coverage) + ' ' +
         (dpi ? digits_of(*dpi) : std::string(absent)) + ' ' + digits_of(invisible) + ' ' +
         digits_of(unmapped) + ' ' + digits_of(hidden);
}

bool read_facts(const auto& next, std::string_view version, PageFacts& facts) {
  const std::string_view needs_ocr = next();
  const std::string_view coverage = next();
  const std::string_view dpi = next();
  facts.needs_ocr = needs_ocr == "1";
  return (facts.needs_ocr || needs_ocr == "0") && read_digits(coverage, facts.image_coverage) &&
         facts.image_coverage >= 0 && facts.image_coverage <= 1 &&
         (dpi == absent || (read_digits(dpi, facts.image_dpi.emplace()) &&
                            std::isfinite(*facts.image_dpi) && *facts.image_dpi > 0)) &&
         read_digits(next(), facts.invisible_chars) && facts.invisible_chars >= 0 &&
         read_digits(next(), facts.unmapped_chars) && facts.unmapped_chars >= 0 &&
         (version == version_without_hidden_chars ||
          (read_digits(next(), facts.hidden_chars) && facts.hidden_chars >= 0));
}

}  // namespace

std::string format_resume_record(const ResumeRecord& record) {
  std::string warnings;
  for (const Warning warning : record.warnings) {
    warnings.append(warnings.empty() ? "" : ",").append(to_string(warning));
  }
  std::string line(record.facts ? version_with_facts : plain_version);
  for (const std::string& field :
       {digits_of(record.key, hexadecimal), digits_of(record.output.size),
        digits_of(record.output.modified_ns), digits_of(record.sidecar.size),
        digits_of(record.sidecar.modified_ns), digits_of(record.width), digits_of(record.height),
        digits_of(record.dpi), record.chars ? digits_of(*record.chars) : std::string(absent),
        warnings.empty() ? std::string(absent) : warnings}) {
    line.append(" ").append(field);
  }
  if (record.facts) line.append(" ").append(format_facts(*record.facts));
  return line + ' ' + digits_of(hash_of(line), hexadecimal);
}

std::optional<ResumeRecord> parse_resume_record(std::string_view line) {
  const std::size_t last_space = line.rfind(' ');
  std::uint64_t checksum = 0;
  if (last_space == std::string_view::npos ||
      !read_digits(line.substr(last_space + 1), checksum, hexadecimal) ||
      checksum != hash_of(line.substr(0, last_space))) {
    return std::nullopt;
  }
  return parse_resume_fields(line.substr(0, last_space));
}

std::optional<ResumeRecord> parse_resume_fields(std::string_view fields) {
  const auto next = [&] { return cut(fields, ' '); };
  ResumeRecord record;
  const std::string_view version = next();
  const bool whole =
      (version == plain_version || version == version_without_hidden_chars ||
       version == version_with_facts) &&
      read_digits(next(), record.key, hexadecimal) && read_digits(next(), record.output.size) &&
      read_digits(next(), record.output.modified_ns) && read_digits(next(), record.sidecar.size) &&
      read_digits(next(), record.sidecar.modified_ns) && read_digits(next(), record.width) &&
      read_digits(next(), record.height) && read_digits(next(), record.dpi) &&
      read_chars(next(), record.chars) && read_warnings(next(), record.warnings) &&
      (version == plain_version || read_facts(next, version, record.facts.emplace())) &&
      fields.empty();
  if (!whole || record.width < 0 || record.height < 0 || !std::isfinite(record.dpi) ||
      record.dpi < 0) {
    return std::nullopt;
  }
  return record;
}

}  // namespace spool::pdf::batch
