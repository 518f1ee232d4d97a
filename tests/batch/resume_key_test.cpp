// Keys are stored in users' folders. These are the values that release 0.1.0 wrote, so a failure
// here means that --resume would make every old page again. A new option must leave the key as it
// is until the option is used.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>

#include "batch/option_values.hpp"
#include "pdf/batch/resume/key.hpp"
#include "support/files.hpp"

namespace spool::pdf::batch {
namespace {

class ResumeKey : public testing::Test {
 protected:
  void SetUp() override {
    const std::string path = folder.write(
        "sample.pdf", test::read_file(SPOOL_SOURCE_DIR "/tests/compat/0.1.0/examples/sample.pdf"));
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {1'798'318'037, 998'691'080}}};
    ASSERT_EQ(::utimensat(AT_FDCWD, path.c_str(), times.data(), 0), 0);
    input = fingerprint_of(Input{.name = path}).value();
  }

  test::ScratchDir folder;
  std::uint64_t input = 0;
};

TEST_F(ResumeKey, OfAnImageIsThatOfTheFirstRelease) {
  const std::uint64_t options =
      fingerprint_of({.request = {.dpi = 9, .format = Format::png, .text = true}});
  EXPECT_EQ(key_of({input, options}, 0, "sample-1.png"), 0xE4E0EBD28FA7B300U);
}

TEST_F(ResumeKey, WithManyOptionsIsThatOfTheFirstRelease) {
  const std::uint64_t options = fingerprint_of({.request = {.width = 40,
                                                            .gray = true,
                                                            .rotate = 90,
                                                            .box = Box::media,
                                                            .no_annotations = true,
                                                            .format = Format::jpeg,
                                                            .quality = 50}});
  EXPECT_EQ(key_of({input, options}, 0, "sample-1.jpg"), 0x9EC027F5C995C039U);
}

TEST_F(ResumeKey, OfJoinedTextIsThatOfTheFirstRelease) {
  const std::uint64_t options =
      fingerprint_of({{.font_dirs = {"."}}, {.image = false, .text = true}});
  const std::uint64_t pages = fingerprint_of(std::array{0, 1, 2, 3});
  EXPECT_EQ(key_of({input, options, pages}, 0, "sample.txt"), 0xF4428F8203186C66U);
}

// So an option that is declared to bear on the output cannot be missing from the key.
TEST_F(ResumeKey, ChangesWithExactlyTheOptionsThatBearOnTheFiles) {
  const Options base{.request = {.format = Format::jpeg, .text = true}};
  for (const Option& option : all_options()) {
    Options changed = base;
    changed.set(option.name, test::another_value(option, option.name == "text"));
    EXPECT_EQ(fingerprint_of(changed) != fingerprint_of(base),
              option.effect != Option::Effect::none)
        << option.name;
  }
}

}  // namespace
}  // namespace spool::pdf::batch
