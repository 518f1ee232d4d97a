#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "os/atomic_file.hpp"
#include "pdf/batch/inputs/input_walker.hpp"
#include "pdf/batch/inputs/text.hpp"
#include "support/files.hpp"

namespace spool::pdf::batch {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Inputs : public testing::Test {
 protected:
  std::string at(const std::string& name) const { return (folder / name).generic_string(); }

  void touch(std::initializer_list<const char*> names) const {
    for (const char* name : names) folder.write(name, "");
  }

  /// "PATH>FOLDER" for each input, or "PATH!CODE", with paths relative to the scratch folder.
  std::vector<std::string> walk(const BatchOptions& options) const {
    InputWalker walker(options);
    std::vector<std::string> found;
    while (const auto input = walker.next()) {
      found.push_back(input->name.substr(at("").size()) +
                      (input->error ? '!' + std::string(to_string(input->error->code()))
                                    : '>' + input->folder));
    }
    EXPECT_TRUE(walker.ended());
    return found;
  }

  test::ScratchDir folder;
};

#ifndef _WIN32  // It has two names that differ only in case.
TEST_F(Inputs, AFolderIsSearchedInSortedOrderAndMirrored) {
  touch({"in/b.pdf", "in/a/z.PDF", "in/a/deep/y.Pdf", "in/B.pdf", "in/a.pdf", "in/c.txt",
         "in/d.pdf/e.pdf"});
  EXPECT_THAT(walk({.inputs = {at("in")}}),
              ElementsAre("in/B.pdf>", "in/a/deep/y.Pdf>a/deep/", "in/a/z.PDF>a/", "in/a.pdf>",
                          "in/b.pdf>", "in/d.pdf/e.pdf>d.pdf/"));
}
#endif

#ifndef _WIN32  // Wine makes no symbolic links.
TEST_F(Inputs, DotFilesLinkedFoldersAndPipesAreSkippedButLinkedFilesAreNot) {
  touch({"in/a.pdf", "in/._a.pdf", "in/.git/b.pdf"});
  std::filesystem::create_directory_symlink(at("in"), at("in/loop"));
  std::filesystem::create_directory_symlink(at("in"), at("in/loop.pdf"));
  std::filesystem::create_symlink("a.pdf", at("in/link.pdf"));
  std::filesystem::create_symlink("gone", at("in/lost.pdf"));
  ASSERT_EQ(::mkfifo(at("in/pipe.pdf").c_str(), 0600), 0);
  EXPECT_THAT(walk({.inputs = {at("in/")}}),
              ElementsAre("in/a.pdf>", "in/link.pdf>", "in/lost.pdf>"));
}
#endif

TEST_F(Inputs, AFolderWithoutPdfsIsAFailure) {
  touch({"in/sub/a.txt"});
  EXPECT_THAT(walk({.inputs = {at("in")}}), ElementsAre("in/!not_found"));
}

TEST_F(Inputs, ARootIsMirroredAndNothingEscapesIt) {
  touch({"r/a.pdf", "r/x/y/b.pdf", "r2/c.pdf"});
  std::vector<const char*> roots{"r", "r/", "r/x/.."};
#ifndef _WIN32  // Wine makes no symbolic links.
  std::filesystem::create_directory_symlink(at("r"), at("alias"));
  roots.push_back("alias");
#endif
  for (const char* root : roots) {
    EXPECT_THAT(
        walk({.inputs = {at("r/a.pdf"), at("r/./x/y/b.pdf"), at("r/x"), at("r/../r2/c.pdf")},
              .root = at(root)}),
        ElementsAre("r/a.pdf>", "r/./x/y/b.pdf>x/y/", "r/x/y/b.pdf>x/y/",
                    "r/../r2/c.pdf!not_found"))
        << root;
  }
}

TEST_F(Inputs, ListsWorkHoweverTheyWereSaved) {
  touch({"a.pdf", "b c.pdf"});
  const std::string a = at("a.pdf");
  const std::string b = at("b c.pdf");
  const std::vector<std::string> lists{a + '\n' + b + '\n', a + '\n' + b, a + '\r' + b + '\r',
                                       "\xEF\xBB\xBF" + a + "\r\n\r\n \t\r\n" + b + "\r\n\r\n",
                                       "  " + a + " \t\n\"" + b + "\"\n"};
  for (const std::string& list : lists) {
    EXPECT_THAT(walk({.files_from = folder.write("list", list)}),
                ElementsAre("a.pdf>", "b c.pdf>"));
  }
}

#ifndef _WIN32  // Windows has no such names.
TEST_F(Inputs, AListedNameIsItsBytesIfThereIsSuchAFile) {
  touch({"a.pdf", "a.pdf "});
  EXPECT_THAT(walk({.files_from = folder.write("list", at("a.pdf \n"))}), ElementsAre("a.pdf >"));
  EXPECT_THAT(walk({.files_from = folder.write("list", at("a\r\n\xff") + '\0' + at("b ")),
                    .null_separated = true}),
              ElementsAre("a\r\n\xff>", "b >"));
}
#endif

TEST_F(Inputs, AListedNameMayBeRelativeToTheRoot) {
  touch({"r/x/a.pdf"});
  EXPECT_THAT(walk({.files_from = folder.write("list", "x/a.pdf\n"), .root = at("r")}),
              ElementsAre((std::filesystem::path("r") / "x/a.pdf").string() + ">x/"));
}

TEST_F(Inputs, ALongListIsReadWhole) {
  std::string list;
  for (int i = 0; i < 5000; ++i) list += at(std::to_string(i)) + "\r\n";
  const auto found = walk({.files_from = folder.write("list", list)});
  ASSERT_EQ(found.size(), 5000U);
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_EQ(found[i], std::to_string(i) + '>');
}

TEST_F(Inputs, WhatIsNoListIsRefusedWithTheCause) {
  const auto refuses = [&](const std::filesystem::path& list, const char* cause) {
    EXPECT_THAT([&] { walk({.files_from = list}); },
                ThrowsMessage<BatchOptionError>(HasSubstr(cause)));
  };
  refuses(folder.write("utf16", "\xFF\xFE"s + "a\0\r\0\n\0"s), "UTF-16");
  refuses(folder.write("blank-first", "\xFF\xFE\n\0"s + "a\0\n\0"s), "UTF-16");
  refuses(folder.write("long", std::string(200'000, 'a')), "64 KiB");
#ifndef _WIN32  // Windows words these in the language of its user.
  refuses(at("missing"), "No such file");
  refuses(folder.path(), "Is a directory");
#endif
}

TEST_F(Inputs, AListThatGoesBadHalfWayIsAFailure) {
  EXPECT_THAT(walk({.files_from = folder.write("list", at("a\n") + "b\0c\n"s)}),
              ElementsAre("a>", "list!io"));
}

#ifndef _WIN32  // It needs mkfifo. The test of the command pipes a list in.
TEST_F(Inputs, ASlowListIsNeverWaitedFor) {
  ASSERT_EQ(::mkfifo(at("pipe").c_str(), 0600), 0);
  const BatchOptions options{.files_from = at("pipe")};
  InputWalker walker(options);
  EXPECT_FALSE(walker.next());
  os::Fd writer(::open(at("pipe").c_str(), O_WRONLY | O_CLOEXEC));
  os::write_all(writer.get(), bytes_of("a.pdf\nb."));
  EXPECT_EQ(walker.next().value().name, "a.pdf");
  EXPECT_FALSE(walker.next());
  EXPECT_FALSE(walker.ended());
  os::write_all(writer.get(), bytes_of("pdf"));
  writer.reset();
  EXPECT_EQ(walker.next().value().name, "b.pdf");
  EXPECT_TRUE(walker.ended());
}
#endif

TEST_F(Inputs, PasswordsAreReadAsSavedAndKeepTheirBlanks) {
  EXPECT_THAT(
      read_passwords(folder.write("p", "\xEF\xBB\xBFone\r\n\r\n#t w o\r\n three \r\nfo\"ur")),
      ElementsAre("one", "#t w o", " three ", "three", "fo\"ur"));
}

}  // namespace
}  // namespace spool::pdf::batch
