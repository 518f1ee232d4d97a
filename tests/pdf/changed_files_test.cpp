// What happens to a document when its file is changed, moved or removed while it is open.

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>

#include "os/fd.hpp"
#include "os/input_file.hpp"
#include "pdf/fixtures.hpp"
#ifndef _WIN32
#include <sys/xattr.h>

#include "support/descriptor_limit.hpp"
#endif

namespace spool::pdf {
namespace {

namespace fs = std::filesystem;
using FileAction = std::function<void(const fs::path&)>;

void write_in_place(const fs::path& path, std::uintmax_t offset, const std::string& bytes) {
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(std::streamoff(offset))
      << bytes;
}

/// Keeps the file's size and its modification time.
void patch_unseen(const fs::path& path, std::uintmax_t offset) {
  const auto time = fs::last_write_time(path);
  const os::FileStamp::Time before = os::stamp_at(path)->status_changed;
  do {  // A coarse file time may need some milliseconds to move.
    write_in_place(path, offset, "patch");
    fs::last_write_time(path, time);
  } while (os::stamp_at(path)->status_changed == before);
}

const std::map<std::string, FileAction> rewrites{
    {"overwritten", [](const fs::path& path) { test::write_file(path, pdfs::numbered(3)); }},
    {"truncated", [](const fs::path& path) { fs::resize_file(path, 100); }},
    {"appended", [](const fs::path& path) { write_in_place(path, fs::file_size(path), "%\n"); }},
    {"same_size", [](const fs::path& path) { write_in_place(path, 10, "patch"); }},
    {"time_put_back", [](const fs::path& path) { patch_unseen(path, fs::file_size(path) / 2); }},
    {"time_put_back_and_removed", [](const fs::path& path) {
       patch_unseen(path, fs::file_size(path) / 2);
       fs::remove(path);
     }}};

const std::map<std::string, FileAction> harmless_changes{
    {"removed", [](const fs::path& path) { fs::remove(path); }},
    {"moved", [](const fs::path& path) { fs::rename(path, path.string() + ".done"); }},
    {"linked", [](const fs::path& path) { fs::create_hard_link(path, path.string() + ".link"); }},
    {"protected", [](const fs::path& path) { fs::permissions(path, fs::perms::owner_read); }},
    {"renamed_over", [](const fs::path& path) {
       test::write_file(path.string() + ".new", pdfs::text({"other"}));
       fs::rename(path.string() + ".new", path);
     }}};

void expect_changed(const Error& error) {
  EXPECT_EQ(error.code(), ErrorCode::io);
  EXPECT_TRUE(mentions(error, "was changed"));
}

/// The parameter says whether the file is given by descriptor.
class ChangedFile : public WithStandIn, public testing::WithParamInterface<bool> {
 protected:
  Task<Document> open_file(const fs::path& path) {
    if (!GetParam()) return renderer->open(path);
    return renderer->open(Source::descriptor(os::open_for_reading(path).get()));
  }

  /// With a limit of 64 descriptors, this takes that of every other document.
  std::vector<Document> open_others() {
    std::vector<Document> others(10);
    for (Document& other : others) other = open(pdfs::numbered(1));
    return others;
  }

  const std::string original = pdfs::many(3);
};

TEST_P(ChangedFile, GivesNoPageOrTextAfterARewrite) {
  WithRenderer::start();
  for (const auto& [name, rewrite] : rewrites) {
    SCOPED_TRACE(name);
    const fs::path path = scratch.write(name, original);
    const Document document = open_file(path).get();
    EXPECT_EQ(text_of(document), "Page 1");
    rewrite(path);
    const Task<Image> image = renderer->render(document, 1);
    const Task<PageText> text = renderer->text(document, 2);
    expect_changed(error_of(image));
    expect_changed(error_of(text));
    lose_the_worker();
    expect_changed(error_of(renderer->encode(document, 0)));
  }
}

#ifndef _WIN32  // Handles have no limit, so none is given up.
TEST_P(ChangedFile, IsNoticedWhenRewrittenBeforeOrAfterItsDescriptorIsGivenUp) {
  const test::DescriptorLimit limit(64);
  WithRenderer::start();
  for (const auto& [name, rewrite] : rewrites) {
    for (const bool before : {true, false}) {
      SCOPED_TRACE(name + (before ? " before" : " after"));
      const fs::path path = scratch.write(name, original);
      const Document document = open_file(path).get();
      if (before) rewrite(path);
      const std::vector<Document> others = open_others();
      if (!before) rewrite(path);
      if (name == "appended" && !before && GetParam()) {
        EXPECT_EQ(text_of(document, 1), "Page 2") << "all of the original bytes are still there";
      } else {
        expect_changed(error_of(renderer->text(document, 1)));
      }
    }
  }
}
#endif

#ifndef _WIN32  // Handles have no limit, so none is given up.
TEST_P(ChangedFile, StillWorksWhenOnlyItsNameOrAttributesChange) {
  const test::DescriptorLimit limit(64);
  WithRenderer::start();
  for (const auto& [name, change] : harmless_changes) {
    SCOPED_TRACE(name);
    const fs::path path = scratch.write(name, original);
    const Document document = open_file(path).get();
    change(path);
    EXPECT_EQ(text_of(document, 0), "Page 1");
    lose_the_worker();
    EXPECT_EQ(text_of(document, 1), "Page 2");
    const std::vector<Document> others = open_others();
    EXPECT_EQ(text_of(document, 2), "Page 3");
  }
}
#endif

#ifndef _WIN32
TEST_P(ChangedFile, StillWorksWhileItIsTagged) {
  WithRenderer::start();
  for (const int pages : {3, 20}) {  // The second is too large to compare whole.
    const fs::path path = scratch.write(std::to_string(pages), pdfs::many(pages));
    const Document document = open_file(path).get();
    for (const char* value : {"a", "b", "b"}) {
      if (::setxattr(path.c_str(), "user.tag", value, 1, 0) != 0)
        GTEST_SKIP() << "no attributes here";
      EXPECT_EQ(text_of(document, 1), "Page 2");
    }
    ASSERT_EQ(::removexattr(path.c_str(), "user.tag"), 0);
    EXPECT_EQ(text_of(document, 2), "Page 3");
    patch_unseen(path, fs::file_size(path) / 2);
    expect_changed(error_of(renderer->text(document, 0)));
  }
}
#endif

TEST_P(ChangedFile, IsNoticedWhenTooLargeToCompareWhole) {
  WithRenderer::start();
  const std::string large = pdfs::many(20);
  const Document patched = open_file(scratch.write("a.pdf", large)).get();
  patch_unseen(scratch / "a.pdf", large.size() / 2);
  expect_changed(error_of(renderer->text(patched, 0)));

  const Document removed = open_file(scratch.write("b.pdf", large)).get();
  patch_unseen(scratch / "b.pdf", large.size() - 100);
  fs::remove(scratch / "b.pdf");
  expect_changed(error_of(renderer->text(removed, 0)));
}

TEST_P(ChangedFile, IsNoticedAfterAHarmlessChange) {
  if (os::has_handles)
    GTEST_SKIP() << "Wine gives a renamed file's old name, so it counts as changed";
  WithRenderer::start();
  const fs::path path = scratch.write("a.pdf", original);
  const Document document = open_file(path).get();
  fs::rename(path, scratch / "b.pdf");
  EXPECT_EQ(text_of(document), "Page 1");
  rewrites.at("time_put_back")(scratch / "b.pdf");
  expect_changed(error_of(renderer->text(document, 1)));
}

TEST_P(ChangedFile, FailsTheOpenOrPageThatAWorkerIsOnAndDrawsNoMore) {
  start();
  const fs::path pages = scratch.write("pages", "ok gate " + repeat("ok", 20));
  const Document document = open_file(pages).get();
  std::vector<Task<Image>> images(21);
  for (std::size_t page = 0; page < images.size(); ++page)
    images[page] = submit(document, int(page));
  ASSERT_TRUE(reaches("page 0"));
  fs::resize_file(pages, 3);
  open_gate();
  for (const Task<Image>& image : images) expect_changed(error_of(image));
  EXPECT_LE(logged("page").size(), 2U);

  fs::remove(scratch / "gate");
  const Task<Document> opening = open_file(scratch.write("slow", "gate ok"));
  ASSERT_TRUE(reaches("open", 2));
  scratch.write("slow", "gate ok ok");
  open_gate();
  expect_changed(error_of(opening));
}

TEST_P(ChangedFile, IsTheCauseOfACrashThatFollows) {
  start();
  const fs::path path = scratch.write("a", "ok crash");
  const Document document = open_file(path).get();
  scratch.write("a", "ok ok");
  expect_changed(error_of(submit(document, 0)));
}

INSTANTIATE_TEST_SUITE_P(, ChangedFile, testing::Bool(),
                         [](const testing::TestParamInfo<bool>& by_descriptor) {
                           return by_descriptor.param ? "ByDescriptor" : "ByPath";
                         });

}  // namespace
}  // namespace spool::pdf
