// What a script or a log gets from the command: progress, JSON in a file, and warnings about flags.

#include <string>
#include <vector>

#include "cli/picture.hpp"
#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Pipeline : public CommandTest {
 protected:
  Pipeline() { put("a.pdf", pdfs::numbered(2)); }

  /// Reads lines until one matches.
  static bool shows(const Script& script, const std::string& pattern) {
    while (const auto line = script.read_line()) {
      if (testing::Matches(ContainsRegex(pattern))(*line)) return true;
    }
    return false;
  }

  std::vector<std::string> fields_in(const std::string& file,
                                     const std::vector<std::string>& names) const {
    return Outcome{.out = read(file), .err = {}}.fields(names);
  }
};

TEST_F(Pipeline, ProgressLinesGoOnDuringASlowPageAndNameIt) {
  put("slow.pdf", pdfs::slow_middle());
  const Script script("exec spool render gone.pdf slow.pdf -p 1-2 -r 72 --progress -q 2>&1",
                      folder.path());
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(shows(script, "^spool: 1/2 pages  1 failed  [ -~]+s on slow.pdf: page 2$"));
  }
}

TEST_F(Pipeline, ProgressNamesAnInputThatIsSlowToOpen) {
  const Script script("exec spool text - --progress 2>&1", folder.path());
  EXPECT_TRUE(shows(script, "s on standard input$"));
}

TEST_F(Pipeline, TheBarTicksDuringASlowPageNamesItAndCountsFailures) {
  put("slow.pdf", pdfs::slow_middle());
  const Script script(
      "TERM=xterm script -qfc 'stty cols 120; exec spool render gone.pdf slow.pdf -p 1-2 -r 72' "
      "/dev/null"
      " | stdbuf -o0 tr '\\r' '\\n'",
      folder.path());
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(shows(script, "#-+\\] 1/2 pages  1 failed  [ -~]+s on slow.pdf: page 2$"));
  }
}

TEST_F(Pipeline, APageThatTimedOutHasTheTimeThatItTook) {
  put("slow.pdf", pdfs::slow_middle());
  const JsonLine line = run("spool render slow.pdf -p 2 -r 72 --timeout 500ms --json").json().at(0);
  EXPECT_EQ(line.at("error/code"), "timeout");
  EXPECT_GE(std::stod(line.at("ms")), 500);
}

TEST_F(Pipeline, RunningOutOfMemoryNamesTheLimitThatWasMet) {
#ifdef __has_feature
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "AddressSanitizer cannot run under a memory limit";
#endif
#endif
  const std::string call = "spool render a.pdf -p 1 -r 1500";
  EXPECT_THAT(run(call + " --max-memory 300M"), Exits(1, "--max-memory"));
  const Outcome outcome = run("ulimit -d 300000; " + call);
  EXPECT_THAT(outcome, Exits(1, "ulimit -d"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("--max-memory")));
}

TEST_F(Pipeline, JsonGoesToAFileWhileImagesGoToStandardOutput) {
  put("lines.jsonl", std::string(5000, 'x'));
  const Outcome outcome = run("spool render a.pdf gone.pdf -o - -r 9 --json-file lines.jsonl");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, succeed("spool render a.pdf -o - -r 9").out);
  EXPECT_THAT(fields_in("lines.jsonl", {"page", "status", "error/code"}),
              ElementsAre("1 ok", "2 ok", "null failed not_found"));
}

TEST_F(Pipeline, AJsonFileLeavesStandardOutputAsItIsWithoutJson) {
  EXPECT_EQ(succeed("spool text a.pdf --json --json-file new/lines").out, "Page 1\fPage 2\f");
  EXPECT_THAT(fields_in("new/lines", {"page", "chars"}), ElementsAre("1 6", "2 6"));
  EXPECT_THAT(succeed("spool info a.pdf --json-file lines").out, StartsWith("File:"));
  EXPECT_THAT(fields_in("lines", {"page_count"}), ElementsAre("2"));
  EXPECT_THAT(succeed("spool info a.pdf --json-file -").fields({"page_count"}), ElementsAre("2"));
}

TEST_F(Pipeline, AJsonFileNeverReplacesAnInputAndItsFailureIsReported) {
  put("list", "a.pdf\n");
  put("upload", read("a.pdf"));
  const auto before = contents(".");
  for (const std::string arguments :
       {"--json-file a.pdf upload", "upload --json-file ./upload",
        "--files-from list --json-file list", "a.pdf -o x.tiff --json-file x.tiff"}) {
    EXPECT_THAT(run("spool render " + arguments), Exits(2, "--json-file: ")) << arguments;
  }
  EXPECT_TRUE(contents(".") == before);
  EXPECT_THAT(run("spool info a.pdf --json-file /dev/full"), Exits(1, "No space left"));
}

TEST_F(Pipeline, AFlagGivenTwoValuesTakesTheLastAndWarns) {
  const Outcome outcome =
      run("spool render a.pdf -p 1 --json -q --region 0,0,5,5 --region 0,0,7,7");
  EXPECT_THAT(outcome,
              Exits(0, "warning: --region takes one value, so '0,0,7,7' replaces '0,0,5,5'"));
  EXPECT_THAT(outcome.fields({"width"}), ElementsAre("7"));
  EXPECT_THAT(run("spool text a.pdf -o x --output=y"), Exits(0, "'y' replaces 'x'"));
  EXPECT_EQ(succeed("spool render a.pdf -q -q -r 9 -r 9 -p 1 -p 2 --password a --password b "
                    "--font-dir x --font-dir y --password-file /dev/null --password-file - "
                    "2>&1 </dev/null | grep -c warning || true")
                .out,
            "0\n");
}

TEST_F(Pipeline, ANameThatLooksLikeAFlagGetsAMessage) {
  EXPECT_THAT(run("spool render a.pdf -o -png"), Exits(2, "--format png"));
  EXPECT_THAT(files("."), ElementsAre("a.pdf"));
  EXPECT_THAT(run("spool render a.pdf -r 9 -o -mine"), Exits(0, "warning: --output takes '-mine'"));
  EXPECT_THAT(succeed("spool render a.pdf -r 9 --output=-png --rotate -90").err,
              Not(HasSubstr("warning")));
  EXPECT_THAT(files("-png"), ElementsAre("a-1.png", "a-2.png"));
}

TEST_F(Pipeline, AShardStartsOnceItsListHasAWholeGroupOrEnds) {
  std::string names;
  for (int i = 0; i < 1024; ++i) names += "a.pdf\n";
  const std::string command = "exec spool text --files-from - --shard 0/2 -p 1 --json";
  const Script whole_group(command, folder.path());
  whole_group.write(names);
  EXPECT_TRUE(shows(whole_group, "Page 1"));
  Script short_list(command, folder.path());
  short_list.write("a.pdf\n");
  EXPECT_THAT(short_list.finish().fields({"text"}), ElementsAre("Page 1"));
}

TEST_F(Pipeline, TheRecipeForOneBlackAndWhiteTiffPromisesNoFax) {
  succeed("mv a.pdf report.pdf; grep -e '^spool .* --mono' '" SPOOL_SOURCE_DIR
          "/docs/pdf/recipes.md' >recipe; . ./recipe");
  const std::vector<Picture> pages = read_pictures(folder / "pages.tiff");
  ASSERT_EQ(pages.size(), 2U);
  EXPECT_TRUE(pages[0].group4);
  EXPECT_THAT(read("recipe") + succeed("spool --help").out, Not(HasSubstr("fax")));
}

}  // namespace
}  // namespace spool::test
