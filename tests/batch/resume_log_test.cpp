#include "pdf/batch/resume_log.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "pdf/batch/hash.hpp"
#include "support/files.hpp"

namespace spool::pdf::batch {
namespace {

ResumeRecord sample_record(std::uint64_t key) {
  return {.key = key,
          .output = {48211, 1'700'000'000'123'456'789},
          .sidecar = {12, -5},
          .width = 1275,
          .height = 1650,
          .dpi = 23.272727272727273,
          .chars = 11,
          .warnings = {Warning::missing_font, Warning::xfa}};
}

class ResumeLogTest : public testing::Test {
 protected:
  void append(const ResumeRecord& record, Shard shard = {}) const {
    ResumeLog(folder / "", shard).append({&record, 1});
  }

  bool finds(const ResumeRecord& record) const {
    ResumeLog log(folder / "", {});
    log.load({});
    return log.find(record.key, record.output, record.sidecar) == record;
  }

  test::ScratchDir folder;
};

// Folders that older versions wrote must stay readable.
TEST(ResumeRecord, IsWrittenAsDocumented) {
  EXPECT_EQ(hash_of(""), 0x2D06800538D394C2U);
  EXPECT_THAT(format_resume_record(sample_record(0x9f3c)),
              testing::MatchesRegex("spool1 9f3c 48211 1700000000123456789 12 -5 1275 1650 "
                                    "23.272727272727273 11 missing_font,xfa [0-9a-f]+"));
}

TEST(ResumeRecord, IsReadBackAsItWas) {
  for (const ResumeRecord& record : {ResumeRecord{}, sample_record(~std::uint64_t{0})}) {
    EXPECT_EQ(parse_resume_record(format_resume_record(record)), record);
  }
}

TEST(ResumeRecord, IsRefusedIfCutShortOrChangedAnywhere) {
  const std::string line = format_resume_record(sample_record(1));
  for (std::size_t at = 0; at < line.size(); ++at) {
    std::string changed = line;
    changed[at] = line[at] == '1' ? '2' : '1';
    EXPECT_FALSE(parse_resume_record(changed)) << changed;
    EXPECT_FALSE(parse_resume_record(line.substr(0, at))) << at;
  }
}

TEST(ResumeRecord, IsRefusedIfOfAnotherVersionOrAbsurd) {
  EXPECT_TRUE(parse_resume_fields("spool1 1 1 1 0 0 1 1 1 - -"));
  for (const char* fields : {"spool2 1 1 1 0 0 1 1 1 - -", "spool1 1 1 1 0 0 -1 1 1 - -",
                             "spool1 1 1 1 0 0 1 1 nan - -", "spool1 1 1 1 0 0 1 1 1 -3 -",
                             "spool1 1 1 1 0 0 1 1 1 - new", "spool1 1 1 1 0 0 1 1 1 - - more"}) {
    EXPECT_FALSE(parse_resume_fields(fields)) << fields;
  }
}

TEST_F(ResumeLogTest, FindsARecordOnlyWithTheStampsInIt) {
  ResumeRecord record = sample_record(1);
  append(record);
  EXPECT_TRUE(finds(record));
  EXPECT_FALSE(finds(sample_record(2)));
  ++record.output.modified_ns;
  EXPECT_FALSE(finds(record));
  append(record);
  EXPECT_TRUE(finds(record));
  EXPECT_TRUE(finds(sample_record(1)));
}

TEST_F(ResumeLogTest, FindsTheRecordsOfEveryShard) {
  append(sample_record(1), {0, 2});
  append(sample_record(2), {1, 2});
  EXPECT_THAT(test::list_files(folder.path()),
              testing::ElementsAre(".spool-resume.0-of-2", ".spool-resume.1-of-2"));
  EXPECT_TRUE(finds(sample_record(1)));
  EXPECT_TRUE(finds(sample_record(2)));
}

TEST_F(ResumeLogTest, ATornRecordOrJunkCostsOnlyItself) {
  const std::string first = format_resume_record(sample_record(1)) + '\n';
  const std::string torn = format_resume_record(sample_record(2)).substr(0, 40);
  folder.write(".spool-resume", std::string(5000, '\0') + "\n\njunk\n" + first + torn);
  append(sample_record(3));
  EXPECT_TRUE(finds(sample_record(1)));
  EXPECT_FALSE(finds(sample_record(2)));
  EXPECT_TRUE(finds(sample_record(3)));
}

TEST_F(ResumeLogTest, NeverWritesThroughALinkThatHasItsName) {
  const auto other = folder.write("other", "kept");
  std::filesystem::create_symlink(other, folder / ".spool-resume");
  append(sample_record(1));
  EXPECT_EQ(test::read_file(other), "kept");
  EXPECT_TRUE(finds(sample_record(1)));
}

}  // namespace
}  // namespace spool::pdf::batch
