#include "os/atomic_file.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <system_error>

#include "pdf/batch/inputs/text.hpp"
#include "support/files.hpp"

namespace spool::os {
namespace {

using pdf::batch::bytes_of;
using testing::ElementsAre;
using testing::IsEmpty;

class AtomicFileTest : public testing::TestWithParam<AtomicFile::Staging> {
 protected:
  test::ScratchDir folder;
};

TEST_P(AtomicFileTest, HasItsNameOnlyOnceCommitted) {
  const auto path = folder / "a/b/page.png";
  AtomicFile file(path.string(), GetParam());
  file.write(bytes_of("whole"));
  EXPECT_FALSE(exists(path));
  const SizeAndTime stamp = file.stamp();
  file.commit();
  EXPECT_EQ(test::read_file(path), "whole");
  EXPECT_EQ(size_and_time(path.string()), stamp);
  EXPECT_THAT(test::list_files(folder.path()), ElementsAre("a/b/page.png"));
}

TEST_P(AtomicFileTest, LeavesTheOldFileUntilItReplacesIt) {
  const auto path = folder.write("page.png", "old");
  AtomicFile file(path.string(), GetParam());
  file.write(bytes_of("new"));
  EXPECT_EQ(test::read_file(path), "old");
  file.commit();
  EXPECT_EQ(test::read_file(path), "new");
  EXPECT_THAT(test::list_files(folder.path()), ElementsAre("page.png"));
}

TEST_P(AtomicFileTest, LeavesNothingIfAbandoned) {
  AtomicFile((folder / "page.png").string(), GetParam()).write(bytes_of("half"));
  EXPECT_THAT(test::list_files(folder.path()), IsEmpty());
}

TEST_P(AtomicFileTest, LeavesNothingIfAFolderHasItsName) {
  create_directory(folder / "page.png");
  EXPECT_THROW(AtomicFile((folder / "page.png").string(), GetParam()).commit(), std::system_error);
  EXPECT_THAT(test::list_files(folder.path()), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Staging, AtomicFileTest,
                         testing::Values(AtomicFile::Staging::nameless_if_possible,
                                         AtomicFile::Staging::hidden_name),
                         [](const auto& test) { return test.index == 0 ? "Nameless" : "Hidden"; });

}  // namespace
}  // namespace spool::os
