#include "pdf/batch/resume/resume_log.hpp"

#include <gmock/gmock.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "pdf/batch/naming/hash.hpp"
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
    ResumeLog((folder / "").string(), shard).append({&record, 1});
  }

  bool finds(const ResumeRecord& record) const {
    ResumeLog log((folder / "").string(), {});

    return log.find(record.key, record.output, record.sidecar) == record;
  }

  test::ScratchDir folder;
};

// Folders that older versions wrote must stay readable.
TEST(ResumeRecord, IsWrittenAsDocumented) {
  EXPECT_EQ(hash_of(""), 0x2D06800538D394C2U);
  EXPECT_THAT(format_resume_record(sample_record(0x9f3c)),
              testing::MatchesRegex("spool1 9f3c 48211 1700000000123456789 12 -5 1275 1650 "
                                    "23.272727272727273 11 missing_font,xfa \\w+"));
}

TEST(ResumeRecord, IsReadBackAsItWas) {
  for (const ResumeRecord& record : {ResumeRecord{}, sample_record(~std::uint64_t{0})}) {
    EXPECT_EQ(parse_resume_record(format_resume_record(record)), record);
  }
}

TEST(ResumeRecord, OfEveryVersionIsReadWhole) {
  const std::string common = " 9f3c 48211 1700000000123456789 12 -5 1275 1650 150 11 xfa";
  ResumeRecord wanted = sample_record(0x9f3c);
  wanted.dpi = 150;
  wanted.warnings = {Warning::xfa};
  EXPECT_EQ(parse_resume_fields("spool1" + common), wanted);
  wanted.facts = PageFacts{true, 0.5, 300, 2, 3, 0};
  EXPECT_EQ(parse_resume_fields("spool2" + common + " 1 0.5 300 2 3"), wanted);
  wanted.facts->hidden_chars = 4;
  EXPECT_EQ(parse_resume_fields("spool3" + common + " 1 0.5 300 2 3 4"), wanted);
  EXPECT_EQ(parse_resume_record(format_resume_record(wanted)), wanted);

  EXPECT_FALSE(parse_resume_fields("spool2" + common + " 1 0.5 300 2 3 4"));
  EXPECT_FALSE(parse_resume_fields("spool3" + common + " 1 0.5 300 2 3"));
  EXPECT_FALSE(parse_resume_fields("spool3" + common + " 1 0.5 300 2 3 -4"));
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

TEST(ResumeRecord, HoldsEveryWarningAtOnce) {
  ResumeRecord record = sample_record(~std::uint64_t{0});
  record.warnings.clear();
  for (int value = 0; to_string(static_cast<Warning>(value)) != "unknown"; ++value) {
    record.warnings.push_back(static_cast<Warning>(value));
  }
  EXPECT_GE(record.warnings.size(), 3U);
  EXPECT_LT(format_resume_record(record).size(), longest_resume_record - 64);
  EXPECT_EQ(parse_resume_record(format_resume_record(record)), record);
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

#ifndef _WIN32  // Wine makes no symbolic links.
TEST_F(ResumeLogTest, NeverWritesThroughALinkThatHasItsName) {
  const auto other = folder.write("other", "kept");
  std::filesystem::create_symlink(other, folder / ".spool-resume");
  append(sample_record(1));
  EXPECT_EQ(test::read_file(other), "kept");
  EXPECT_TRUE(finds(sample_record(1)));
}
#endif

/// Enough records for an index, in the files of two shards.
class LargeResumeLog : public ResumeLogTest {
 protected:
  static constexpr int count = 4000;

  LargeResumeLog() {
    append_range(0, count / 2, {0, 2});
    append_range(count / 2, count, {1, 2});
    EXPECT_TRUE(finds(numbered(0)));
    EXPECT_TRUE(exists(index));
  }

  static ResumeRecord numbered(int number) {
    return sample_record(hash_of(std::to_string(number)));
  }

  void append_range(int first, int end, Shard shard) const {
    std::vector<ResumeRecord> records;
    for (int number = first; number < end; ++number) records.push_back(numbered(number));
    ResumeLog((folder / "").string(), shard).append(records);
  }

  /// How many of the first `end` records one run finds.
  int found_of(int end) const {
    ResumeLog log((folder / "").string(), {});
    int found = 0;
    for (int number = 0; number < end; ++number) {
      const ResumeRecord record = numbered(number);
      if (log.find(record.key, record.output, record.sidecar) == record) ++found;
    }
    return found;
  }

  /// How many bytes it takes a new run to look for a record.
  std::int64_t bytes_to_find(int number, bool expected) const {
    const auto read_so_far = [] {
      std::string name;
      std::int64_t bytes = -1;
      std::ifstream("/proc/thread-self/io") >> name >> bytes;
      return bytes;
    };
    const std::int64_t before = read_so_far();
    EXPECT_EQ(finds(numbered(number)), expected);
    return read_so_far() - before;
  }

  std::filesystem::path index = folder / ".spool-resume.index";
};

TEST_F(LargeResumeLog, ACallReadsLittleOfIt) {
  if (os::has_handles || !std::filesystem::exists("/proc/thread-self/io")) {
    GTEST_SKIP() << "no I/O accounting";
  }
  const auto little = testing::AllOf(testing::Gt(0), testing::Lt(16 * 1024));
  EXPECT_THAT(bytes_to_find(count - 1, true), little);
  EXPECT_THAT(bytes_to_find(count, false), little);
  append_range(count, 2 * count, {0, 2});
  EXPECT_GT(bytes_to_find(count, true), 256 * 1024);
  EXPECT_THAT(bytes_to_find(count + 1, true), little);
}

TEST_F(LargeResumeLog, RecordsAndFilesAddedAfterTheIndexAreFound) {
  append_range(count, count + 10, {1, 2});
  append_range(count + 10, count + 20, {2, 3});
  append_range(count + 20, count + 30, {});
  EXPECT_EQ(found_of(count + 40), count + 30);
  append_range(count + 30, 2 * count, {});
  EXPECT_EQ(found_of(2 * count), 2 * count);
  EXPECT_EQ(found_of(2 * count), 2 * count);
}

TEST_F(LargeResumeLog, ADamagedIndexCostsNoRecordAndIsMadeAgain) {
  const std::string whole = test::read_file(index);
  for (const std::size_t at :
       {std::size_t{0}, std::size_t{15}, std::size_t{40}, whole.size() / 2}) {
    std::string changed = whole;
    changed[at] ^= 0x40;
    for (const std::string& damaged : {changed, whole.substr(0, at)}) {
      test::write_file(index, damaged);
      EXPECT_EQ(found_of(count), count) << at;
      EXPECT_EQ(test::read_file(index).size(), whole.size()) << at;
      EXPECT_FALSE(test::read_file(index) == damaged) << at;
    }
  }
}

TEST_F(LargeResumeLog, AnIndexOfFilesThatWereEditedOrDeletedIsNotUsed) {
  const auto first = folder / ".spool-resume.0-of-2";
  test::write_file(first, "junk\n" + test::read_file(first));
  EXPECT_EQ(found_of(count), count);
  remove(first);
  EXPECT_EQ(found_of(count), count / 2);
}

TEST_F(LargeResumeLog, AnIndexThatCannotBeWrittenCostsNoRecord) {
  remove(index);
  create_directory(index);
  EXPECT_EQ(found_of(count), count);
}

}  // namespace
}  // namespace spool::pdf::batch
