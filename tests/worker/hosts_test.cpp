// The worker on systems that differ from the one that built it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"
#include "worker/shell.hpp"

namespace spool::test {
namespace {

class WorkerWithAPreloadedAllocator : public testing::TestWithParam<const char*> {};

TEST_P(WorkerWithAPreloadedAllocator, DrawsTheSamePageAndKeepsItsMemoryLimit) {
  if (!limits_memory) GTEST_SKIP() << "a sanitizer's allocator cannot be replaced";
  const std::string preload = std::string("LD_PRELOAD=") + GetParam();
  if (!run_program({"env", preload, "true"}).output.empty()) GTEST_SKIP() << "it is not installed";
  const ScratchDir scratch;
  const auto wrapper =
      scratch.write("worker", "#!/bin/sh\nexec env " + preload + " '" SPOOL_TEST_WORKER "'\n");
  permissions(wrapper, std::filesystem::perms::owner_all);

  WorkerClient plain;
  WorkerClient preloaded({.max_memory = 200 << 20}, wrapper);
  for (WorkerClient* worker : {&plain, &preloaded}) worker->open(pdfs::drawing());
  for (const auto format : {std::optional<Format>(), std::optional(Format::png)}) {
    const std::string wanted = plain.page({.request = {.format = format}}).payload;
    EXPECT_FALSE(wanted.empty());
    EXPECT_TRUE(preloaded.page({.request = {.format = format}}).payload == wanted);
  }
  preloaded.open(pdfs::hungry_middle());
  EXPECT_EQ(failure_of(preloaded.page({.index = 1})), protocol::Code::out_of_memory);
}

INSTANTIATE_TEST_SUITE_P(Each, WorkerWithAPreloadedAllocator,
                         testing::Values("libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                         "libmimalloc.so.2"));

TEST(WorkerWithAnotherPdfium, NamesAMissingCallAndTheBuildThatHasIt) {
  const std::filesystem::path built = SPOOL_TEST_WORKER;
  const ScratchDir scratch;
  std::filesystem::copy_file(built, scratch / "spool-worker");
  const std::string whole = read_file(built.parent_path() / "libpdfium.so");
  const auto error_with = [&](const std::string& library) {
    scratch.write("libpdfium.so", library);
    return WorkerClient({}, scratch / "spool-worker").hello().error;
  };
  EXPECT_EQ(error_with(whole), "");
  // PDFium's headers call the first stable, and the others experimental.
  for (const std::string call :
       {"FPDF_GetFileVersion", "FPDFAnnot_GetLine", "FPDFPage_InsertObjectAtIndex"}) {
    std::string library = whole;
    for (std::size_t at = 0; (at = library.find(call + '\0', at)) != library.npos;) {
      library[at] = 'X';
    }
    EXPECT_THAT(error_with(library), testing::EndsWith("/libpdfium.so lacks " + call +
                                                       "; spool needs PDFium build 7999 or later"));
  }
}

}  // namespace
}  // namespace spool::test
