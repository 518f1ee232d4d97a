// Inputs, names and clashes, and each way in which an input fails.

#include <algorithm>

#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

using Input = CommandTest;
using Naming = CommandTest;
using Failure = CommandTest;

TEST_F(Input, PagesGoToTheCurrentFolderByDefault) {
  put("in/a.pdf", pdfs::numbered(2));
  EXPECT_EQ(succeed("spool render in/a.pdf -r 9").out, "");
  EXPECT_THAT(files("."), ElementsAre("a-1.png", "a-2.png", "in/a.pdf"));
}

TEST_F(Input, AFolderIsMirrored) {
  for (const char* name : {"in/a.pdf", "in/x/a.PDF", "in/x/.b.pdf", "in/notes.txt"}) {
    put(name, pdfs::numbered(1));
  }
  succeed("spool render in -o deep/out -r 9");
  EXPECT_THAT(files("deep/out"), ElementsAre("a-1.png", "x/a-1.png"));
}

TEST_F(Input, StandardInputAndPipesAreRead) {
  put("a.pdf", pdfs::many(10));
  succeed(R"(spool render a.pdf -o out -r 9 -p 10
    spool render - -o redirected -r 9 -p 10 <a.pdf
    cat a.pdf | spool render - -o piped -r 9 -p 10
    spool render <(cat a.pdf) -o substituted.png -r 9 -p 10
    mkfifo named.pdf; cat a.pdf >named.pdf & spool render named.pdf -o out -r 9 -p 10)");
  for (const char* name :
       {"redirected/stdin-10.png", "piped/stdin-10.png", "substituted.png", "out/named-10.png"}) {
    EXPECT_EQ(read(name), read("out/a-10.png")) << name;
  }
}

TEST_F(Input, AListIsMirroredBelowItsRoot) {
  for (const char* name : {"r/x/a.pdf", "r/y/a.pdf", "r/new\nline.pdf"})
    put(name, pdfs::numbered(1));
  put("list.txt", "\xEF\xBB\xBFr/x/a.pdf\r\n\r\nr/y/a.pdf\r\n");
  succeed(R"(spool render --files-from list.txt --root r -o lines -r 9
    find "$PWD/r" -type f -print0 | spool render --files-from - -0 --root r -o nulls -r 9)");
  EXPECT_THAT(files("lines"), ElementsAre("x/a-1.png", "y/a-1.png"));
  EXPECT_THAT(files("nulls"), ElementsAre("new\nline-1.png", "x/a-1.png", "y/a-1.png"));
}

TEST_F(Input, WorkStartsBeforeAListHasEnded) {
  put("a.pdf", pdfs::numbered(1));
  put("b.pdf", pdfs::numbered(1));
  Script script("spool render --files-from - -o out -r 9 --json", folder.path());
  for (const std::string name : {"a.pdf", "b.pdf"}) {
    script.write(name + '\n');
    EXPECT_EQ(parse_json_line(script.read_line().value()).at("file"), name);
  }
  EXPECT_THAT(script.finish(), Exits(0));
}

TEST_F(Input, WorkStartsBeforeATreeHasBeenWalked) {
  for (int i = 0; i < 200; ++i) put("in/a/" + std::to_string(i) + ".pdf", pdfs::numbered(1));
  put("in/z/early.pdf", pdfs::numbered(1));
  Script script("spool render in -o out -r 9 -j 2 --json", folder.path());
  ASSERT_TRUE(script.read_line());
  put("in/z/late.pdf", pdfs::numbered(1));
  EXPECT_THAT(script.finish(), Exits(0));
  EXPECT_THAT(files("out/z"), ElementsAre("early-1.png", "late-1.png"));
}

TEST_F(Input, UserAndOwnerPasswordsAreTriedFromEverySource) {
  put("a.pdf", pdfs::encrypted());
  put("passwords", "\xEF\xBB\xBFwrong\r\n\r\nbar\r\n");
  const auto code = [&](const std::string& command) {
    return run(command + " a.pdf -o out -r 9 --json").fields({"status", "error/code"}).at(0);
  };
  EXPECT_EQ(code("spool render --password foo"), "ok");
  EXPECT_EQ(code("spool render --password wrong --password bar"), "ok");
  EXPECT_EQ(code("spool render --password-file passwords"), "ok");
  EXPECT_EQ(code("echo foo | spool render --password-file -"), "ok");
  EXPECT_EQ(code("SPOOL_PASSWORD=foo spool render --password wrong"), "ok");
  EXPECT_EQ(code("spool render --password wrong"), "failed wrong_password");
  EXPECT_EQ(code("SPOOL_PASSWORD= spool render"), "failed password_required");
}

TEST_F(Input, PasswordsAppearInNoOutputOrRecord) {
  put("a.pdf", pdfs::encrypted(pdfs::numbered(1), "hunter2"));
  put("b.pdf", pdfs::encrypted());
  const Outcome outcome = run("spool render a.pdf b.pdf -o out -r 9 --json --password hunter2");
  EXPECT_THAT(outcome, Exits(1, "--password"));
  EXPECT_THAT(outcome.out + outcome.err + read("out/.spool-resume"), Not(HasSubstr("hunter2")));
}

TEST_F(Naming, PageNumbersArePaddedAlikeWithAnyNumberOfWorkers) {
  put("g.pdf", pdfs::grey_steps());
  succeed("spool render g.pdf -o one -j 1 -r 9; spool render g.pdf -o four -j 4 -r 9");
  ASSERT_EQ(files("one").size(), 12U);
  EXPECT_EQ(files("one").front(), "g-01.png");
  EXPECT_EQ(contents("one"), contents("four"));
}

TEST_F(Naming, ATemplateMayMakeFoldersAndChooseTheFormat) {
  put("a.pdf", pdfs::numbered(3));
  succeed("spool render a.pdf -o out -r 9 -p even,last --name '{name}/{page:04}.jpeg'");
  EXPECT_THAT(files("out"), ElementsAre("a.pdf/0002.jpeg", "a.pdf/0003.jpeg"));
  EXPECT_THAT(read("out/a.pdf/0002.jpeg"), testing::StartsWith("\xFF\xD8"));
}

TEST_F(Naming, AFileNameIsBytesAndItsJsonIsStillUtf8) {
  put("in/{page}\xff\"%s.pdf", pdfs::numbered(1));
  const JsonLine line = succeed("spool render in -o o -r 9 --json").json().at(0);
  EXPECT_THAT(files("o"), ElementsAre("{page}\xff\"%s-1.png"));
  EXPECT_EQ(line.at("file"), "in/{page}\xEF\xBF\xBD\"%s.pdf");
  EXPECT_EQ(line.at("output_hex"), "6f2f7b706167657dff2225732d312e706e67");
}

TEST_F(Naming, ALaterInputNeverOverwritesAnEarlierOne) {
  put("x/a.pdf", pdfs::text({"first"}));
  put("y/a.pdf", pdfs::text({"second", "second"}));
  const Outcome outcome = run("spool render x/a.pdf y/a.pdf -o out -r 9 --text --json");
  EXPECT_THAT(outcome, Exits(1, "y/a.pdf: 'out/a-1.png' is taken by an earlier input, 'x/a.pdf'"));
  EXPECT_THAT(outcome.fields({"file", "page", "error/code"}),
              UnorderedElementsAre("x/a.pdf 1", "y/a.pdf null name_clash"));
  EXPECT_THAT(files("out"), ElementsAre("a-1.png", "a-1.txt"));
  EXPECT_EQ(read("out/a-1.txt"), "first");
}

TEST_F(Naming, NamesThatMeetByChanceClashToo) {
  put("a.pdf", pdfs::numbered(11));
  put("a1.pdf", pdfs::numbered(1));
  EXPECT_THAT(run("spool render a.pdf a1.pdf -o out -r 9 --name '{stem}{page}'"),
              Exits(1, "'out/a11'"));
}

TEST_F(Naming, PagesNeverOverwriteEachOtherOrTheirInput) {
  put("a.pdf", pdfs::numbered(2));
  EXPECT_THAT(run("spool render a.pdf -o out --name '{stem}.{ext}'"), Exits(1, "no {page}"));
  EXPECT_THAT(run("spool render a.pdf -p 1 --name '{name}'"), Exits(1, "the input itself"));
  EXPECT_THAT(files("."), ElementsAre("a.pdf"));
  EXPECT_EQ(read("a.pdf"), pdfs::numbered(2));
}

TEST_F(Failure, EachBadFileGetsOneLineAndTheOthersAreDone) {
  put("empty.pdf", "");
  put("html.pdf", pdfs::not_a_pdf());
  put("cut.pdf", pdfs::cut_short());
  put("short.pdf", pdfs::numbered(1));
  put("good.pdf", pdfs::numbered(2));
  const Outcome outcome =
      run("spool render gone.pdf empty.pdf html.pdf cut.pdf short.pdf good.pdf -p 2-9 -o out "
          "--json -q");
  EXPECT_THAT(outcome,
              Exits(1, "short.pdf: it has 1 page, so '2-9' chooses none; change --pages\n"));
  EXPECT_THAT(
      outcome.fields({"file", "page", "page_count", "status", "output", "error/code"}),
      UnorderedElementsAre(
          "gone.pdf null null failed null not_found", "empty.pdf null null failed null not_pdf",
          "html.pdf null null failed null not_pdf", "cut.pdf null null failed null damaged",
          "short.pdf null 1 failed null page_out_of_range", "good.pdf 2 2 ok out/good-2.png"));
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 5);
}

class BadMiddlePage : public CommandTest {
 protected:
  void expect_lost_alone(const std::string& pdf, const std::string& flags, const std::string& code,
                         const std::string& remedy) {
    put("a.pdf", pdf);
    const Outcome outcome = run("spool render a.pdf -o out --json " + flags);
    EXPECT_THAT(outcome, Exits(1, "spool: a.pdf: page 2: "));
    EXPECT_THAT(outcome.fields({"page", "error/code"}),
                UnorderedElementsAre("1", "2 " + code, "3"));
    EXPECT_THAT(outcome.fields({"error/message"}), testing::Contains(HasSubstr(remedy)));
    EXPECT_EQ(files("out").size(), 2U);
  }
};

TEST_F(BadMiddlePage, AGiantOneIsTooLarge) {
  expect_lost_alone(pdfs::giant_middle(), "--dpi 300", "too_large", "--max-side");
}

TEST_F(BadMiddlePage, OneOverMaxPixelsIsTooLarge) {
  expect_lost_alone(pdfs::giant_middle(), "--dpi 9 --max-pixels 1M", "too_large", "--max-pixels");
}

TEST_F(BadMiddlePage, OneOverItsFormatsLimitIsTooLarge) {
  expect_lost_alone(
      make_pdf(
          {{.width = 9, .height = 9}, {.width = 9, .height = 17000}, {.width = 9, .height = 9}}),
      "--dpi 72 -f webp", "too_large", "16383");
}

TEST_F(BadMiddlePage, ASlowOneTimesOut) {
  expect_lost_alone(pdfs::slow_middle(), "--timeout 3 -r 72", "timeout", "--timeout");
}

TEST_F(BadMiddlePage, AHungryOneRunsOutOfMemory) {
  expect_lost_alone(pdfs::hungry_middle(), "--max-memory 200M -r 9", "out_of_memory",
                    "--max-memory");
}

TEST_F(Failure, AWorkerThatCannotStartStopsTheRunWithTheReasonOnce) {
  for (int i = 0; i < 20; ++i) put("in/" + std::to_string(i) + ".pdf", pdfs::numbered(1));
  for (const std::string command : {"render in -o out", "info in", "--version"}) {
    const Outcome outcome = run("SPOOL_WORKER=$PWD/no-worker spool " + command + " -q");
    EXPECT_THAT(outcome, Exits(1, "no-worker"));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  }
  EXPECT_THAT(run("SPOOL_WORKER=false spool info in"), Exits(1, ":\n  worker_unavailable\n"));
}

TEST_F(Failure, AFullDiskStopsTheRunEarlyAndLeavesNoPart) {
  put("a.pdf", pdfs::many(400));
  // To the writer, a limit on the size of files is a disk that is full. At the higher resolution
  // the worker meets it first.
  for (const std::string flags : {"-o out -f ppm -r 9", "-o out -f ppm -r 150",
                                  "-o out/a.tiff -r 20", "-o out --name a.tiff -r 20"}) {
    const Outcome outcome = run("ulimit -f 8; spool render a.pdf -j 2 --json " + flags);
    EXPECT_THAT(outcome, Exits(1, "stopped early")) << flags;
    EXPECT_THAT(outcome.fields({"error/code"}), testing::Contains("io")) << flags;
    EXPECT_LT(outcome.json().size(), 400U) << flags;
    EXPECT_THAT(files("out"), IsEmpty()) << flags;
  }
  EXPECT_THAT(run("spool render a.pdf -o - >/dev/full"), Exits(1, "No space left"));
}

TEST_F(Failure, OneFileThatCannotBeWrittenCostsOnePage) {
  put("a.pdf", pdfs::numbered(3));
  put("out/a-2.png/in-the-way", "");
  EXPECT_THAT(run("spool render a.pdf -o out -r 9 --json").fields({"page", "error/code"}),
              UnorderedElementsAre("1", "2 io", "3"));
}

TEST_F(Failure, AFolderThatCannotBeMadeFailsAtOnce) {
  put("a.pdf", pdfs::numbered(3));
  EXPECT_THAT(run("spool render a.pdf -o a.pdf/out --json").fields({"file", "error/code"}),
              ElementsAre("a.pdf/out io"));
}

TEST_F(Failure, APlaceholderPageNeverPassesAsPlainSuccess) {
  put("form.pdf", pdfs::xfa());
  put("bundle.pdf", pdfs::portfolio());
  const Outcome outcome = succeed("spool render form.pdf bundle.pdf -o out -r 9 --json -q");
  EXPECT_THAT(outcome.fields({"file", "warnings/0"}),
              UnorderedElementsAre("form.pdf xfa", "bundle.pdf portfolio"));
  EXPECT_THAT(outcome.err, HasSubstr("form.pdf: warning: xfa"));
}

}  // namespace
}  // namespace spool::test
