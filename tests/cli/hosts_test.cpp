// Odd mounts, missing permissions, tight limits, and input without end.

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <utility>

#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Host : public CommandTest {
 protected:
  Host() { put("a.pdf", pdfs::numbered(2)); }

  /// See odd_host.cpp.
  Outcome with_fault(const std::string& fault, const std::string& arguments) const {
    return run("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=./odd.so ODD_HOST=" +
               fault + " spool " + arguments);
  }

  void SetUp() override { std::filesystem::create_symlink(SPOOL_ODD_HOST, folder / "odd.so"); }

  /// Runs spool while `closed` is read-only, also for root.
  Outcome with_read_only(const std::string& closed, const std::string& arguments) const {
    return run("mkdir -p " + closed + "; chmod a-w " + closed + "; trap 'chmod u+w " + closed +
               "' EXIT; ((EUID)) || drop='setpriv --inh-caps=-all --bounding-set=-dac_override'\n"
               "$drop spool " +
               arguments);
  }
};

TEST_F(Host, ResumeSkipsOnAMountThatSetsTimesAtCloseOrRename) {
  for (const std::string fault : {"close", "rename"}) {
    for (const std::string command : {"render -r 9 --text", "render -r 9 --name a.tiff", "text"}) {
      const std::string call =
          std::string(command).append(" a.pdf --resume --json -o ").append(fault);
      EXPECT_THAT(with_fault(fault, call).fields({"status"}), ElementsAre("ok", "ok")) << call;
      EXPECT_THAT(with_fault(fault, call).fields({"status"}), ElementsAre("skipped", "skipped"))
          << call;
    }
    EXPECT_EQ(succeed("stat -c %Y " + fault + "/* | uniq").out, "1000000000\n");
  }
}

TEST_F(Host, WorkersShareTheMemoryOfAContainer) {
  put("cgroup", "0::/\n");
  put("mountinfo", "30 22 0:26 / " + (folder / "").string() + " rw - cgroup2 cgroup2 rw\n");
  const auto draw_in = [&](int mebibytes, const std::string& options) {
    put("memory.max", std::to_string(std::int64_t{mebibytes} << 20U));
    return with_fault("cgroup", "render a.pdf -p 1 --gray " + options);
  };
  // At 1000 dpi, the page takes 357 MiB.
  EXPECT_THAT(draw_in(128, "-r 72"), Exits(0));
  EXPECT_THAT(draw_in(128, "-r 72 -j 64"), Exits(0));
  EXPECT_THAT(draw_in(400, "-r 1000"), Exits(1, "the container's memory limit leaves it 300 MiB"));
  EXPECT_THAT(draw_in(1800, "-r 1000 -j 4"), Exits(1, "337 MiB for each of 4 workers"));
  EXPECT_THAT(draw_in(1800, "-r 1000 -j 2"), Exits(0));
  EXPECT_THAT(draw_in(400, "-r 1000 --max-memory 0"), Exits(0));
  EXPECT_THAT(draw_in(470, "-r 1000 -j 1 --max-memory 470M"), Exits(0));
  for (const std::string limit : {"4G", "5G"}) {
    EXPECT_THAT(draw_in(400, "-r 1000 --max-memory " + limit), Exits(1, "leaves it 300 MiB"));
  }

  // A job may go on in a container of another size.
  EXPECT_THAT(draw_in(128, "-r 72 -o out --resume"), Exits(0));
  EXPECT_THAT(draw_in(9000, "-r 72 -o out --resume"), Exits(0, "1 skipped"));
}

// The first page takes many minutes, so drawing it would fail the test by its time-out.
TEST_F(Host, AFolderWithoutWritePermissionStopsTheRunBeforeAPageIsDrawn) {
  put("slow.pdf", pdfs::slow_middle());
  for (const std::string output : {"out", "out --name '{stem}.tiff'", "out --name 'sub/{page}.png'",
                                   "out/new", "out/all.tiff"}) {
    const Outcome outcome =
        with_read_only("out", "render slow.pdf -p 2- --timeout 0 --json -o " + output);
    EXPECT_THAT(outcome, Exits(1, "Permission denied")) << output;
    EXPECT_THAT(outcome, Exits(1, "stopped early")) << output;
    EXPECT_THAT(outcome.fields({"error/code"}), ElementsAre("io")) << output;
    EXPECT_THAT(list_files(folder / "out"), IsEmpty());
  }
}

TEST_F(Host, ASubfolderWithoutWritePermissionFailsOnlyItsOwnPagesUndrawn) {
  put("in/closed/slow.pdf", pdfs::slow_middle());
  put("in/open/a.pdf", pdfs::numbered(1));
  for (const std::string name : {"{page}.png", "all.tiff"}) {
    EXPECT_THAT(
        with_read_only("out/closed", "render in -o out -r 72 --timeout 0 --json --name " + name)
            .fields({"page", "status"}),
        UnorderedElementsAre("1 failed", "2 failed", "3 failed", "1 ok"));
  }
}

TEST_F(Host, AFinishedFolderIsResumedWithoutWritePermission) {
  succeed("spool render a.pdf -o out -r 9");
  const Outcome outcome = with_read_only("out", "render a.pdf -o out -r 9 --resume --json");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.fields({"status"}), ElementsAre("skipped", "skipped"));
}

TEST_F(Host, NamesThatDifferInCaseClashOnlyWhereCaseIsIgnored) {
  const std::string inputs = "Report.pdf report.pdf b.pdf B.pdf \xC3\x84.pdf \xC3\xA4.pdf";
  succeed("for name in " + inputs + "; do cp a.pdf $name; done");
  for (const std::string& command : {"text " + inputs, "render -r 9 -p 1 " + inputs}) {
    const Outcome outcome = with_fault("case", command + " -o share");
    EXPECT_THAT(outcome, Exits(1, "3 failed"));
    EXPECT_THAT(outcome, Exits(1, "report.pdf: name_clash"));
    succeed("spool " + command + " -o local");
  }
  EXPECT_EQ(files("share").size(), 6U);
  EXPECT_EQ(files("local").size(), 12U);
  EXPECT_THAT(with_fault("case", "render -r 9 Report.pdf report.pdf -o shards --shard 1/2").err,
              testing::HasSubstr("1 page done"));
}

TEST_F(Host, ThePagesOfAFileThatIsNotKeptAreNotCountedAsDone) {
  put("long.pdf", pdfs::numbered(200));
  const Outcome outcome = run("ulimit -f 8; spool render long.pdf -r 20 -j 1 -o all.tiff");
  EXPECT_THAT(outcome, Exits(1, "stopped early: 0 pages done"));
  EXPECT_FALSE(std::filesystem::exists(folder / "all.tiff"));
  EXPECT_THAT(run("spool render a.pdf -r 20 -o all.tiff"), Exits(0, "2 pages done"));
}

TEST_F(Host, AFontFolderWithoutEndIsRefused) {
  succeed("mkdir fonts; for name in {a..z}; do ln -s . fonts/$name; done");
  EXPECT_THAT(run("spool render a.pdf --font-dir fonts"), Exits(2, "only fonts"));
}

TEST_F(Host, AUrlIsReportedWithoutItsSecrets) {
  for (const auto& [url, shown] : std::initializer_list<std::pair<std::string, std::string>>{
           {"s3://me:hunter2@store/a.pdf?key=hunter2", "s3://store/a.pdf"},
           {"s3://hunter2@store/a.pdf#hunter2", "s3://store/a.pdf"},
           {"s3://me:a/hunter2@store/a.pdf", "s3://store/a.pdf"},
           {"s3://me:hunter2?a@store/a.pdf?to=a@b&key=hunter2", "s3://store/a.pdf"},
           {"s3://store:80/a.pdf?to=a@b&key=hunter2", "s3://store:80/a.pdf"},
           {"zip://d/a.pdf::s3://me:hunter2@store/b.zip", "zip://d/a.pdf::s3://store/b.zip"}}) {
    const Outcome outcome = run("spool info --json '" + url + "'");
    EXPECT_THAT(outcome, Exits(1, shown + ": it is a URL"));
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST_F(Host, AThreadThatCannotStartGetsAMessageWithOnePrefix) {
  const Outcome outcome = with_fault("threads", "info a.pdf");
  EXPECT_THAT(outcome, Exits(1, "thread"));
  EXPECT_EQ(outcome.err.rfind("spool: "), 0U) << outcome.err;
}

TEST_F(Host, AListOrPasswordFileWithoutEndIsRefused) {
  for (const std::string source : {"yes", "yes ''", "tr '\\0' x </dev/zero"}) {
    EXPECT_THAT(run(source + " | spool info a.pdf --password-file -"), Exits(2, "iB")) << source;
  }
  EXPECT_THAT(run("yes | spool info a.pdf --password-file -"), Exits(2, "limit of 1 MiB"));
  EXPECT_THAT(run("yes ' ' | spool info --files-from -"), Exits(2, "over 1 MiB of blank"));
  // The list starts only once the first input has been reported.
  EXPECT_THAT(run("(until [[ -s log ]]; do sleep 0.01; done; yes ' ') | "
                  "spool info a.pdf --files-from - --json-file log"),
              Exits(2, "over 1 MiB of blank"));
  EXPECT_THAT(run("spool info --files-from /dev/zero -0"), Exits(2, "over 1 MiB of blank"));
  EXPECT_THAT(run("spool info --files-from /dev/zero"), Exits(2, "NUL"));
  succeed(
      "yes 1234567 | head -c 1048576 >passwords || true; spool info a.pdf --password-file "
      "passwords");
}

TEST_F(Host, LongTextIsCutShortInMessages) {
  put("long", std::string(50'000, '7'));
  put("pages", "9" + std::string(50'000, ' ') + ",8");
  for (const std::string arguments :
       {"render a.pdf -p \"$(<pages)\"", "render a.pdf -p x$L", "render a.pdf -r x$L",
        "render a.pdf -f x$L", "render a.pdf -f $L", "render a.pdf --x$L", "x$L",
        "render a.pdf --name {$L}", "render a.pdf -r 9 -p 1 --name $L", "render a.pdf -o $L",
        "render a.pdf $L", "render a.pdf --font-dir $L", "render a.pdf --root $L", "info $L",
        "info --files-from $L", "info a.pdf --password-file $L", "info a.pdf --json-file $L"}) {
    const Outcome outcome = run("L=$(<long); spool " + arguments);
    EXPECT_THAT(outcome.err, testing::HasSubstr("...")) << arguments;
    EXPECT_LT(outcome.err.size(), 2500U) << arguments;
  }
}

TEST_F(Host, TextIsCutBetweenCharacters) {
  std::string euros;
  for (int i = 0; i < 200; ++i) euros += "\xE2\x82\xAC";
  const Outcome outcome = run("spool render a.pdf -r " + euros);
  EXPECT_THAT(outcome, Exits(2, "\xE2\x82\xAC...\xE2\x82\xAC"));
}

}  // namespace
}  // namespace spool::test
