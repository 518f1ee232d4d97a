// How outputs get their names, and how files are told apart.

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "os/atomic_file.hpp"
#include "os/input_file.hpp"
#include "os/windows/path.hpp"
#include "support/files.hpp"

namespace spool::test {
namespace {

class WindowsFiles : public testing::Test {
 protected:
  std::string path_of(const char* name) const { return os::to_utf8((folder / name).native()); }

  void publish(const char* name, const std::string& text) const {
    os::AtomicFile file(path_of(name));
    file.write(std::as_bytes(std::span(text)));
    file.commit();
  }

  ScratchDir folder;
};

TEST_F(WindowsFiles, AnOutputOutlastsAScannerThatHoldsTheOldFile) {
  os::Fd held = os::checked_handle(CreateFileW(folder.write("page", "old").c_str(), GENERIC_READ,
                                               FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr),
                                   "open");
  std::jthread scanner([&] {
    std::this_thread::sleep_for(std::chrono::seconds(2));
    held.reset();
  });
  publish("page", "new");
  EXPECT_EQ(read_file(folder / "page"), "new");
  EXPECT_EQ(list_files(folder.path()), std::vector<std::string>{"page"});
}

TEST_F(WindowsFiles, AnOutputThatCannotTakeItsNameLeavesNothing) {
  folder.write("page/kept", "");
  EXPECT_THROW(publish("page", "new"), std::system_error);
  EXPECT_EQ(list_files(folder.path()).size(), 1U);
}

TEST_F(WindowsFiles, AnOutputMayHaveALongName) {
  const std::string name = std::string(200, 'a') + "/" + std::string(200, 'b');
  const std::string path = path_of("") + name;
  os::AtomicFile(path).commit();
  EXPECT_TRUE(os::is_present(path));
  DeleteFileW(os::system_path(path).c_str());
}

TEST_F(WindowsFiles, AnIdHasAllOfItsBitsAndZeroIsUnknown) {
  const os::Fd first = os::open_for_reading(folder.write("first", ""));
  const os::Fd again = os::open_for_reading(folder / "FIRST");
  const os::Fd second = os::open_for_reading(folder.write("second", ""));
  ASSERT_TRUE(os::is_local(first.get()));

  FILE_ID_INFO id{};
  id.VolumeSerialNumber = 7;
  EXPECT_EQ(os::file_id(first.get(), id), os::file_id(again.get(), id));
  EXPECT_NE(os::file_id(first.get(), id), os::file_id(second.get(), id));

  id.FileId.Identifier[0] = 1;
  EXPECT_EQ(os::file_id(first.get(), id), os::file_id(second.get(), id));
  FILE_ID_INFO in_another_folder = id;  // As on ReFS.
  in_another_folder.FileId.Identifier[8] = 1;
  EXPECT_NE(os::file_id(first.get(), id), os::file_id(second.get(), in_another_folder));
}

TEST_F(WindowsFiles, AHardLinkIsTheSameFileAndACopyIsNot) {
  ASSERT_TRUE(
      CreateHardLinkW((folder / "link").c_str(), folder.write("file", "").c_str(), nullptr));
  EXPECT_TRUE(os::is_same_file(folder / "file", folder / "link"));
  EXPECT_FALSE(os::is_same_file(folder / "file", folder.write("copy", "")));
}

}  // namespace
}  // namespace spool::test
