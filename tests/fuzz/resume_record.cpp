// Any line of a resume file, with its checksum and without.

#include "pdf/batch/resume/resume_record.hpp"

#include <array>
#include <string>

#include "fuzzing.hpp"

using namespace spool::pdf::batch;

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  static const std::string fields =
      "spool1 9f3c 48211 1700000000123456789 0 0 1275 1650 150 - missing_font,xfa";
  static const std::array samples{
      fields, std::string("spool2 9f3c 0 0 12 1700000000123456789 0 0 0 12 - 1 0.5 300 2 3"),
      std::string("spool3 9f3c 0 0 12 1700000000123456789 0 0 0 12 - 1 0.5 300 2 3 4"),
      format_resume_record(parse_resume_fields(fields).value())};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view line(reinterpret_cast<const char*>(data), size);
  for (const auto& record : {parse_resume_record(line), parse_resume_fields(line)}) {
    spool::fuzz::require(!record || parse_resume_record(format_resume_record(*record)) == record,
                         "a record that is read can be written and read again");
  }
  return 0;
}
