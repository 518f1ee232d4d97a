#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "os/fd.hpp"
#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

class Documents : public WithRenderer {
 protected:
  void SetUp() override { start(); }
};

TEST_F(Documents, TellTheirPagesVersionAndMetadata) {
  const auto path = scratch.write("a.pdf", pdfs::with_metadata());
  const Document document = renderer->open(path).get();
  EXPECT_EQ(document.name(), path.string());
  EXPECT_EQ(document.page_count(), 1);
  EXPECT_EQ(document.page_size(0), (PageSize{612, 792}));
  EXPECT_EQ(document.pdf_version(), "1.7");
  EXPECT_FALSE(document.encrypted());
  EXPECT_EQ(document.metadata(), (std::map<std::string, std::string>{{"Author", "The spool tests"},
                                                                     {"Title", "Café report"}}));
  EXPECT_THROW(document.page_size(1), Error);
  EXPECT_THROW(document.page_size(-1), Error);
}

TEST_F(Documents, EmptyHandlesAreHarmless) {
  EXPECT_EQ(Document().page_count(), 0);
  EXPECT_THROW(Document().page_size(0), Error);
  EXPECT_THROW(renderer->render(Document(), 0), std::invalid_argument);
  EXPECT_EQ(Image().width(), 0);
  EXPECT_TRUE(EncodedImage().bytes().empty());
}

TEST_F(Documents, EachWayOfNotOpeningHasItsCodeAndNamesTheFile) {
  const std::vector<std::pair<std::filesystem::path, ErrorCode>> cases{
      {scratch / "missing.pdf", ErrorCode::not_found},
      {scratch.write("empty.pdf", ""), ErrorCode::not_pdf},
      {scratch / "empty.pdf" / "below.pdf", ErrorCode::not_found},
      {scratch / std::string("empty.pdf\0x", 11), ErrorCode::not_found},
      {"", ErrorCode::not_found},
      {scratch.write("page.pdf", pdfs::not_a_pdf()), ErrorCode::not_pdf},
      {scratch.write("cut.pdf", pdfs::cut_short()), ErrorCode::damaged},
      {scratch.path(), ErrorCode::io}};
  for (const auto& [path, code] : cases) {
    const Error error = error_of(renderer->open(path));
    EXPECT_EQ(error.code(), code) << path;
    EXPECT_EQ(error.file(), path.string());
    EXPECT_EQ(error.page(), std::nullopt);
  }
  EXPECT_EQ(error_of(renderer->open_bytes(std::string())).code(), ErrorCode::not_pdf);
}

#ifndef _WIN32  // It runs qpdf.
TEST_F(Documents, OpenWithEitherPasswordAndSayWhichIsTheMatter) {
  const std::string locked = pdfs::encrypted();
  EXPECT_EQ(error_of(renderer->open_bytes(locked)).code(), ErrorCode::password_required);
  const Error wrong = error_of(renderer->open_bytes(locked, {.passwords = {"hunter2"}}));
  EXPECT_EQ(wrong.code(), ErrorCode::wrong_password);
  EXPECT_FALSE(mentions(wrong, "hunter2"));
  EXPECT_TRUE(open(locked, {.passwords = {"foo"}}).encrypted());

  const Document document = open(locked, {.passwords = {"no", "bar"}});
  lose_the_worker();
  EXPECT_EQ(text_of(document), "Page 1");
}
#endif

#ifndef _WIN32  // It runs qpdf.
TEST_F(Documents, TryMorePasswordsThanFitInOneMessage) {
  const std::string locked = pdfs::encrypted();
  std::vector<std::string> passwords(8, std::string(100'000, 'x'));
  passwords.emplace_back("nor this");
  EXPECT_EQ(error_of(renderer->open_bytes(locked, {.passwords = passwords})).code(),
            ErrorCode::wrong_password);
  passwords.emplace_back("foo");
  const Document document = open(locked, {.passwords = passwords});
  lose_the_worker();
  EXPECT_EQ(text_of(document), "Page 1");
}
#endif

TEST_F(Documents, PlaceholdersComeWithAWarning) {
  for (const auto& [bytes, warning] :
       {std::pair(pdfs::xfa(), Warning::xfa), std::pair(pdfs::portfolio(), Warning::portfolio)}) {
    const Document document = open(bytes);
    EXPECT_EQ(document.warnings(), std::vector{warning});
    EXPECT_EQ(render(document).warnings(), std::vector{warning});
  }
}

TEST_F(Documents, APipeIsReadWithoutHoldingUpOtherWork) {
  auto [reading, writing] = test::make_pipe();
  Task<Document> opening = renderer->open(Source::descriptor(reading.get()));
  EXPECT_EQ(text_of(open(pdfs::numbered(1))), "Page 1");

  const std::string bytes = pdfs::many(100);
  os::write_all(writing.get(), std::as_bytes(std::span(bytes)));
  EXPECT_FALSE(opening.wait(0s));
  writing.reset();
  EXPECT_EQ(text_of(opening.get(), 99), "Page 100");
}

#ifndef _WIN32  // It needs mkfifo.
TEST_F(Documents, ANamedPipeWaitsForItsWriterAndCanBeCancelled) {
  ASSERT_EQ(mkfifo((scratch / "used").c_str(), 0600), 0);
  ASSERT_EQ(mkfifo((scratch / "unused").c_str(), 0600), 0);
  const Task<Document> abandoned = renderer->open(scratch / "unused");
  const Task<Document> opening = renderer->open(scratch / "used");
  scratch.write("used", pdfs::numbered(2));
  EXPECT_EQ(opening.get().page_count(), 2);
  EXPECT_TRUE(abandoned.cancel());
}
#endif

#ifndef _WIN32  // It needs /dev/zero.
TEST_F(Documents, AnEndlessStreamStopsAtTheMemoryLimit) {
  start({.max_memory = 8 << 20});
  EXPECT_EQ(error_of(renderer->open("/dev/zero")).code(), ErrorCode::out_of_memory);
}
#endif

#ifndef _WIN32  // There the worker's handle has fewer rights, which the channel's test checks.
TEST_F(Documents, AWorkerNeverGetsADescriptorThatItCouldWriteTo) {
  const auto path = scratch.write("writable.pdf", pdfs::numbered(1));
  const os::Fd file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  lseek(file.get(), 10, SEEK_SET);
  const Document document = renderer->open(Source::descriptor(file.get())).get();
  std::filesystem::resize_file(path, 0);
  lose_the_worker();
  EXPECT_EQ(text_of(document), "Page 1") << "it was given a copy";
}
#endif

TEST_F(Documents, ARelativePathIsResolvedAtTheCall) {
  scratch.write("here.pdf", pdfs::numbered(3));
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(scratch.path());
  Source source("here.pdf");
  std::filesystem::current_path(before);
  const Document document = renderer->open(std::move(source)).get();
  EXPECT_EQ(document.name(), "here.pdf");
  EXPECT_EQ(document.page_count(), 3);
}

}  // namespace
}  // namespace spool::pdf
