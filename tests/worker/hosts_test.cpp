// The worker on systems that differ from the one that built it.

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
  for (const auto format : {protocol::Format::pixels, protocol::Format::png}) {
    const std::string wanted = plain.page({.encoding = {format}}).payload;
    EXPECT_FALSE(wanted.empty());
    EXPECT_TRUE(preloaded.page({.encoding = {format}}).payload == wanted);
  }
  preloaded.open(pdfs::hungry_middle());
  EXPECT_EQ(failure_of(preloaded.page({.index = 1})), protocol::Code::out_of_memory);
}

INSTANTIATE_TEST_SUITE_P(Each, WorkerWithAPreloadedAllocator,
                         testing::Values("libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                         "libmimalloc.so.2"));

TEST(WorkerWithAnotherPdfium, StartsWithoutExperimentalCallsButNotWithoutOthers) {
  const std::filesystem::path built = SPOOL_TEST_WORKER;
  const ScratchDir scratch;
  std::filesystem::copy_file(built, scratch / "spool-worker");
  std::string library = read_file(built.parent_path() / "libpdfium.so");
  const auto remove_call = [&](const std::string& name) {
    for (std::size_t at = 0; (at = library.find(name + '\0', at)) != library.npos;) {
      library[at] = 'X';
    }
    scratch.write("libpdfium.so", library);
  };
  for (const char* name : {"FPDFAnnot_GetLine", "FPDFText_IsHyphen"}) remove_call(name);
  {
    WorkerClient worker({}, scratch / "spool-worker");
    ASSERT_EQ(worker.hello().error, "");
    worker.open(make_pdf({{.keys = "/Annots[<</Subtype/Line/Rect[0 0 9 9]/L[0 0 9 9]>>]"}}));
    EXPECT_TRUE(draw_pixels(worker).warnings.missing_annotation);
  }
  remove_call("FPDF_GetFileVersion");
  const std::string error = WorkerClient({}, scratch / "spool-worker").hello().error;
  EXPECT_TRUE(error.ends_with("it lacks FPDF_GetFileVersion")) << error;
}

}  // namespace
}  // namespace spool::test
